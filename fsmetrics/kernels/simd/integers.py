"""Conversions, bit tricks and choices between single numbers, for kernels."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from fsmetrics.jit import instruction
from fsmetrics.kernels.simd.vectors import emitted

Indices: TypeAlias = NDArray[np.uint32]

unsigned: Callable[[Any], Any] = np.uint64
"""An unsigned index spares numba its check for one that counts from the end, which shows in a hot loop."""
signed: Callable[[Any], Any] = np.int64
_NEVER_ZERO = ir.IntType(1)(1)


@instruction
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set. There must be one."""
    return emitted(bits(bits), lambda builder, word: builder.cttz(word, _NEVER_ZERO))


@instruction
def highest_bit(typing: Any, bits: Any) -> Any:
    """The position of the highest bit that is set. There must be one."""
    last = ir.IntType(bits.bitwidth)(bits.bitwidth - 1)
    return emitted(bits(bits), lambda builder, word: builder.xor(builder.ctlz(word, _NEVER_ZERO), last))


@instruction
def either(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two numbers without a branch, for a condition that the processor can't predict."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = typing.unify_types(types.unliteral(if_true), types.unliteral(if_false))
    return kind(types.boolean, kind, kind), generate


def _extreme(typing: Any, comparison: str, first: Any, second: Any) -> Any:
    kind = typing.unify_types(types.unliteral(first), types.unliteral(second))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(kind, types.Float):
            compare = builder.fcmp_ordered
        else:
            compare = builder.icmp_signed if kind.signed else builder.icmp_unsigned
        return builder.select(compare(comparison, values[1], values[0]), values[1], values[0])

    return kind(kind, kind), generate


@instruction
def least(typing: Any, first: Any, second: Any) -> Any:
    """`min`, of which numba would compile a function for every pair of types."""
    return _extreme(typing, "<", first, second)


@instruction
def most(typing: Any, first: Any, second: Any) -> Any:
    """`max`, likewise."""
    return _extreme(typing, ">", first, second)


@instruction
def from_on(typing: Any, array: Any, start: Any) -> Any:
    """`array[start:]` for a start that lies within it. A slice would check that, which shows in a hot loop."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(array)(context, builder, values[0])
        view.data, view.nitems = builder.gep(view.data, [values[1]]), builder.sub(view.nitems, values[1])
        view.shape = builder.insert_value(view.shape, view.nitems, 0)
        return view._getvalue()

    return (array(array, types.int64), generate) if (array.ndim, array.layout) == (1, "C") else None
