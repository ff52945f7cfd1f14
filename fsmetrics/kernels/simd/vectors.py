"""Eight numbers that are computed at once: their numba type, their operators, and the arrays that hold them.

The compiler won't vectorise a sum, a search for a maximum or an exponential unless it may reorder
arithmetic. Spelling the lanes out gets that speed with one fixed order of operations. LLVM maps them to
whatever vector registers the processor has. A number that meets lanes is copied to all eight.
"""

import math
import operator
from collections.abc import Callable
from ctypes import addressof, c_char
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from fsmetrics.jit.internals import cgutils

WIDTH = 8
WIDE = 2 * WIDTH
CACHE_LINE = 64
Lanes: TypeAlias = Any
Singles: TypeAlias = NDArray[np.float32]
Bytes: TypeAlias = NDArray[np.uint8]
INT32 = ir.IntType(32)
_ELEMENTS = {
    types.float64: ir.DoubleType(),
    types.float32: ir.FloatType(),
    types.int64: ir.IntType(64),
    types.uint8: ir.IntType(8),
    types.boolean: ir.IntType(1),
}


def padded(length: int, width: int = WIDTH) -> int:
    """The next multiple of the width. Loads and stores check no bounds, so their arrays need this length."""
    return -(-length // width) * width


def aligned_empty(shape: tuple[int, ...], dtype: Any = np.float64, allocate: Any = np.empty) -> Any:
    """Starts on a cache line, as a load that straddles two is slower."""
    memory = allocate(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -addressof(c_char.from_buffer(memory)) % CACHE_LINE)


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Any:
    return aligned_empty(shape, dtype, np.zeros)


class LanesType(types.Type):
    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, vector_of(kind.dtype, kind.width))


def vector_of(dtype: Any, width: int = WIDTH) -> Any:
    return ir.VectorType(_ELEMENTS[dtype], width)


def shuffle(builder: Any, vector: Any, lanes: list[int], second: Any = None) -> Any:
    picks = ir.Constant(ir.VectorType(INT32, len(lanes)), lanes)
    return builder.shuffle_vector(vector, second or vector, picks)


def as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: LanesType) -> Any:
    if isinstance(kind, LanesType):
        return value
    number, empty = context.cast(builder, value, kind, lanes.dtype), vector_of(lanes.dtype)(None)
    return shuffle(builder, builder.insert_element(empty, number, INT32(0)), [0] * lanes.width)


def call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    suffix = f"v{kind.count}{kind.element.intrinsic_name}"
    signature = ir.FunctionType(kind, [vector.type for vector in vectors])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"{name}.{suffix}"), vectors
    )


def _number_lanes(kinds: tuple[Any, ...]) -> Any:
    return next((kind for kind in kinds if isinstance(kind, LanesType) and kind.dtype != types.boolean), None)


def lanewise(emit: Callable[..., Any], *kinds: Any) -> tuple[Any, Callable[..., Any]]:
    """The signature and the code generator of an operation on lanes, or on lanes and numbers."""
    lanes = _number_lanes(kinds)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(as_lanes(context, builder, *pair, lanes) for pair in pairs))

    return lanes(*kinds), generate


def define_operator(function: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def result(left: Any, right: Any) -> Any:
        lanes = _number_lanes((left, right))
        return LanesType(types.boolean, lanes.width) if lanes and compares else lanes

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return lanewise(emit, *signature.args)[1](context, builder, signature, values)

    type_callable(function)(lambda context: result)
    for kinds in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        lower_builtin(function, *kinds)(generate)


def emitted(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """An instruction whose code needs only the builder and the arguments' values."""
    return signature, lambda context, builder, typed, values: emit(builder, *values)


def converted(convert: Callable[..., Any], lanes: LanesType, dtype: Any) -> tuple[Any, Callable[..., Any]]:
    return emitted(
        LanesType(dtype)(lanes), lambda builder, vector: convert(builder, vector, vector_of(dtype))
    )


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def comparing(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: (builder.icmp_signed if _is_whole(a) else builder.fcmp_ordered)(sign, a, b)


def arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name if _is_whole(a) else f"f{name}")(a, b)


define_operator(operator.add, arithmetic("add"))
define_operator(operator.iadd, arithmetic("add"))
define_operator(operator.sub, arithmetic("sub"))
define_operator(operator.mul, arithmetic("mul"))
define_operator(operator.truediv, ir.IRBuilder.fdiv)
define_operator(operator.lt, comparing("<"), compares=True)
define_operator(operator.gt, comparing(">"), compares=True)
define_operator(operator.eq, comparing("=="), compares=True)
