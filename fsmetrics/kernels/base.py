"""What the compiled fitters share: the way from a batch of subsets to rounded probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import inlined, plain
from fsmetrics.jit.store import BeingCompiled, without_waiting
from fsmetrics.kernels.protocol import PROBABILITY_DECIMALS, GridPoint
from fsmetrics.kernels.simd.vectors import padded
from fsmetrics.kernels.smote.sampling import SampledBatch, Sampler
from fsmetrics.kernels.split import Split


class CompiledFitter(ABC):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        self.grid, self.split, self.sampler = grid, split, Sampler(split)

    def probabilities(self, subsets: Ints, wanted: Flags) -> Floats:
        wanted = plain(wanted, np.bool_)
        if wanted.shape != (len(subsets), len(self.grid)):
            raise ValueError("`wanted` must have one row per subset and one column per grid point")
        test_rows = len(self.split.test)
        answers = np.empty((np.count_nonzero(wanted), padded(test_rows)))
        try:
            with without_waiting():
                batch = self.sampler.batch(subsets)
        except BeingCompiled:
            # Another worker is compiling SMOTE. An empty batch has this one compile the classifier meanwhile.
            self._predict(self.sampler.batch(subsets[:0]), wanted[:0], answers)
            batch = self.sampler.batch(subsets)
        self._predict(batch, wanted, answers)
        return answers[:, :test_rows].round(PROBABILITY_DECIMALS)

    def tested_on(self, test: Floats) -> Self:
        """What a fitter prepares comes from the training rows alone."""
        other = copy(self)
        other.split, other.sampler = self.split.tested_on(test), self.sampler.tested_on(test)
        return other

    def decision_values(self, subset: Ints, point: int) -> tuple[Floats, Floats]:
        raise NotImplementedError("This classifier gives probabilities without a sigmoid")

    def _alone(self, subset: Ints, point: int) -> tuple[SampledBatch, Flags, Floats]:
        """What `_predict` takes for a single fit."""
        batch = self.sampler.batch(subset[np.newaxis])
        return batch, np.arange(len(self.grid))[np.newaxis] == point, np.empty((1, batch.test.shape[1]))

    @abstractmethod
    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        """Fill one row of `answers` for each true cell of `wanted`."""


@inlined
def count_true(flags: Flags) -> int:
    count = 0
    for flag in flags:
        count += flag
    return count
