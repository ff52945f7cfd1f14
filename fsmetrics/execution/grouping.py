"""How long a study's searches take, and how they are grouped into tasks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends import has_kernels
from fsmetrics.engine.baselines import OF_REFERENCES
from fsmetrics.engine.cv.inner import TrainingSet
from fsmetrics.engine.cv.study import OuterFold
from fsmetrics.engine.models.speeds import Shape, Speed
from fsmetrics.engine.references import MOST_TREE_ROWS
from fsmetrics.engine.search.strategies import STRATEGIES
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search, Task, make_task, searches_of
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.scoring.decision_rule import TUNED
from fsmetrics.scoring.metrics import BUILT_IN_METRICS, OF_CAPACITY

_DISTINCT_VALUES_POWER = 0.2
_SKLEARN_SLOWDOWN = 8
_ONE_SIDED_METRICS = ("precision", "recall")
_BACKWARD_SHARE = 0.45
_SECOND_AVERAGING = 0.3
"""What a metric's second search adds, since the two often take one path."""
_SECONDS_PER_TASK = 0.04
_TUNING_MICROSECONDS = 4


def expected_seconds(shape: Shape, settings: Settings, classifier: str, searches: Sequence[Search]) -> float:
    """CPU seconds for these searches of one outer fold, roughly: no model can know how long the paths will be.

    The figures are fitted to timed folds, and `benchmarks/estimates.py` checks them.
    """
    if not searches:
        return 0.0
    if classifier == OF_REFERENCES.name:
        return _reference_seconds(shape, settings)
    speed, points = settings.classifier(classifier).speed, len({search.point for search in searches})
    sizes = np.arange(1, max(1, min(shape.candidates, settings.screen or shape.candidates)) + 1)
    stretch = (settings.patience / 3) ** 0.4 * (shape.rows / 300) ** speed.path_power
    if speed.penalty:  # with many rows and many features, such as rare levels, each adds a little
        stretch *= max(1, min(shape.rows / 400, len(sizes) / 60)) ** 0.3
    grid = settings.grid_of(classifier)
    strategy, cap = STRATEGIES[settings.search], settings.max_features or len(sizes)
    usual = (_usual_size(s.metric, len(sizes), speed, grid[s.point]) * stretch for s in searches if s.selects)
    # Backward elimination stalls on the way down, well before it reaches the size that forward selection keeps.
    lengths = Counter(
        max(len(sizes) - cap, _BACKWARD_SHARE * (len(sizes) - size)) + settings.patience
        if strategy.starts_full
        else size + settings.patience
        for size in usual
    )
    live, averagings = np.zeros(len(sizes)), len({search.averaging for search in searches})
    apart = (1 + _SECOND_AVERAGING * (averagings - 1)) / averagings
    for steps, count in lengths.items():
        # Some paths end at half the usual length, and some go on to half as long again.
        live += apart * count / points * np.clip(1.5 - (sizes - 0.5) / steps, 0, 1)
    fits = points * _distinct_paths(live, sizes, shape.rows) * sizes[::-1]
    fits = strategy.effort * (fits[::-1] if strategy.starts_full else fits * (sizes <= cap))
    fits[-1] += points  # the baseline with every feature
    rows = 2 * shape.commoner_class_rows if settings.imbalance.startswith("smote") else shape.rows
    scale = rows * (1 - 1 / settings.inner_folds) / 260
    for_values = speed.if_continuous * shape.continuous * scale**_DISTINCT_VALUES_POWER
    for_features = speed.for_eight_features * (sizes / 8) ** speed.feature_power
    each = (speed.fixed + for_values + for_features) * scale**speed.row_power
    if settings.backend == "compiled" and has_kernels(settings.classifier(classifier), grid):
        each *= points**speed.grid_power
        if speed.share_without_smote and not settings.imbalance.startswith("smote"):
            each *= speed.share_without_smote * scale ** (1 - speed.row_power)
    else:
        each = speed.sklearn_microseconds + _SKLEARN_SLOWDOWN * each
    each = each + _TUNING_MICROSECONDS * scale * (settings.threshold == TUNED)
    return _SECONDS_PER_TASK + settings.inner_folds * float(fits @ each) / 1e6


def _reference_seconds(shape: Shape, settings: Settings) -> float:
    """The ridge's and the splines' Newton steps, and the forest."""
    rows, features = shape.rows, min(shape.candidates, settings.screen or shape.candidates)
    terms = features * (1 + 2 * shape.continuous)  # a number with many values has bends too
    newton = 4.6e-9 * max(rows, terms) * min(rows, terms) ** 2 + 0.14e-6 * rows * terms
    for_a_row = 7e-6 if settings.backend == "compiled" and settings.outcome.is_binary else 3e-5
    return 0.03 + newton + for_a_row * min(rows, MOST_TREE_ROWS) * features**0.5


