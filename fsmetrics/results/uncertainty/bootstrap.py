"""A paired bootstrap over students: every model is scored again on the same resampled students."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from itertools import islice
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.results.baseline_models import baseline_flags, baselines, stacked
from fsmetrics.results.outer_scores import judged, ranked
from fsmetrics.results.run import Resamples, Run, SomeRun
from fsmetrics.scoring.calibration import CalOfMany
from fsmetrics.scoring.resampled import DRAWS, FEWEST_DRAWS, student_draws

_PREDICTIONS_IN_ALL = 40_000_000
"""Large runs get fewer draws, down to FEWEST_DRAWS: intervals need only the draws' standard deviation."""
_ROWS_AT_ONCE, _PREDICTIONS_AT_ONCE = 400_000, 80_000_000
"""Over a batch of draws, which share each model's sorting. These bound its memory, and the wait for progress."""
_FEW_PREDICTIONS = 10_000_000


def with_bootstrap(run: SomeRun, report: Callable[[float], None] = lambda share: None) -> SomeRun:
    if run.resamples is not None:
        return run
    arrays, others, drawn = (
        run.arrays,
        baselines(run),
        student_draws(run.arrays.students, run.recipe.settings.seed),
    )
    searches = _Models.of(run, arrays.probabilities, arrays.risks, run.predicted)
    unsearched = _Models.of(
        run, stacked(others, "probabilities"), stacked(others, "risks"), baseline_flags(run, others)
    )
    count = draw_count(arrays.probabilities.size)
    at_once = max(1, min(_ROWS_AT_ONCE // len(arrays.labels), _PREDICTIONS_AT_ONCE // _predictions_in(run)))
    batches = []
    for done in range(0, count, at_once):
        report(done / count)
        copies = np.array(list(islice(drawn, min(at_once, count - done))))
        answers = searches.answers(copies)
        answers["mean_rank"] = _mean_ranks(run, answers["score"])
        answers |= {f"baseline_{name}": values for name, values in unsearched.answers(copies).items()}
        batches.append([answers[item.name].mean(axis=1) for item in fields(Resamples)])
    draws: list[np.ndarray] = [
        np.concatenate(values, dtype=np.float32) for values in zip(*batches, strict=True)
    ]
    return replace(run, resamples=Resamples(*draws))


def draw_count(predictions: int) -> int:
    return int(np.clip(_PREDICTIONS_IN_ALL // predictions, FEWEST_DRAWS, DRAWS))


def is_quick(run: Run) -> bool:
    """Whether its bootstrap is over in less time than a page takes to draw."""
    return _predictions_in(run) * DRAWS <= _FEW_PREDICTIONS


def _predictions_in(run: Run) -> int:
    return run.arrays.probabilities.size + run.arrays.unsearched_probabilities.size


def _mean_ranks(run: Run, scores: Floats) -> Floats:
    # A user's own metric isn't stored, so as a judge it keeps the ranks that it gave.
    is_stored = np.array([run.can_score(name) for name in run.judges])
    return np.where(is_stored, ranked(run.by_judges(scores), run.signs), run.ranks).mean(axis=-1)


@dataclass(frozen=True)
class _Models:
    """Predictions with KEY's four axes and then the rows."""

    run: Run
    probabilities: Floats
    risks: Floats
    predicted: Any
    calibration: CalOfMany

    @classmethod
    def of(cls, run: Run, probabilities: Floats, risks: Floats, predicted: Any) -> "_Models":
        calibration = CalOfMany(run.arrays.labels, probabilities, run.recipe.settings.window)
        return cls(run, probabilities, risks, predicted, calibration)

    def answers(self, copies: Ints) -> dict[str, Floats]:
        """By draw and KEY. `copies` is draws by rows: how often each row was drawn."""
        run, arrays = self.run, self.run.arrays
        both = np.ascontiguousarray(np.concatenate([copies, copies == 0]).T, np.float64)
        weights = both[:, : len(copies)]
        metrics = [run.metric(name) for name in run.scored]
        scores = judged(
            arrays.labels, self.probabilities, self.predicted, arrays.folds, run.averagings, metrics, both
        )
        drawn, left_out = np.split(np.moveaxis(scores, -1, 0), 2)
        rates, gaps = run.outcome.rates(arrays.labels, self.probabilities, self.predicted, weights)
        return {
            "score": drawn,
            "left_out_score": left_out,
            "brier": np.moveaxis(run.brier(self.risks, weights), -1, 0),
            "cal": np.array([self.calibration.of(draw) for draw in copies]),
            "predicted_rate": np.moveaxis(rates, -1, 0),
            "rate_gap": np.moveaxis(gaps, -1, 0),
        }
