"""A paired bootstrap over students: every model is scored again on the same resampled students."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from itertools import product
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.backends import resampling_types
from fsmetrics.results.baseline_models import baseline_flags, baselines, stacked
from fsmetrics.results.outer_scores import evaluated, ranked
from fsmetrics.results.run import Resamples, Run, SomeRun
from fsmetrics.scoring.resampled import DRAWS, FEWEST_DRAWS, student_draws

_PREDICTIONS_IN_ALL = 40_000_000
"""Large runs get fewer draws, down to FEWEST_DRAWS: intervals need only the draws' standard deviation."""
_ROWS_AT_ONCE, _PREDICTIONS_AT_ONCE = 1_000_000, 40_000_000
"""Over a batch of draws, which share each model's sorting. These bound its memory, and the wait for progress."""
_FEW_PREDICTIONS = 10_000_000


def with_bootstrap(
    run: SomeRun, report: Callable[[float], None] = lambda share: None, threads: int = 1
) -> SomeRun:
    """Threads don't change the result."""
    if run.resamples is not None:
        return run
    arrays, others = run.arrays, baselines(run)
    kinds = {
        "": (arrays.probabilities, arrays.risks, run.predicted),
        "baseline_": (
            stacked(others, "probabilities"),
            stacked(others, "risks"),
            baseline_flags(run, others),
        ),
    }
    count = draw_count(arrays.probabilities.size)
    copies = np.empty((count, run.tested_rows), np.uint8)
    for own, drawn in zip(copies, student_draws(arrays.students, run.recipe.settings.seed), strict=False):
        own[:] = drawn
    places, done = list(product(kinds, range(run.recipe.settings.repeats))), []

    def answers(place: tuple[str, int]) -> dict[str, Floats]:
        def tick(share: float) -> None:
            done.append(share / len(places))
            report(min(1, sum(done)))

        probabilities, risks, predicted = (part[place[1], None] for part in kinds[place[0]])
        return _answers(run, place[1], probabilities, risks, predicted, copies, tick)

    report(0)
    with ThreadPoolExecutor(threads) as pool:
        found = dict(zip(places, pool.map(answers, places), strict=True))
    draws = {
        kind + name: np.concatenate([found[place][name] for place in places if place[0] == kind], axis=1)
        for kind in kinds
        for name in found[kind, 0]
    }
    draws["mean_rank"] = _mean_ranks(run, draws["score"])
    means = (draws[item.name].mean(axis=1).astype(np.float32) for item in fields(Resamples))
    return replace(run, resamples=Resamples(*means))


def draw_count(predictions: int) -> int:
    return int(np.clip(_PREDICTIONS_IN_ALL // predictions, FEWEST_DRAWS, DRAWS))


def is_quick(run: Run) -> bool:
    """Whether its bootstrap is over in less time than a page takes to draw."""
    return _predictions_in(run) * DRAWS <= _FEW_PREDICTIONS


def _predictions_in(run: Run) -> int:
    return run.arrays.probabilities.size + run.arrays.unsearched_probabilities.size


def _mean_ranks(run: Run, scores: Floats) -> Floats:
    # A user's own metric isn't stored, so as an evaluation metric it keeps the ranks that it gave.
    is_stored = np.array([run.can_score(name) for name in run.judges])
    return np.where(is_stored, ranked(run.by_scorers(scores), run.signs), run.ranks).mean(axis=-1)


def _answers(
    run: Run,
    repeat: int,
    probabilities: Floats,
    risks: Floats,
    predicted: Any,
    copies: Any,
    tick: Callable[[float], None],
) -> dict[str, Floats]:
    """For one repeat's models, by draw and KEY. `copies` is draws by rows: how often each row was drawn."""
    labels, folds, metrics = (
        run.arrays.labels,
        run.arrays.folds[repeat, None],
        list(map(run.metric, run.scored)),
    )
    resampled, cal_of_many = resampling_types(run.recipe.settings.backend)
    calibration = cal_of_many(labels, probabilities, run.recipe.settings.window)
    at_once, batches = (
        max(1, min(_ROWS_AT_ONCE // len(labels), _PREDICTIONS_AT_ONCE // probabilities.size)),
        [],
    )
    for some in np.array_split(copies, -(-len(copies) // at_once)):
        both = np.ascontiguousarray(np.concatenate([some, some == 0]).T, np.float64)
        weights = np.ascontiguousarray(both[:, : len(some)])
        scores = evaluated(labels, probabilities, predicted, folds, run.averagings, metrics, both, resampled)
        drawn, left_out = np.split(np.moveaxis(scores, -1, 0), 2)
        rates, gaps = run.outcome.rates(labels, probabilities, predicted, weights)
        batches.append(
            {
                "score": drawn,
                "left_out_score": left_out,
                "brier": np.moveaxis(run.brier(risks, weights, slice(repeat, repeat + 1)), -1, 0),
                "cal": calibration.of_draws(some),
                "predicted_rate": np.moveaxis(rates, -1, 0),
                "rate_gap": np.moveaxis(gaps, -1, 0),
            }
        )
        tick(len(some) / len(copies))
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