def _distinct_paths(live: Floats, sizes: Ints, rows: int) -> Floats:
    """Searches start as one, and part sooner the more there is to choose from and the fewer rows decide."""
    parted = 0.9 * (1 - np.exp(-len(sizes) / 45)) * (sizes - 1) / sizes * min(1, 300 / rows) ** 0.08
    return np.minimum(live, 1 + (live - 1) * parted)


def _usual_size(metric: str, candidates: int, speed: Speed, point: GridPoint) -> float:
    """Every feature nudges a smooth metric, while one that counts decisions soon stalls."""
    known = BUILT_IN_METRICS.get(metric)
    is_smooth = known and not known.uses_threshold and metric not in OF_CAPACITY
    if speed.penalty and known and known.lower_is_better:
        is_timid = point.get(speed.penalty, 1) < 1
        return min(0.55 * candidates, (9 if is_timid else 6.3) * candidates**0.5)
    if is_smooth and not speed.stalls_early:
        return min(0.42 * candidates, 3.6 * candidates**0.35)
    return min(0.33 * candidates, 4.7 * candidates**0.165) * (0.4 if metric in _ONE_SIDED_METRICS else 1)


_TASKS_PER_SLOT = 2
_TASKS_PER_SLOT_OF_MANY = 4
"""A search's length can't be foreseen, and with many workers one long straggler idles all the rest."""
_SLACK = 1.2
"""Dividing loses shared fits, which isn't worth it for a task that is only just too long."""
_QUICK_SHARE = 0.1
_SHORTEST_WORTH_DIVIDING = 2.0
_LONGEST_BEFORE_SAVING = 180.0
"""An interrupted task is lost, so a longer one is divided where that costs little."""


@dataclass(frozen=True)
class PlannedTask:
    """A task without its arrays."""

    classifier: str
    fold: OuterFold
    searches: tuple[Search, ...]

    @property
    def place(self) -> tuple[str, int, int]:
        return self.classifier, self.fold.repeat, self.fold.number

    def task(self, settings: Settings, arrays: tuple[TrainingSet, Floats] | None = None) -> Task:
        return make_task(arrays or self.fold.arrays(), settings, self.classifier, self.searches)

    def seconds(self, settings: Settings) -> float:
        return expected_seconds(self.fold.shape, settings, self.classifier, self.searches)


def plan_tasks(folds: Sequence[OuterFold], settings: Settings, slots: int) -> list[PlannedTask]:
    """Tasks are whole while workers are few, since searches share fits, and finer when there are many.

    They are in the order to run them. Quick classifiers come first, so that their results show early.
    """
    whole = [
        PlannedTask(name, fold, searches_of(settings, name)) for name in settings.fitted for fold in folds
    ]
    totals = dict.fromkeys(settings.fitted, 0.0)
    for planned in whole:
        totals[planned.classifier] += planned.seconds(settings)
    total, are_many = sum(totals.values()), slots > len(folds)
    tasks = slots * (_TASKS_PER_SLOT_OF_MANY if are_many else _TASKS_PER_SLOT)
    fair_share = max(_SLACK * total / tasks, _SHORTEST_WORTH_DIVIDING)
    plan = [
        part
        for planned in whole
        for part in _divided(planned, settings, fair_share if slots > 1 else float("inf"))
    ]
    if are_many:  # they finish together only if the slow classifiers' longest tasks start first
        plan.sort(key=lambda planned: -planned.seconds(settings))
        return sorted(plan, key=lambda planned: min(totals[planned.classifier], _QUICK_SHARE * total))
    # The models that select nothing have no chart of their own to show early.
    return sorted(
        plan, key=lambda planned: (planned.classifier not in settings.classifiers, totals[planned.classifier])
    )


def _divided(planned: PlannedTask, settings: Settings, fair_share: float) -> Iterator[PlannedTask]:
    classifier = settings.classifier(planned.classifier)
    grid = settings.grid_of(planned.classifier)
    by_grid = min(fair_share, _LONGEST_BEFORE_SAVING)
    # From the cut that loses the least shared work to the one that loses the most.
    cuts = (
        (lambda search: grid[search.point].get(classifier.divides_by or ""), by_grid),
        (lambda search: search.point, fair_share),
        (lambda search: search.metric, fair_share),
    )
    for value_of, longest in () if classifier is OF_REFERENCES else cuts:
        values = list(dict.fromkeys(map(value_of, planned.searches)))
        if len(values) > 1 and planned.seconds(settings) > longest:
            for half in (values[: len(values) // 2], values[len(values) // 2 :]):
                searches = tuple(search for search in planned.searches if value_of(search) in half)
                yield from _divided(
                    PlannedTask(planned.classifier, planned.fold, searches), settings, fair_share
                )
            return
    yield planned
