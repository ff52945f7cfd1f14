"""SMOTE's random draws. They depend on the class counts alone, so every subset of a split shares them."""

from dataclasses import dataclass

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints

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
