"""Eight floats that are computed at once, with the usual operators.

The compiler won't vectorise a sum, a search for a maximum or an exponential unless it may reorder
arithmetic. Spelling the lanes out gets that speed with one fixed order of operations. LLVM maps them to
whatever vector registers the processor has. A number that meets lanes is copied to all eight.
"""

import math
import operator
from collections.abc import Callable
from itertools import zip_longest
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from fsmetrics.jit import instruction
from fsmetrics.jit.internals import cgutils
from fsmetrics.kernels.simd.vectors import (
    INT32,
    LanesType,
    address,
    as_lanes,
    call,
    define_operator,
    lanewise,
    shuffle,
    vector_of,
)
from fsmetrics.kernels.simd.vectors import WIDTH as WIDTH

WIDE = 2 * WIDTH
Lanes: TypeAlias = Any
Singles: TypeAlias = NDArray[np.float32]

_CACHE_LINE = 64


def padded(length: int, width: int = WIDTH) -> int:
    """The next multiple of the width. Loads and stores check no bounds, so their arrays need this length."""
    return -(-length // width) * width


def aligned_empty(shape: tuple[int, ...], dtype: Any = np.float64, allocate: Any = np.empty) -> Any:
    """Starts on a cache line, as a load that straddles two is slower."""
    memory = allocate(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Any:
    return aligned_empty(shape, dtype, np.zeros)


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _comparing(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: (builder.icmp_signed if _is_whole(a) else builder.fcmp_ordered)(sign, a, b)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name if _is_whole(a) else f"f{name}")(a, b)


define_operator(operator.add, _arithmetic("add"))
define_operator(operator.iadd, _arithmetic("add"))
define_operator(operator.sub, _arithmetic("sub"))
define_operator(operator.mul, _arithmetic("mul"))
define_operator(operator.truediv, ir.IRBuilder.fdiv)
define_operator(operator.lt, _comparing("<"), compares=True)
define_operator(operator.gt, _comparing(">"), compares=True)
define_operator(operator.eq, _comparing("=="), compares=True)


def _full_width(array: Any) -> int:
    return 8 * _CACHE_LINE // array.dtype.bitwidth


def _loading(array: Any, index: Any, width: int) -> Any:
    vector = vector_of(array.dtype, width)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(address(context, builder, signature.args, values, vector), align=1, typ=vector)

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
def gather(typing: Any, values: Any, places: Any, start: Any, offset: Any) -> Any:
    """`values[offset + places[start:start + 8]]`, one by one: many processors' own instruction for it is slower."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        source, indices = (
            context.make_array(signature.args[n])(context, builder, given[n]).data for n in (0, 1)
        )
        first, source = builder.gep(indices, [given[2]]), builder.gep(source, [given[3]])
        lanes = vector_of(values.dtype)(None)
        for lane in map(INT32, range(WIDTH)):
            place = builder.load(builder.gep(first, [lane]))
            lanes = builder.insert_element(lanes, builder.load(builder.gep(source, [place])), lane)
        return lanes

    fits = values.layout == places.layout == "C" and places.dtype == types.int64
    return (LanesType(values.dtype)(values, places, types.int64, types.int64), generate) if fits else None


@instruction
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], address(context, builder, signature.args, values, values[2].type), align=1)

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
def is_single(typing: Any, lanes: Any) -> Any:
    """A constant to the compiler."""
    return types.boolean(lanes), lambda *unused: ir.IntType(1)(lanes.dtype == types.float32)


@instruction
def widen(typing: Any, lanes: Any) -> Any:
    """From single to double precision."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fpext(values[0], vector_of(types.float64))

    return LanesType(types.float64)(lanes), generate


@instruction
def narrow(typing: Any, lanes: Any) -> Any:
    """From double to single precision."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fptrunc(values[0], vector_of(types.float32))

    return LanesType(types.float32)(lanes), generate


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_comparing(">")(builder, a, b), a, b)


@instruction
def lesser(typing: Any, a: Any, b: Any) -> Any:
    return lanewise(_lesser, a, b)


@instruction
def greater(typing: Any, a: Any, b: Any) -> Any:
    return lanewise(_greater, a, b)


@instruction
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return lanewise(ir.IRBuilder.select, condition, if_true, if_false)


@instruction
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one step where the processor can."""
    return lanewise(lambda builder, *vectors: call(builder, "llvm.fmuladd", *vectors), a, b, c)


@instruction
def magnitude(typing: Any, lanes: Any) -> Any:
    return lanewise(lambda builder, vector: call(builder, "llvm.fabs", vector), lanes)


@instruction
def nearest_whole(typing: Any, lanes: Any) -> Any:
    return lanewise(lambda builder, vector: call(builder, "llvm.rint", vector), lanes)


@instruction
def power_of_two(typing: Any, whole: Any) -> Any:
    """2 ** whole, by writing the exponent's bits. The result must be a normal float."""
    fraction_bits, bias = (52, 1023) if whole.dtype == types.float64 else (23, 127)
    integers = ir.VectorType(ir.IntType(whole.dtype.bitwidth), whole.width)

    def emit(builder: Any, vector: Any) -> Any:
        in_low_bits = builder.fadd(vector, vector.type([2.0**fraction_bits + bias] * whole.width))
        shifted = builder.shl(builder.bitcast(in_low_bits, integers), integers([fraction_bits] * whole.width))
        return builder.bitcast(shifted, vector.type)

    return lanewise(emit, whole)


def _reduction(combine: Callable[..., Any], lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while half := vector.type.count // 2:
            low, high = list(range(half)), list(range(half, 2 * half))
            vector = combine(builder, shuffle(builder, vector, low), shuffle(builder, vector, high))
        return builder.extract_element(vector, INT32(0))

    return lanes.dtype(lanes), generate


@instruction
def total(typing: Any, lanes: Any) -> Any:
    return _reduction(_arithmetic("add"), lanes)


@instruction
def totals(typing: Any, several: Any) -> Any:
    """The `total` of each. They are folded into one another, which takes half the steps."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors, width = cgutils.unpack_tuple(builder, values[0]), several.dtype.width
        while width := width // 2:
            lanes = range(vectors[0].type.count * min(2, len(vectors)))
            halves = [[lane for lane in lanes if lane // width % 2 == half] for half in (0, 1)]
            vectors = [
                builder.fadd(*(shuffle(builder, first, half, second) for half in halves))
                for first, second in zip_longest(vectors[::2], vectors[1::2])
            ]
        sums = [builder.extract_element(vectors[0], INT32(place)) for place in range(len(several))]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(several.dtype.dtype, len(several))(several), generate


@instruction
def halves(typing: Any, wide: Any) -> Any:
    """The first eight of sixteen, and the rest."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        both = [shuffle(builder, values[0], list(range(first, first + WIDTH))) for first in (0, WIDTH)]
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(LanesType(wide.dtype), 2)(wide), generate


@instruction
def mirror(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Copy the square of sixteen by sixteen that starts there to the other side of the diagonal."""
    vector = vector_of(matrix.dtype, WIDE)
    woven = [[lane // 2 + half + lane % 2 * WIDE for lane in range(WIDE)] for half in (0, WIDTH)]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def places(first: Any, along: Any) -> list[Any]:
            kind = types.UniTuple(types.int64, 2)
            pairs = ([builder.add(first, first.type(down)), along] for down in range(WIDE))
            indices = (context.make_tuple(builder, kind, pair) for pair in pairs)
            return [
                address(context, builder, (matrix, kind), (values[0], index), vector) for index in indices
            ]

        rows = [builder.load(place, align=1, typ=vector) for place in places(values[1], values[2])]
        for _ in range(4):  # each round moves one bit of the row's number into the lane's
            rows = [
                shuffle(builder, rows[n], lanes, rows[n + WIDTH]) for n in range(WIDTH) for lanes in woven
            ]
        for turned, place in zip(rows, places(values[2], values[1]), strict=True):
            builder.store(turned, place, align=1)

    return (types.void(matrix, types.int64, types.int64), generate) if matrix.layout == "C" else None


@instruction
def smallest(typing: Any, lanes: Any) -> Any:
    return _reduction(_lesser, lanes)


@instruction
def largest(typing: Any, lanes: Any) -> Any:
    return _reduction(_greater, lanes)


@instruction
def true_lanes(typing: Any, condition: Any) -> Any:
    """An integer with one bit for each lane, set where the condition holds."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(condition.width)), ir.IntType(64))

    return types.int64(condition), generate
