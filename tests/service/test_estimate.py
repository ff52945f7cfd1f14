"""What the estimate must get right on any machine. Its accuracy is in `benchmarks/estimates.py`."""

import time
from dataclasses import replace

import pytest

from fsmetrics.engine.cv.study import whole_fold
from fsmetrics.engine.settings import of_metrics_alone
from fsmetrics.engine.tasks import warm_up_task
from fsmetrics.execution import machine, searching
from fsmetrics.execution.executors import InProcess
from fsmetrics.execution.grouping import plan_tasks
from fsmetrics.execution.machine import slowness
from fsmetrics.execution.workers import POLL_SECONDS
from fsmetrics.recipe.settings import make_settings
from fsmetrics.storage.task_cache import TaskCache
from fsmetrics.tables.options import Roles
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from fsmetrics.workflows.fit import prepare_fit
from fsmetrics.workflows.study import prepare_study
from tests.samples import spec_of, study_data
from tests.service.harness import compute


def simulated(**design):
    return study_data(simulate(SimulatedClass(**design)), Roles("label", "student"))


def estimate(data, settings, slots):
    return prepare_study(replace(spec_of(), settings=settings), data).estimate(slots)


def test_at_50_000_rows_the_svm_alone_is_hopeless_and_is_named():
    data = simulated(students=50_000, features=43)
    with_svm = estimate(data, make_settings(classifiers="nb,svm"), slots=2)
    assert with_svm.is_hopeless
    assert make_settings().classifier("svm").title in with_svm.warning
    assert not estimate(data, make_settings(), slots=2).is_hopeless


def test_the_estimate_before_a_run_is_what_its_progress_counts_down_from():
    settings = make_settings(classifiers="logreg,rf")
    prepared = prepare_study(replace(spec_of(), settings=settings), simulated(yes_no=0.6))
    groups = plan_tasks(list(prepared.study.folds()), settings, slots=1)
    assert slowness() * sum(group.seconds(settings) for group in groups) == pytest.approx(
        prepared.estimate(1).cpu_seconds, rel=0.03
    )


def test_a_forest_is_expected_to_be_quicker_on_yes_no_features():
    seconds = [
        estimate(simulated(yes_no=share), make_settings(classifiers="rf"), 1).seconds for share in (0, 1)
    ]
    assert seconds[1] < seconds[0]


def test_the_long_paths_of_a_strong_penalty_on_a_wide_table_are_expected():
    data = simulated(students=530, features=1200)

    def cost_of_the_grid(metric):
        paper, quick = (
            make_settings(classifiers="logreg", metrics=metric, grid=grid) for grid in ("paper", "quick")
        )
        return estimate(data, paper, 1).seconds / estimate(data, quick, 1).seconds

    assert cost_of_the_grid("rmse") > 3 * cost_of_the_grid("mcc")


def test_a_models_estimate_covers_its_own_fold_and_those_of_its_expected_scores():
    def fit(grid):
        settings = make_settings(classifiers="rf", metrics="auc", averaging="macro", grid=grid, repeats=1)
        return prepare_fit(replace(spec_of(), settings=settings), simulated())

    quick, paper = fit("quick"), fit("paper")
    folds = [whole_fold(quick.data.dataset, quick.settings), *quick.study.folds()]
    planned = sum(task.seconds(quick.settings) for task in plan_tasks(folds, quick.settings, slots=1))
    with_learning_curve = 1.5 * slowness() * planned
    assert quick.estimate(1).cpu_seconds == pytest.approx(with_learning_curve, rel=0.03)
    assert quick.estimate(9).seconds == quick.estimate(7).seconds < quick.estimate(4).seconds
    assert paper.estimate(8).seconds < paper.estimate(5).seconds


class Slower(InProcess):
    def run(self, task, report, expected_seconds):
        return replace(super().run(task, report, expected_seconds), seconds=40 * expected_seconds)


def test_another_releases_pace_is_not_used(home, monkeypatch):
    settings = make_settings(classifiers="nb")
    with monkeypatch.context() as earlier:
        earlier.setattr(machine, "engine_version", lambda: "earlier")
        machine.learn(settings, [("nb", 1.0, 40.0)])
        assert machine.search_slowness(settings)["nb"] == pytest.approx((40 * slowness()) ** 0.5)
    assert machine.search_slowness(settings)["nb"] == slowness()


def test_the_estimate_learns_this_machines_pace_and_survives_losing_it(home):
    data, settings = simulated(), make_settings(classifiers="nb")
    at_first = estimate(data, settings, 1).cpu_seconds
    for seed in range(5):
        compute(Slower(), TaskCache(home), classifiers="nb", seed=seed)
    assert estimate(data, settings, 1).cpu_seconds == pytest.approx(40 * at_first / slowness(), rel=0.2)
    for damaged in (b"", b"[1]", b'{"a": "b"}', (home / "pace.json").read_bytes().replace(b": ", b": 999")):
        (home / "pace.json").write_bytes(damaged)
        assert estimate(data, settings, 1).cpu_seconds == at_first


def test_compiling_counts_until_it_is_done_and_the_output_if_it_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    data, settings, expected = simulated(), make_settings(classifiers="svm,rf"), []
    for name in ("svm", "rf", "nb"):
        expected.append(estimate(data, settings, 2))
        machine.note_compiled(warm_up_task(name, is_tall=False))
    cold, half, warm = (one.seconds for one in expected)
    assert cold > half > warm == estimate(data, settings, 2).seconds < expected[2].with_output().seconds


class NearlyDoneAtOnce(InProcess):
    def run(self, task, report, expected_seconds):
        report(0.9)
        time.sleep(2 * POLL_SECONDS)
        return super().run(task, lambda share: None, expected_seconds)


def test_quick_first_steps_do_not_shorten_the_time_left(monkeypatch):
    monkeypatch.setattr(searching, "search_slowness", lambda settings: {"nb": 1e5})
    settings, seen = of_metrics_alone(make_settings(classifiers="nb")), []
    fold = next(prepare_study(replace(spec_of(), settings=settings), simulated()).study.folds())
    searching.Execution(settings, [fold], NearlyDoneAtOnce(), None).run(seen.append)
    waiting = [progress.seconds_left for progress in seen if progress.seconds_left]
    assert len(waiting) > 1 and min(waiting) > 0.8 * waiting[0]
