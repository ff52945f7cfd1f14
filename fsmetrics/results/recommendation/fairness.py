"""A run's groups: adding them, and each choice's gaps as one quantity."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.errors import counted
from fsmetrics.results.baseline_models import baseline_flags, baselines, stacked
from fsmetrics.results.groups.sliced import Sliced
from fsmetrics.results.groups.slicing import slice_predictions
from fsmetrics.results.recommendation.leaderboard import Leaderboard, ModelRow, subsets_of
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import Measured
from fsmetrics.tables.grouping import Grouping


def slice_run(run: Run, grouping: Grouping, report: Callable[[float], None], threads: int = 1) -> Sliced:
    """The run must have its bootstrap: the gaps are taken on the same draws, so that an aim can weigh both."""
    assert run.resamples is not None
    arrays, settings, others, draws = (
        run.arrays,
        run.recipe.settings,
        baselines(run),
        len(run.resamples.score),
    )
    shares = [0.0, 0.0]

    def sliced(part: int, probabilities: Floats, predicted: Any) -> Sliced:
        def tick(share: float) -> None:
            shares[part] = share
            report(sum(shares) / 2)

        rows = arrays.labels, probabilities, predicted, arrays.students
        return slice_predictions(*rows, grouping, settings.window, settings.seed, draws=draws, report=tick)

    both = (
        (arrays.probabilities, stacked(others, "probabilities")),
        (run.predicted, baseline_flags(run, others)),
    )
    with (
        warnings.catch_warnings(action="ignore", category=RuntimeWarning),
        ThreadPoolExecutor(threads) as pool,
    ):
        searched, unsearched = pool.map(sliced, range(2), *both)
    return replace(searched, baselines=unsearched.arrays)


def mean_gap(
    board: Leaderboard, columns: Sequence[Sliced] | None = None, measures: Sequence[str] = ()
) -> Measured:
    """Each choice's mean over those of the gaps that are defined. By default, of all the run's columns."""
    columns = board.run.sliced if columns is None else columns
    if not columns:
        return board.of_choices(np.full(board.run.arrays.scores.shape[:4], np.nan))
    wanted = [columns[0].record.gaps.index(name) for name in measures or columns[0].record.gaps]
    gaps, draws = (
        np.concatenate([getattr(column.arrays, name)[..., wanted] for column in columns], axis=-1)
        for name in ("gaps", "gap_draws")
    )
    # A draw that misses a small class says nothing of that gap, which then keeps its value.
    return board.of_choices(_mean(gaps), _mean(np.where(np.isnan(draws), gaps.mean(axis=0), draws)))


def chance_gap(column: Sliced, measures: Sequence[str]) -> Floats:
    """For each selection metric: its mean gap when students are dealt to the groups at random."""
    return _mean(column.arrays.gap_tests[..., list(map(column.record.gaps.index, measures)), 1]).mean(
        axis=(0, 1)
    )


def use_as_feature(run: Run, by: str, row: ModelRow) -> list[str]:
    """A remark, if this model reads the column. It can then treat even random groups differently."""
    names = {by, by.partition(":")[0]}
    subsets = subsets_of(run, row) or [run.features]
    uses = sum(any(name.partition("=")[0] in names for name in subset) for subset in subsets)
    if not uses:
        return []
    where = f" in {uses} of {counted(len(subsets), 'training set')}" * (uses < len(subsets))
    return [
        f"The model uses this column{where}, which can make a gap by itself. Leave it out to see what remains."
    ]


def _mean(gaps: Floats) -> Floats:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # where none is defined
        return np.nanmean(gaps, axis=-1)
