"""L2 logistic regression with an unpenalised intercept, solved to convergence."""

from collections.abc import Sequence

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.backends.compiled.declare import entry, plain
from fsmetrics.engine.backends.compiled.exponential import expit
from fsmetrics.engine.backends.compiled.fitter import CompiledFitter
from fsmetrics.engine.backends.compiled.lanes import WIDTH, store
from fsmetrics.engine.backends.compiled.newton import Newton, Problem, margins_at, minimise
from fsmetrics.engine.backends.compiled.sampling import Samples, pad
from fsmetrics.engine.classifiers import GridPoint
from fsmetrics.engine.splits import Split


class LogisticFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        self._targets, self._weights = pad(split.fitted_labels), pad(split.weights)
        self._penalties = np.array([1 / point["C"] for point in grid])

    def _predict(self, subsets: Ints, samples: Samples, wanted: Flags, answers: Floats) -> None:
        if subsets.shape[1] > len(self._weights):
            samples = _in_the_rows_span(samples)
        work = Newton.allocate(samples.fitted.shape[1], len(self._weights))
        _fit_and_predict(samples, wanted, self._targets, self._weights, self._penalties, work, answers)


def _in_the_rows_span(samples: Samples) -> Samples:
    """The L2 solution lies in the span of the rows, so with more features than rows a rotation loses nothing."""
    rotation = np.linalg.qr(samples.fitted)[0].swapaxes(1, 2)
    return Samples(*(plain(rotation @ rows, np.float64) for rows in samples))


@entry
def _fit_and_predict(
    samples: Samples,
    wanted: Flags,
    targets: Floats,
    weights: Floats,
    penalties: Floats,
    work: Newton,
    answers: Floats,
) -> None:
    done = 0
    for subset in range(len(wanted)):
        for point in range(len(penalties)):
            if wanted[subset, point]:
                minimise(Problem(samples.fitted[subset], targets, weights, penalties[point]), work)
                for row in range(0, answers.shape[1], WIDTH):
                    store(answers, (done, row), expit(margins_at(work.line, samples.test[subset], row)))
                done += 1
