"""Group a study's searches into tasks: whole while workers are few, since searches share fits, and finer when many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fsmetrics.arrays import Floats
from fsmetrics.engine.cv.inner import TrainingSet
from fsmetrics.engine.cv.study import OuterFold
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search, Task, make_task, searches_of
from fsmetrics.execution.cost import expected_seconds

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
    """In the order to run them. Quick classifiers come first, so that their results show early."""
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
    return sorted(plan, key=lambda planned: totals[planned.classifier])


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
    for value_of, longest in cuts:
        values = list(dict.fromkeys(map(value_of, planned.searches)))
        if len(values) > 1 and planned.seconds(settings) > longest:
            for half in (values[: len(values) // 2], values[len(values) // 2 :]):
                searches = tuple(search for search in planned.searches if value_of(search) in half)
                yield from _divided(
                    PlannedTask(planned.classifier, planned.fold, searches), settings, fair_share
                )
            return
    yield planned
