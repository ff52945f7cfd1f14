"""Of one search for each grid point, the one whose model is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsmetrics.engine.search.candidates import Candidates
from fsmetrics.engine.search.protocol import Action
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search, SearchResult
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.scoring.ranks import TIE, undefined_last


@dataclass(frozen=True)
class PathStep:
    """A row of `paths.csv`. An undefined score is None."""

    step: int
    feature: str
    inner_score: float | None
    kept: bool
    runner_up: str | None
    runner_up_score: float | None
    action: Action = "add"
    candidates: str = ""
    """As in `Step`. It is not exported, and a run of an earlier release lacks it."""


@dataclass(frozen=True)
class Selected:
    """What was selected for one model."""

    hyperparameters: dict[str, Any]
    features: tuple[str, ...]
    """In the order chosen."""
    inner_score: float | None
    path: tuple[PathStep, ...]
    effects: tuple[float, ...] | None = None
    """One for each feature. Version 1 stored none."""


@dataclass(frozen=True)
class Winner:
    point: GridPoint
    result: SearchResult

    def described(self, candidates: Candidates) -> Selected:
        steps, kept = self.result.steps, self.result.kept
        path = (
            PathStep(
                number + (steps[0].block is not None),
                candidates.name_of(step),
                _finite(step.score),
                number < kept,
                None if step.runner_up is None else candidates.names[step.runner_up],
                _finite(step.runner_up_score),
                step.action,
                step.candidates,
            )
            for number, step in enumerate(steps)
        )
        chosen = candidates.columns_of(steps[:kept])
        features = tuple(candidates.features[n].name for n in chosen)
        effects = tuple(self.result.effects[self.result.columns.index(n)] for n in chosen)
        return Selected(dict(self.point), features, _finite(self.result.inner_score), tuple(path), effects)


def winner(
    results: Mapping[Search, SearchResult],
    settings: Settings,
    classifier: str,
    metric: str,
    averaging: str,
    selects: bool = True,
) -> Winner:
    grid = settings.grid_of(classifier)
    tried = [results[Search(point, metric, averaging, selects)] for point in range(len(grid))]
    best = best_point(
        [result.inner_score for result in tried],
        [len(result.columns) for result in tried],
        settings.metric(metric).sign,
    )
    return Winner(grid[best], tried[best])


def best_point(scores: Sequence[float], sizes: Sequence[int], sign: int) -> int:
    """The best inner score wins; ties go to fewer features, then to grid order."""
    merits = undefined_last(sign * np.array(scores))
    return min(np.flatnonzero(merits >= merits.max() - TIE).tolist(), key=lambda point: sizes[point])


def _finite(score: float) -> float | None:
    return score if np.isfinite(score) else None
