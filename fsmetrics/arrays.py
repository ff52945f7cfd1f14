"""Names for the array types that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]


MOST_CELLS = 250_000_000
"""Two gigabytes of features: beyond this a column of ids has surely been taken for a category."""


Labels: TypeAlias = NDArray[Any]
"""Flags for a yes or a no. A mark, or the place of an ordered level from 0, is a float."""
