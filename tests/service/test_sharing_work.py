"""How searches are grouped into tasks, and how tasks share the slots."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import groupby
from types import SimpleNamespace

import pytest

from fsmetrics.engine.cv.study import Study
from fsmetrics.engine.settings import of_metrics_alone
from fsmetrics.engine.tasks import searches_of
from fsmetrics.errors import InputError
from fsmetrics.execution import grouping
from fsmetrics.execution.executors import Cancelled, InProcess
from fsmetrics.execution.progress import seconds_left
from fsmetrics.recipe.settings import make_settings
from fsmetrics.service import fair_share
from fsmetrics.service.fair_share import FairExecutor, FairShare
from fsmetrics.storage.task_cache import TaskCache
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.workflows.resources import make_executor
from tests.samples import small_class
from tests.service.harness import ROLES, assert_unbroken, compute, until

SECONDS_PER_GOAL = {"nb": 0.001, "logreg": 0.003, "svm": 0.02, "rf": 0.2}


def set_costs(monkeypatch, seconds_per_goal):
    monkeypatch.setattr(
        grouping.PlannedTask,
        "seconds",
        lambda group, settings: len(group.searches) * seconds_per_goal.get(group.classifier, 0),
    )


def paper_groups(slots):
    settings = of_metrics_alone(make_settings(paper=True))
    folds = list(Study(make_dataset(table_from_frame(small_class()), ROLES), settings).folds())
    groups = grouping.plan_tasks(folds, settings, slots)
    wanted = [
        (name, fold.number, search)
        for name in settings.classifiers
        for fold in folds
        for search in searches_of(settings, name)
    ]
    assert Counter((g.classifier, g.fold.number, search) for g in groups for search in g.searches) == Counter(
        wanted
    )
    return groups, [group.seconds(settings) for group in groups]


def test_few_workers_get_whole_folds_and_the_quickest_classifier_first(monkeypatch):
    set_costs(monkeypatch, SECONDS_PER_GOAL)
    for slots in (1, 2):
        groups, _ = paper_groups(slots)
        assert [group.classifier for group in groups] == [name for name in SECONDS_PER_GOAL for _ in range(4)]


def test_reference_models_wait_for_the_searches_that_draw_the_first_charts(monkeypatch):
    set_costs(monkeypatch, SECONDS_PER_GOAL)  # in which they cost nothing
    settings = make_settings(repeats=1)
    folds = list(Study(make_dataset(table_from_frame(small_class()), ROLES), settings).folds())
    order = groupby(task.classifier for task in grouping.plan_tasks(folds, settings, 2))
    assert [name for name, _ in order] == ["nb", "logreg", "reference models"]


@pytest.mark.parametrize("slots", [8, 100])
def test_many_workers_are_kept_busy_and_quick_results_still_come_first(monkeypatch, slots):
    set_costs(monkeypatch, SECONDS_PER_GOAL)
    groups, seconds = paper_groups(slots)
    ends = [0.0] * slots
    for cost in seconds:
        ends[ends.index(min(ends))] += cost
    assert sum(seconds) / (slots * max(ends)) > 0.75
    assert [name for name, _ in groupby(group.classifier for group in groups)][:2] == ["nb", "logreg"]


class ManySlots(InProcess):
    slots = 50

    def __init__(self):
        self.tasks, self._turn = 0, threading.Lock()

    def run(self, task, report, expected_seconds):
        with self._turn:
            self.tasks += 1
            return super().run(task, report, expected_seconds)


def test_results_do_not_depend_on_jobs_grouping_or_the_cache(monkeypatch, home):
    with closing(make_executor(jobs=2)) as workers:
        assert_unbroken(compute(workers, grid="paper"), grid="paper")
    set_costs(monkeypatch, {"nb": 100, "logreg": 100})
    fine, cache = ManySlots(), TaskCache(home)
    compute(cache=cache, metrics="mcc", averaging="micro")
    assert_unbroken(compute(fine, cache, grid="paper"), grid="paper")
    assert fine.tasks > 20


def test_work_that_is_expected_to_cost_nothing_is_still_done(monkeypatch):
    set_costs(monkeypatch, {"nb": 0})
    assert_unbroken(compute(classifiers="nb"), classifiers="nb")


def test_a_wrong_number_of_jobs():
    with pytest.raises(InputError, match="number of jobs"):
        make_executor(0)


def test_time_left_follows_the_pace():
    assert seconds_left(100, 0, 0) == 100
    assert seconds_left(1000, 0.5, 1000) == pytest.approx(1000, rel=0.05)


class Stage:
    """An executor whose tasks are names, and run until the test ends them."""

    slots = 1

    def __init__(self, threads):
        self.threads, self.pool = threads, FairShare(self)
        self.started, self.waiting, self.ended, self.is_over = [], set(), set(), False

    def run(self, task, report, expected_seconds):
        self.started.append(task.name)
        until(lambda: task.name in self.ended or self.is_over)

    def offer(self, share, task, seconds, classifier="nb"):
        def report(done):
            self.waiting.add(task)
            if self.is_over:
                raise Cancelled

        future = self.threads.submit(
            share.run, SimpleNamespace(name=task, classifier=classifier), report, seconds
        )
        until(lambda: task in self.waiting or task in self.started)
        return future

    def end(self, task):
        """Returns the task that starts next."""
        count = len(self.started)
        self.ended.add(task)
        return until(lambda: self.started[count:])[0]


@pytest.fixture
def stage():
    with ThreadPoolExecutor(10) as threads:
        stage = Stage(threads)
        yield stage
        stage.is_over = True


def test_a_visitor_gains_nothing_by_queueing_more_runs(stage):
    greedy = [FairExecutor(stage.pool, "greedy") for _ in range(3)]
    stage.offer(greedy[0], "greedy 0", 60)
    stage.offer(greedy[1], "greedy 1", 60)
    stage.offer(greedy[2], "greedy 2", 60)
    stage.offer(FairExecutor(stage.pool, "modest"), "modest", 60)
    assert stage.started == ["greedy 0"]
    greedy[0].served_seconds = 60  # what its task would have taken
    assert stage.end("greedy 0") == "modest"


def test_runs_that_have_had_little_go_in_the_order_that_they_came(stage):
    stage.offer(FairExecutor(stage.pool, "a"), "first", 60)
    earlier, later = FairExecutor(stage.pool, "b", served_seconds=1), FairExecutor(stage.pool, "c")
    stage.offer(later, "later", 60)
    stage.offer(earlier, "earlier", 60)
    assert stage.end("first") == "earlier"


def test_a_run_without_charts_goes_before_an_earlier_one_that_has_them(stage, monkeypatch):
    monkeypatch.setattr(fair_share, "_PATIENCE_SECONDS", 1000)
    earlier = FairExecutor(stage.pool, "earlier")
    stage.offer(earlier, "its first", 1)
    stage.offer(earlier, "its second classifier", 1, "logreg")
    stage.offer(FairExecutor(stage.pool, "later"), "later", 1)
    assert stage.end("its first") == "later"


def test_short_tasks_pass_a_long_one_but_only_as_many_as_there_are_slots(stage):
    stage.offer(FairExecutor(stage.pool, "a"), "long", 60)
    stage.offer(FairExecutor(stage.pool, "b"), "short", 1)
    stage.offer(FairExecutor(stage.pool, "c"), "another", 1)
    assert stage.started == ["long", "short"]
    assert stage.end("short") == "another"


def test_a_quick_run_keeps_its_slot_between_tasks(stage, monkeypatch):
    monkeypatch.setattr(fair_share, "_RETURN_SECONDS", 1000)
    quick = FairExecutor(stage.pool, "quick")
    first = stage.offer(quick, "first", 1)
    stage.offer(FairExecutor(stage.pool, "slow", served_seconds=1000), "long", 60)
    stage.ended.add("first")
    first.result()
    stage.offer(quick, "second", 1)
    assert stage.started == ["first", "second"]
