"""The rows that each subset's model is fitted to: its own columns, with SMOTE's rows appended."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.draws import Draws
from fsmetrics.engine.backends.compiled.integers import unsigned
from fsmetrics.engine.backends.compiled.lanes import WIDTH, aligned_zeros, load, padded, store
from fsmetrics.engine.backends.compiled.neighbours import Partners
from fsmetrics.engine.splits import Split
from fsmetrics.errors import InputError
from fsmetrics.jit import entry, plain

PIECE_BYTES = 2**19


def pad(values: Any, dtype: Any = np.float64) -> Floats:
    """Followed by zeros up to a whole number of lanes."""
    result = aligned_zeros((padded(len(values)),), dtype)
    result[: len(values)] = values
    return result


class Samples(NamedTuple):
    """Subsets by features by rows, padded with zero rows."""

    fitted: Floats
    test: Floats


class Sampler:
    def __init__(self, split: Split) -> None:
        # Kernels turn values into positions in arrays, and check no bounds.
        if not (np.isfinite(split.train).all() and np.isfinite(split.test).all()):
            raise InputError("A feature has infinite or huge values. Correct them, or leave the column out.")
        self._train, self._test = plain(split.train.T, np.float64), plain(split.test.T, np.float64)
        self._fitted_width, self._test_width = padded(len(split.fitted_labels)), padded(len(split.test))
        self._partners = None if split.smote is None else Partners(Draws.of(split.smote, self._train))
        self._room = Samples(np.empty((0, self._fitted_width)), np.empty((0, self._test_width)))

    def pieces(self, subsets: Ints) -> Iterator[tuple[slice, Samples]]:
        """A batch in pieces that stay in the CPU's cache. Each piece overwrites the one before."""
        if subsets.size and not 0 <= subsets.min() <= subsets.max() < len(self._train):
            raise IndexError("A subset names a column that the split doesn't have")
        features = subsets.shape[1]
        length = max(1, PIECE_BYTES // (8 * features * (self._fitted_width + self._test_width)))
        partners = self._partners.of(subsets) if self._partners else subsets[:, :0]
        for start in range(0, len(subsets), length):
            piece = slice(start, start + length)
            chosen = subsets[piece]
            samples = self.room_for(chosen)
            _gather(self._train, chosen, samples.fitted)
            _gather(self._test, chosen, samples.test)
            if self._partners:
                _append_synthetic(
                    chosen, self._partners.draws, partners[piece], self._train.shape[1], samples.fitted
                )
            yield piece, samples

    def room_for(self, subsets: Ints) -> Samples:
        if subsets.size > len(self._room.fitted):
            self._room = Samples(*(aligned_zeros((subsets.size, part.shape[1])) for part in self._room))
        return Samples(*(part[: subsets.size].reshape(*subsets.shape, part.shape[1]) for part in self._room))

    def sample(self, subset: Ints) -> Samples:
        return next(self.pieces(plain([subset], np.int64)))[1]


@entry
def _gather(columns: Floats, subsets: Ints, gathered: Floats) -> None:
    whole_lanes = columns.shape[1] // WIDTH * WIDTH
    for subset in range(len(subsets)):
        for feature in range(subsets.shape[1]):
            column = subsets[subset, feature]
            for row in range(0, whole_lanes, WIDTH):
                store(gathered, (subset, feature, row), load(columns, (column, row)))
            for row in range(whole_lanes, columns.shape[1]):
                gathered[subset, feature, row] = columns[column, row]


@entry
def _append_synthetic(subsets: Ints, draws: Draws, partners: Ints, real_rows: int, fitted: Floats) -> None:
    for subset in range(len(subsets)):
        for feature in range(subsets.shape[1]):
            values, synthetic = draws.minority[subsets[subset, feature]], fitted[subset, feature, real_rows:]
            for draw in range(len(draws.steps)):
                origin = values[unsigned(draws.origins[draw])]
                gap = values[unsigned(partners[subset, draw])] - origin
                synthetic[draw] = origin + draws.steps[draw] * gap
