"""How numbers get into lanes, and back to arrays. Loads and stores check no bounds."""

from typing import Any

from llvmlite import ir
from numba import types

from fsmetrics.jit import instruction
from fsmetrics.jit.internals import cgutils
from fsmetrics.kernels.simd.vectors import (
    CACHE_LINE,
    INT32,
    WIDE,
    WIDTH,
    LanesType,
    as_lanes,
    converted,
    shuffle,
    vector_of,
)


def _address(context: Any, builder: Any, kinds: Any, values: Any, vector: Any) -> Any:
    """Of the vector that starts at an index of an array, which are the first two values."""
    kind, index = kinds[:2]
    array = context.make_array(kind)(context, builder, values[0])
    many = isinstance(index, types.BaseTuple)
    pairs = (
        zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True) if many else [(values[1], index)]
    )
    indices = [context.cast(builder, *pair, types.intp) for pair in pairs]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(pointer, vector.as_pointer())


def _full_width(array: Any) -> int:
    return 8 * CACHE_LINE // array.dtype.bitwidth


def _loading(array: Any, index: Any, width: int) -> Any:
    vector = vector_of(array.dtype, width)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values, vector), align=1, typ=vector)

    return (LanesType(array.dtype, width)(array, index), generate) if array.layout == "C" else None


@instruction
def load(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` and the seven values after it."""
    return _loading(array, index, WIDTH)


@instruction
def load_wide(typing: Any, array: Any, index: Any) -> Any:
    """Sixteen values, for work that never combines one lane with another."""
    return _loading(array, index, WIDE)


@instruction
def load_full(typing: Any, array: Any, index: Any) -> Any:
    """A cache line's worth: eight doubles, sixteen singles or 64 bytes."""
    return _loading(array, index, _full_width(array))


@instruction
def full_width(typing: Any, array: Any) -> Any:
    """How many values `load_full` takes."""
    return types.int64(array), lambda *unused: ir.IntType(64)(_full_width(array))


@instruction
def gather(typing: Any, values: Any, places: Any, start: Any) -> Any:
    """`values[places[start:start + 8]]`, one by one: many processors' own instruction for it is slower."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        source, indices = (
            context.make_array(signature.args[n])(context, builder, given[n]).data for n in (0, 1)
        )
        first, lanes = builder.gep(indices, [given[2]]), vector_of(values.dtype)(None)
        for lane in map(INT32, range(WIDTH)):
            place = builder.load(builder.gep(first, [lane]))
            lanes = builder.insert_element(lanes, builder.load(builder.gep(source, [place])), lane)
        return lanes

    fits = values.layout == places.layout == "C" and places.dtype == types.int64
    return (LanesType(values.dtype)(values, places, types.int64), generate) if fits else None


@instruction
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature.args, values, values[2].type), align=1)

    fits = array.layout == "C" and array.dtype == lanes.dtype
    return (types.void(array, index, lanes), generate) if fits else None


def _spreading(number: Any, width: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return as_lanes(context, builder, values[0], number, signature.return_type)

    return LanesType(number, width)(number), generate


@instruction
def spread(typing: Any, number: Any) -> Any:
    """Eight copies of a number."""
    return _spreading(number, WIDTH)


@instruction
def spread_wide(typing: Any, number: Any) -> Any:
    return _spreading(number, WIDE)


@instruction
def zeros_for(typing: Any, array: Any) -> Any:
    """Zeros, in the form that `load_full` gives."""
    width = _full_width(array)
    return LanesType(array.dtype, width)(array), lambda *unused: vector_of(array.dtype, width)(None)


@instruction
def widen(typing: Any, lanes: Any) -> Any:
    """From single to double precision."""
    return converted(ir.IRBuilder.fpext, lanes, types.float64)


@instruction
def narrow(typing: Any, lanes: Any) -> Any:
    """From double to single precision."""
    return converted(ir.IRBuilder.fptrunc, lanes, types.float32)


@instruction
def mirror(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Copy the square of sixteen by sixteen that starts there to the other side of the diagonal."""
    vector = vector_of(matrix.dtype, WIDE)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def places(first: Any, along: Any) -> list[Any]:
            kind = types.UniTuple(types.int64, 2)
            pairs = ([builder.add(first, first.type(down)), along] for down in range(WIDE))
            indices = (context.make_tuple(builder, kind, pair) for pair in pairs)
            return [
                _address(context, builder, (matrix, kind), (values[0], index), vector) for index in indices
            ]

        rows = [builder.load(place, align=1, typ=vector) for place in places(values[1], values[2])]
        for bit in (8, 4, 2, 1):  # each round swaps this bit of the row's number with that of the lane's
            rows = [
                shuffle(
                    builder,
                    rows[row & ~bit],
                    [(lane & ~bit | row & bit) + WIDE * bool(lane & bit) for lane in range(WIDE)],
                    rows[row | bit],
                )
                for row in range(WIDE)
            ]
        for turned, place in zip(rows, places(values[2], values[1]), strict=True):
            builder.store(turned, place, align=1)

    return (types.void(matrix, types.int64, types.int64), generate) if matrix.layout == "C" else None
