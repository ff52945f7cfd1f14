"""A paired bootstrap over students: every model is scored again on the same resampled students."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.results.judging import judged, ranked
from fsmetrics.results.run import Resamples, Run
from fsmetrics.scoring.calibration import CalOfMany
from fsmetrics.scoring.metrics import METRICS
from fsmetrics.scoring.predictions import decide

DRAWS = 200
FEWEST_DRAWS = 50
_PREDICTIONS_IN_ALL = 40_000_000
"""Large runs get fewer draws, down to FEWEST_DRAWS: intervals need only the draws' standard deviation."""
_PREDICTIONS_AT_ONCE = 10_000_000


def with_bootstrap(run: Run, report: Callable[[float], None] = lambda share: None) -> Run:
    if run.resamples is not None:
        return run
    arrays, random, students = run.arrays, np.random.default_rng(run.spec.settings.seed), run.tested_students
    calibration = CalOfMany(arrays.labels, arrays.probabilities, run.spec.settings.window)
    count = int(np.clip(_PREDICTIONS_IN_ALL // arrays.probabilities.size, FEWEST_DRAWS, DRAWS))
    at_once = max(1, _PREDICTIONS_AT_ONCE // arrays.probabilities.size)
    batches = []
    for done in range(0, count, at_once):
        report(done / count)
        drawn = (random.integers(students, size=students) for _ in range(min(at_once, count - done)))
        copies = np.array([np.bincount(draw, minlength=students)[arrays.students] for draw in drawn])
        batches.append(_answers(run, copies, calibration))
    stacked: list[np.ndarray] = [
        np.concatenate(values, dtype=np.float32) for values in zip(*batches, strict=True)
    ]
    return replace(run, resamples=Resamples(*stacked))


def is_quick(run: Run) -> bool:
    """Whether its bootstrap is over in less time than a page takes to draw."""
    return run.arrays.probabilities.size * DRAWS <= _PREDICTIONS_AT_ONCE


def _answers(run: Run, copies: Ints, calibration: CalOfMany) -> tuple[Floats, ...]:
    """The fields of `Resamples`. `copies` is draws by rows: how often each row was drawn."""
    arrays, weights = run.arrays, np.ascontiguousarray(copies.T, np.float64)
    predicted, rows = decide(arrays.uncorrected), copies.sum(axis=1)
    judges = [run.metric(name) for name in run.metrics]
    scores = judged(
        arrays.labels, arrays.probabilities, predicted, arrays.folds, run.averagings, judges, weights
    )
    scores = np.moveaxis(scores, -1, 0)
    # A user's own metric isn't stored, so as a judge it keeps the ranks that it gave.
    is_stored = np.array([name in METRICS for name in run.metrics])
    mean_ranks = np.where(is_stored, ranked(scores, run.signs), run.ranks).mean(axis=-1)
    rates = np.moveaxis(predicted @ weights / rows, -1, 0)
    by_repeat = mean_ranks, np.array([calibration.of(draw) for draw in copies]), rates, scores
    return *(answer.mean(axis=1) for answer in by_repeat), arrays.labels @ weights / rows
