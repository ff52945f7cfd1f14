"""The rows that each subset's model is fitted to: its own columns, with SMOTE's rows appended."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.errors import InputError
from fsmetrics.jit import entry, inlined, plain, routine
from fsmetrics.kernels.simd.integers import unsigned
from fsmetrics.kernels.simd.memory import gather, load, store
from fsmetrics.kernels.simd.vectors import WIDTH, Lanes, aligned_zeros, padded
from fsmetrics.kernels.smote.draws import Draws
from fsmetrics.kernels.smote.neighbours import Partners
from fsmetrics.kernels.split import Split


def pad(values: Any, dtype: Any = np.float64, width: int = WIDTH) -> Floats:
    """Followed by zeros up to a whole number of lanes, along the last axis."""
    *others, length = values.shape
    result = aligned_zeros((*others, padded(length, width)), dtype)
    result[..., :length] = values
    return result


class SampledBatch(NamedTuple):
    """Subsets of one size, which a kernel takes up one at a time."""

    subsets: Ints
    train_columns: Floats
    test_columns: Floats
    """Padded with zero rows."""
    draws: Draws
    partners: Ints
    """Subsets by draws."""
    fitted: Floats
    test: Floats
    """These two are of the subset taken up: features by rows, padded with zero rows."""
    held: Ints
    """Its columns."""

    @classmethod
    def of(cls, subsets: Ints, train: Floats, test: Floats, draws: Draws, partners: Ints) -> "SampledBatch":
        features, widths = subsets.shape[1], (train.shape[1] + len(draws.steps), test.shape[1])
        fitted, tested = (aligned_zeros((features, padded(width))) for width in widths)
        return cls(subsets, train, test, draws, partners, fitted, tested, np.full(features, -1, np.int64))

    @classmethod
    def of_one(cls, fitted: Floats, test: Floats) -> "SampledBatch":
        """A subset of all these columns, with no rows to add."""
        subsets = np.arange(len(fitted), dtype=np.int64)[np.newaxis]
        fitted, test = plain(fitted, np.float64), pad(test)
        return cls.of(subsets, fitted, test, Draws.none(), np.empty((1, 0), np.int64))


def _columns_of(rows: Floats) -> Floats:
    # Kernels turn values into positions in arrays, and check no bounds.
    if not np.isfinite(rows).all():
        raise InputError("A feature has infinite or huge values. Correct them, or leave the column out.")
    return plain(rows.T, np.float64)


class Sampler:
    def __init__(self, split: Split) -> None:
        self._train, self._test = _columns_of(split.train), pad(_columns_of(split.test))
        self._draws = Draws.none() if split.smote is None else Draws.of(split.smote, self._train)
        self._partners = None if split.smote is None else Partners(self._draws)

    def tested_on(self, test: Floats) -> "Sampler":
        other = copy(self)
        other._test = pad(_columns_of(test))
        return other

    def batch(self, subsets: Ints) -> SampledBatch:
        subsets = plain(subsets, np.int64)
        if subsets.size and not 0 <= subsets.min() <= subsets.max() < len(self._train):
            raise IndexError("A subset names a column that the split doesn't have")
        if self._partners and len(subsets):
            partners = self._partners.of(subsets)
        else:
            partners = np.empty((len(subsets), 0), np.int64)
        return SampledBatch.of(subsets, self._train, self._test, self._draws, partners)


@inlined
def _copy(values: Floats, target: Floats) -> None:
    whole_lanes = len(values) & -WIDTH
    for row in range(0, whole_lanes, WIDTH):
        store(target, row, load(values, row))
    for row in range(whole_lanes, len(values)):
        target[row] = values[row]


@inlined
def synthetic_value(draws: Draws, column: int, partners: Ints, draw: int) -> float:
    origin = draws.minority[column, unsigned(draws.origins[draw])]
    return origin + draws.steps[draw] * (draws.minority[column, unsigned(partners[draw])] - origin)


@inlined
def synthetic_values(draws: Draws, column: int, partners: Ints, first: int) -> Lanes:
    """Of eight draws."""
    origins = gather(draws.minority[column], draws.origins, first)
    return origins + load(draws.steps, first) * (gather(draws.minority[column], partners, first) - origins)


@routine
def take_up(batch: SampledBatch, subset: int) -> None:
    """Fill `batch.fitted` and `batch.test`. A sibling finds most of its columns there already."""
    draws, partners = batch.draws, batch.partners[subset]
    whole_lanes = len(partners) & -WIDTH
    for feature in range(len(batch.held)):
        column = batch.subsets[subset, feature]
        if batch.held[feature] != column:
            batch.held[feature] = column
            _copy(batch.train_columns[column], batch.fitted[feature])
            _copy(batch.test_columns[column], batch.test[feature])
        synthetic = batch.fitted[feature, batch.train_columns.shape[1] :]
        for draw in range(0, whole_lanes, WIDTH):
            store(synthetic, draw, synthetic_values(draws, column, partners, draw))
        for draw in range(whole_lanes, len(partners)):
            synthetic[draw] = synthetic_value(draws, column, partners, draw)


@entry
def take_up_from_python(batch: SampledBatch, subset: int) -> None:
    take_up(batch, subset)
