"""One training set and its test rows, prepared from the training rows alone."""

import warnings
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints, Labels

MOST_NEIGHBOURS = 5
FEW_ROWS = 250
"""Up to this many minority rows, the kernels have no need of a tree, which takes seconds to compile."""
DISTANCE_DECIMALS = 9
"""Squared distances are rounded to this, and equal ones go by row order."""


@dataclass(frozen=True)
class SmoteDraws:
    """Synthetic row i lies `steps[i]` of the way from minority row `origins[i]` to a neighbour of it."""

    label: bool
    minority: Ints
    """The rarer class's positions among the training rows."""
    neighbours: int
    origins: Ints
    """Positions within `minority`."""
    ranks: Ints
    """Which neighbour, from 0 for the nearest."""
    steps: Floats


def draw_smote(labels: Flags, seed: int) -> SmoteDraws | None:
    """The draws of imbalanced-learn's `SMOTE(random_state=seed)`, or None if it would add no row."""
    label = bool(2 * labels.sum() < len(labels))
    minority = np.flatnonzero(labels == label)
    needed = len(labels) - 2 * len(minority)
    if needed == 0 or len(minority) < 2:
        return None
    neighbours = min(MOST_NEIGHBOURS, len(minority) - 1)
    random = np.random.RandomState(seed)
    picks = random.randint(0, len(minority) * neighbours, size=needed).astype(np.int64)
    steps = random.uniform(size=needed)
    return SmoteDraws(label, minority, neighbours, picks // neighbours, picks % neighbours, steps)


IMBALANCE = {
    "smote": "SMOTE: add made-up rows of the rarer class",
    "smote-corrected": "SMOTE, with corrected probabilities",
    "weights": "Weigh the two classes equally",
    "none": "Leave the classes as they are",
}


@dataclass(frozen=True)
class Scaling:
    """Fill missing numbers with the median, then standardise."""

    medians: Floats
    means: Floats
    scales: Floats

    @classmethod
    def learn(cls, train: Floats) -> "Scaling":
        ordered = np.sort(np.asfortranarray(train), axis=0)  # sorting is quicker than NumPy's median
        medians = (ordered[(len(train) - 1) // 2] + ordered[len(train) // 2]) / 2
        gaps = np.isnan(ordered[-1])
        del ordered
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # an all-missing column
            medians[gaps] = np.nan_to_num(np.nanmedian(train[:, gaps], axis=0))
        filled = _filled(train, medians)
        # Rounding in a constant's mean would otherwise be scaled up into a feature.
        constant = filled.min(axis=0) == filled.max(axis=0)
        spread = filled.std(axis=0)
        means = np.where(constant, filled[0], filled.mean(axis=0))
        return cls(medians, means, np.where(constant | (spread == 0), 1.0, spread))

    def of(self, columns: list[int]) -> "Scaling":
        return Scaling(self.medians[columns], self.means[columns], self.scales[columns])

    def apply(self, matrix: Floats) -> Floats:
        """The scaled matrix, stored by column because searches gather columns."""
        scaled = _filled(matrix, self.medians)
        scaled -= self.means
        scaled /= self.scales
        return scaled


def _filled(matrix: Floats, medians: Floats) -> Floats:
    filled = np.array(matrix, np.float64, order="F")
    np.copyto(filled, medians, where=np.isnan(filled))
    return filled


@dataclass(frozen=True)
class Split:
    train: Floats
    labels: Labels
    """Of the training rows. A model never sees its test rows' labels."""
    test: Floats
    imbalance: str
    seed: int
    """For SMOTE's draws and, with the subset, a forest's."""

    @classmethod
    def prepare(cls, train: Floats, labels: Labels, test: Floats, imbalance: str, seed: int) -> "Split":
        scaling = Scaling.learn(train)
        return cls(scaling.apply(train), labels, scaling.apply(test), imbalance, seed)

    def tested_on(self, test: Floats) -> "Split":
        """With other test rows, already scaled. What was worked out from the training rows is kept."""
        other = copy(self)
        vars(other)["test"] = test
        return other

    @cached_property
    def smote(self) -> SmoteDraws | None:
        """None when no row is added: by choice, or as the classes are equal or one has a single row."""
        return draw_smote(self.labels, self.seed) if self.imbalance.startswith("smote") else None

    @cached_property
    def fitted_labels(self) -> Flags:
        """The labels that a model is fitted to: the training rows', then the synthetic rows'."""
        if self.smote is None:
            return self.labels
        return np.concatenate([self.labels, np.full(len(self.smote.steps), self.smote.label)])

    @cached_property
    def weights(self) -> Floats:
        """One weight for each of `fitted_labels`."""
        if self.imbalance == "weights":
            return balanced_weights(self.labels)
        return np.ones(len(self.fitted_labels))

    @property
    def balances_sigmoid(self) -> bool:
        return self.imbalance != "none"


def balanced_weights(labels: Flags) -> Floats:
    """Weights with mean 1 that give both classes the same total."""
    return len(labels) / (2 * np.where(labels, labels.sum(), (~labels).sum()))
