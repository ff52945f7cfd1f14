"""Group a study's searches into tasks: whole while workers are few, since searches share fits, and finer when many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fsmetrics.arrays import Floats
from fsmetrics.engine.cost import expected_seconds
from fsmetrics.engine.inner import TrainingSet
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.study import OuterFold, goals_of, make_task
from fsmetrics.engine.tasks import Goal, Task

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
class Group:
    classifier: str
    fold: OuterFold
    goals: tuple[Goal, ...]

    @property
    def place(self) -> tuple[str, int, int]:
        return self.classifier, self.fold.repeat, self.fold.number

    def task(self, settings: Settings, arrays: tuple[TrainingSet, Floats] | None = None) -> Task:
        return make_task(arrays or self.fold.arrays(), settings, self.classifier, self.goals)

    def seconds(self, settings: Settings) -> float:
        return expected_seconds(self.fold.shape, settings, self.classifier, self.goals)


def group_searches(folds: Sequence[OuterFold], settings: Settings, slots: int) -> list[Group]:
    """In the order to run them. Quick classifiers come first, so that their results show early."""
    whole = [Group(name, fold, goals_of(settings, name)) for name in settings.classifiers for fold in folds]
    totals = dict.fromkeys(settings.classifiers, 0.0)
    for group in whole:
        totals[group.classifier] += group.seconds(settings)
    total, are_many = sum(totals.values()), slots > len(folds)
    tasks = slots * (_TASKS_PER_SLOT_OF_MANY if are_many else _TASKS_PER_SLOT)
    fair_share = max(_SLACK * total / tasks, _SHORTEST_WORTH_DIVIDING)
    groups = [
        part
        for group in whole
        for part in _divided(group, settings, fair_share if slots > 1 else float("inf"))
    ]
    if are_many:  # they finish together only if the slow classifiers' longest tasks start first
        groups.sort(key=lambda group: -group.seconds(settings))
        return sorted(groups, key=lambda group: min(totals[group.classifier], _QUICK_SHARE * total))
    return sorted(groups, key=lambda group: totals[group.classifier])


def _divided(group: Group, settings: Settings, fair_share: float) -> Iterator[Group]:
    classifier = settings.classifier(group.classifier)
    grid = classifier.grid(settings.grid)
    by_grid = min(fair_share, _LONGEST_BEFORE_SAVING)
    # From the cut that loses the least shared work to the one that loses the most.
    cuts = (
        (lambda goal: grid[goal.point].get(classifier.divides_by or ""), by_grid),
        (lambda goal: goal.point, fair_share),
        (lambda goal: goal.metric, fair_share),
    )
    for value_of, longest in cuts:
        values = list(dict.fromkeys(map(value_of, group.goals)))
        if len(values) > 1 and group.seconds(settings) > longest:
            for half in (values[: len(values) // 2], values[len(values) // 2 :]):
                goals = tuple(goal for goal in group.goals if value_of(goal) in half)
                yield from _divided(Group(group.classifier, group.fold, goals), settings, fair_share)
            return
    yield group
