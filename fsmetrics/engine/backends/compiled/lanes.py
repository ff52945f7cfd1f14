"""A numba type for eight floats that are computed at once, with the usual operators.

The compiler won't vectorise a sum, a search for a maximum or an exponential unless it may reorder
arithmetic. Spelling the lanes out gets that speed with one fixed order of operations. LLVM maps them to
whatever vector registers the processor has. A number that meets lanes is copied to all eight.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from fsmetrics.jit import instruction
from fsmetrics.jit.internals import cgutils

WIDTH = 8
WIDE = 2 * WIDTH
Lanes: TypeAlias = Any
Singles: TypeAlias = NDArray[np.float32]

_CACHE_LINE = 64
_INT32 = ir.IntType(32)
_ELEMENTS = {types.float64: ir.DoubleType(), types.float32: ir.FloatType(), types.boolean: ir.IntType(1)}


def padded(length: int, width: int = WIDTH) -> int:
    """The next multiple of the width. Loads and stores check no bounds, so their arrays need this length."""
    return -(-length // width) * width


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Any:
    """Starts on a cache line, as a load that straddles two is slower."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


class _LanesType(types.Type):
    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _vector(kind.dtype, kind.width))


def _vector(dtype: Any, width: int = WIDTH) -> Any:
    return ir.VectorType(_ELEMENTS[dtype], width)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: _LanesType) -> Any:
    if isinstance(kind, _LanesType):
        return value
    number, empty = context.cast(builder, value, kind, lanes.dtype), _vector(lanes.dtype)(None)
    return _shuffle(builder, builder.insert_element(empty, number, _INT32(0)), [0] * lanes.width)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    suffix = f"v{kind.count}f{64 if kind.element == ir.DoubleType() else 32}"
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"{name}.{suffix}"), vectors
    )


def _float_lanes(kinds: tuple[Any, ...]) -> Any:
    return next(
        (kind for kind in kinds if isinstance(kind, _LanesType) and kind.dtype != types.boolean), None
    )


def _lanewise(emit: Callable[..., Any], *kinds: Any) -> tuple[Any, Callable[..., Any]]:
    """The signature and the code generator of an operation on lanes, or on lanes and numbers."""
    lanes = _float_lanes(kinds)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *pair, lanes) for pair in pairs))

    return lanes(*kinds), generate


def _define_operator(function: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def result(left: Any, right: Any) -> Any:
        lanes = _float_lanes((left, right))
        return _LanesType(types.boolean, lanes.width) if lanes and compares else lanes

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _lanewise(emit, *signature.args)[1](context, builder, signature, values)

    type_callable(function)(lambda context: result)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *kinds)(generate)


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.iadd, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
_define_operator(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), compares=True)
_define_operator(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), compares=True)
_define_operator(operator.eq, lambda builder, a, b: builder.fcmp_ordered("==", a, b), compares=True)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    kind, index = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    many = isinstance(index, types.BaseTuple)
    pairs = (
        zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True) if many else [(values[1], index)]
    )
    indices = [context.cast(builder, *pair, types.intp) for pair in pairs]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(pointer, vector.as_pointer())


def _loading(array: Any, index: Any, width: int) -> Any:
    vector = _vector(array.dtype, width)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, vector), align=1, typ=vector)

    return (_LanesType(array.dtype, width)(array, index), generate) if array.layout == "C" else None


@instruction
def load(typing: Any, array: Any, index: Any) -> Any:
    """`array[index]` and the seven values after it."""
    return _loading(array, index, WIDTH)


@instruction
def load_wide(typing: Any, array: Any, index: Any) -> Any:
    """Sixteen values, for work that never combines one lane with another."""
    return _loading(array, index, WIDE)


@instruction
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, values[2].type), align=1)

    fits = array.layout == "C" and array.dtype == lanes.dtype
    return (types.void(array, index, lanes), generate) if fits else None


def _spreading(number: Any, width: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], number, signature.return_type)

    return _LanesType(number, width)(number), generate


@instruction
def spread(typing: Any, number: Any) -> Any:
    """Eight copies of a float."""
    return _spreading(number, WIDTH)


@instruction
def spread_wide(typing: Any, number: Any) -> Any:
    return _spreading(number, WIDE)


@instruction
def zeros_for(typing: Any, array: Any) -> Any:
    """Eight zeros in the array's precision."""
    return _LanesType(array.dtype)(array), lambda *unused: _vector(array.dtype)(None)


@instruction
def is_single(typing: Any, lanes: Any) -> Any:
    """A constant to the compiler."""
    return types.boolean(lanes), lambda *unused: ir.IntType(1)(lanes.dtype == types.float32)


@instruction
def widen(typing: Any, lanes: Any) -> Any:
    """From single to double precision."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fpext(values[0], _vector(types.float64))

    return _LanesType(types.float64)(lanes), generate


@instruction
def narrow(typing: Any, lanes: Any) -> Any:
    """From double to single precision."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fptrunc(values[0], _vector(types.float32))

    return _LanesType(types.float32)(lanes), generate


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@instruction
def lesser(typing: Any, a: Any, b: Any) -> Any:
    return _lanewise(_lesser, a, b)


@instruction
def greater(typing: Any, a: Any, b: Any) -> Any:
    return _lanewise(_greater, a, b)


@instruction
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return _lanewise(ir.IRBuilder.select, condition, if_true, if_false)


@instruction
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, in one step where the processor can."""
    return _lanewise(lambda builder, *vectors: _call(builder, "llvm.fmuladd", *vectors), a, b, c)


@instruction
def magnitude(typing: Any, lanes: Any) -> Any:
    return _lanewise(lambda builder, vector: _call(builder, "llvm.fabs", vector), lanes)


@instruction
def nearest_whole(typing: Any, lanes: Any) -> Any:
    return _lanewise(lambda builder, vector: _call(builder, "llvm.rint", vector), lanes)


@instruction
def power_of_two(typing: Any, whole: Any) -> Any:
    """2 ** whole, by writing the exponent's bits. The result must be a normal float."""
    fraction_bits, bias = (52, 1023) if whole.dtype == types.float64 else (23, 127)
    integers = ir.VectorType(ir.IntType(whole.dtype.bitwidth), whole.width)

    def emit(builder: Any, vector: Any) -> Any:
        in_low_bits = builder.fadd(vector, vector.type([2.0**fraction_bits + bias] * whole.width))
        shifted = builder.shl(builder.bitcast(in_low_bits, integers), integers([fraction_bits] * whole.width))
        return builder.bitcast(shifted, vector.type)

    return _lanewise(emit, whole)


def _reduction(combine: Callable[..., Any], lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = values[0]
        while half := vector.type.count // 2:
            low, high = list(range(half)), list(range(half, 2 * half))
            vector = combine(builder, _shuffle(builder, vector, low), _shuffle(builder, vector, high))
        return builder.extract_element(vector, _INT32(0))

    return lanes.dtype(lanes), generate


@instruction
def total(typing: Any, lanes: Any) -> Any:
    return _reduction(ir.IRBuilder.fadd, lanes)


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
