"""What the estimate must get right on any machine. Its accuracy is in `benchmarks/estimates.py`."""

from dataclasses import replace

import pytest

from fsmetrics.engine.options import make_settings
from fsmetrics.engine.study import whole_fold
from fsmetrics.execution.grouping import plan_tasks
from fsmetrics.tables.roles import Roles
from fsmetrics.tables.simulation import SimulatedClass, simulate
from fsmetrics.workflows.fit import prepare_fit
from fsmetrics.workflows.study import prepare_study
from tests.samples import spec_of, study_data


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
    assert sum(group.seconds(settings) for group in groups) == pytest.approx(
        prepared.estimate(1).cpu_seconds, rel=0.03
    )


def test_a_forest_is_expected_to_be_quicker_on_yes_no_features():
    seconds = [
        estimate(simulated(yes_no=share), make_settings(classifiers="rf"), 1).seconds for share in (0, 1)
    ]
    assert seconds[1] < seconds[0]


def test_the_long_paths_of_a_strong_penalty_on_a_wide_table_are_expected():
    data = simulated(students=530, features=2304)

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
    assert quick.estimate(1).cpu_seconds == pytest.approx(planned, rel=0.03)
    assert quick.estimate(8).seconds == quick.estimate(5).seconds < quick.estimate(4).seconds
    assert paper.estimate(8).seconds < paper.estimate(5).seconds
