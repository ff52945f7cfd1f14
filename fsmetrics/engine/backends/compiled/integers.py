"""Integer conversions and bit tricks for kernels."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numpy.typing import NDArray

from fsmetrics.jit import instruction

Indices: TypeAlias = NDArray[np.uint32]

unsigned: Callable[[Any], Any] = np.uint64
"""An unsigned index spares numba its check for one that counts from the end, which shows in a hot loop."""
signed: Callable[[Any], Any] = np.int64


@instruction
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set. There must be one."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, True))

    return bits(bits), generate


@instruction
def either(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two numbers without a branch, for a condition that the processor can't predict."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = typing.unify_types(types.unliteral(if_true), types.unliteral(if_false))
    return kind(types.boolean, kind, kind), generate
