"""What the search asks of a back end."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

from fsmetrics.arrays import Flags, Floats, Ints

GridPoint: TypeAlias = Mapping[str, Any]
PROBABILITY_DECIMALS = 12
TREES = 50
FLAT_SPREAD = 1e-6
"""Decision values with a smaller standard deviation differ by rounding alone, and get a slope of 0."""


class Fitter(Protocol):
    """One classifier and its grid on one split.

    An answer depends on the split, the subset and the grid point alone: never on what else is in the
    batch or the grid, or on what was asked before.
    """

    def probabilities(self, subsets: Ints, wanted: Flags) -> Floats:
        """Fit each wanted pair of a subset and a grid point, and predict the split's test rows.

        `subsets` has one row of ascending column numbers per subset, and `wanted` is subsets by grid
        points. The result has one row per true cell of `wanted`, in row-major order, and one column per
        test row, rounded to `PROBABILITY_DECIMALS`. A sigmoid is fitted to the model's own training values.
        """

    def tested_on(self, test: Floats) -> "Fitter":
        """The same, with other test rows."""

    def decision_values(self, subset: Ints, point: int) -> tuple[Floats, Floats]:
        """The values of the fitted rows and of the test rows. Only classifiers that need a sigmoid are asked."""
