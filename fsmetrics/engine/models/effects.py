"""A feature's effect in one outer model: the mean change in probability from a low value to a high one."""

from collections.abc import Callable

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.search.protocol import Subset
from fsmetrics.kernels.split import Split

MOST_ROWS = 64
"""Of the test rows, evenly spaced. An effect is a mean over several folds too."""
_MOST_CELLS = 4_000_000
"""A very wide model gets fewer rows."""


def low_and_high(values: Floats) -> tuple[float, float]:
    """The quartiles, or both values of a yes/no feature.

    Where the quartiles are equal, one end moves to the median of the values beyond it, on the side that has more.
    """
    if not len(values):
        return 0.0, 0.0
    least, most = values.min(), values.max()
    if ((values == least) | (values == most)).all():
        return least, most
    low, high = np.quantile(values, [0.25, 0.75])
    if low < high:
        return low, high
    below, above = values[values < low], values[values > high]
    return (low, np.median(above)) if len(above) >= len(below) else (np.median(below), high)


class EffectProbe:
    """Puts altered test rows to one fold's models."""

    def __init__(self, split: Split, raw_training: Floats) -> None:
        self.split, self.raw_training = split, raw_training
        self._ends: dict[int, tuple[float, float]] = {}

    def effects(self, columns: Subset, predict: Callable[[Floats], Floats]) -> tuple[float, ...]:
        """One for each column. `predict` gives the model's probabilities for scaled rows."""
        tested, width = self.split.test.shape
        count = min(tested, MOST_ROWS, max(1, _MOST_CELLS // (2 * len(columns) * width)))
        rows = self.split.test[np.arange(count) * tested // count]
        altered = np.tile(rows.T[:, None, None], (1, len(columns), 2, 1))  # by column, as kernels read it
        for position, column in enumerate(columns):
            altered[column, position] = np.array(self._ends_of(column))[:, None]
        low, high = predict(altered.reshape(width, -1).T).reshape(len(columns), 2, -1).mean(axis=-1).T
        return tuple((high - low).round(9).tolist())

    def _ends_of(self, column: int) -> tuple[float, float]:
        if column not in self._ends:
            self._ends[column] = low_and_high(
                self.split.train[~np.isnan(self.raw_training[:, column]), column]
            )
        return self._ends[column]
