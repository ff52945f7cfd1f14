"""SplitMix64 (Steele, Lea and Flood), used as a hash: each draw is named by a key, not by its turn."""

from typing import Any, TypeAlias

import numpy as np

from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.integers import unsigned

Key: TypeAlias = Any
"""An unsigned 64-bit integer."""

STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def derive(key: Key, number: int) -> Key:
    """The key's draw of that number: 64 random bits, which can serve as a key in turn."""
    return mix(key + unsigned(number + 1) * STRIDE)


@inlined
def mix(bits: Key) -> Key:
    bits = (bits ^ (bits >> unsigned(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> unsigned(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> unsigned(31))


@inlined
def below(bits: Key, limit: int) -> Key:
    """A uniform number below the limit, from the upper half of the bits."""
    return ((bits >> unsigned(32)) * (unsigned(limit) & unsigned(0xFFFFFFFF))) >> unsigned(32)
