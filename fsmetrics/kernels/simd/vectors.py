"""The numba type behind `lanes` and `words`, and the pieces of LLVM code that their operations share."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from fsmetrics.jit.internals import cgutils

WIDTH = 8
INT32 = ir.IntType(32)
_ELEMENTS = {
    types.float64: ir.DoubleType(),
    types.float32: ir.FloatType(),
    types.int64: ir.IntType(64),
    types.uint8: ir.IntType(8),
    types.boolean: ir.IntType(1),
}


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


def address(context: Any, builder: Any, kinds: Any, values: Any, vector: Any) -> Any:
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
