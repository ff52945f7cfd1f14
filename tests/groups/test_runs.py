import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate, true_positive_rate

from fsmetrics import InputError, add_groups
from fsmetrics.reporting.report import run_report
from fsmetrics.reporting.views.groups import group_views
from fsmetrics.results.recommendation.fairness import use_as_feature
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.run import CHOICE, KEY
from fsmetrics.results.subsets import narrowed
from fsmetrics.storage.run_file import read_run, run_bytes
from tests.samples import assert_same_results, quick_run, small_class

OPTIONS = {"metrics": ["auc", "recall", "mcc"], "averaging": ["macro"], "exclude": ["needs", "year"]}
RATES = {"recall": true_positive_rate, "false_alarm_rate": false_positive_rate}


@pytest.fixture(scope="module")
def table():
    table = small_class(160).assign(needs=["none"] * 100 + ["<b>some</b>"] * 57 + ["dyspraxia"] * 3)
    table.loc[5, "passed"] = np.nan  # so that a row's number is not its position
    return table.assign(year=np.resize([2023, 2024], 160))


@pytest.fixture(scope="module")
def plain(table):
    return quick_run(table, repeats=2, **OPTIONS)


@pytest.fixture(scope="module")
def grouped(table):
    return quick_run(table, repeats=2, groups=["needs", "effort:0"], aim="fair", **OPTIONS)


def assert_equals_fairlearn(run, table):
    rows = run.predictions.assign(needs=lambda rows: table["needs"].to_numpy()[rows["row"]])
    ours, gaps = run.groups.query("by == 'needs'").set_index([*KEY, "group"]).sort_index(), {}
    for key, own in rows[rows["needs"] != "dyspraxia"].groupby(KEY):
        frame = MetricFrame(
            metrics=RATES, y_true=own["label"], y_pred=own["predicted"], sensitive_features=own["needs"]
        )
        assert ours.loc[key, list(RATES)].to_numpy() == pytest.approx(frame.by_group.to_numpy())
        gaps[key] = frame.difference()
    expected = pd.DataFrame(gaps).T.groupby(level=[1, 2, 3]).mean().stack()
    found = run.gaps.query("by == 'needs'").set_index([*CHOICE, "measure"])["gap"]
    assert found[expected.index].to_numpy() == pytest.approx(expected.to_numpy())


def test_every_models_groups_and_gaps_equal_fairlearn(grouped, table):
    assert_equals_fairlearn(grouped, table)
    assert_equals_fairlearn(narrowed(grouped, metrics=["mcc"]), table)


def test_a_later_year_is_sliced_by_its_own_rows(table):
    options = OPTIONS | {"exclude": ["needs"], "metrics": ["auc"]}
    run = quick_run(table, groups="needs", test_on={"year": [2024]}, capacity=20, **options)
    assert_equals_fairlearn(run, table)
    assert run.groups["rows"].tolist() == [28, 49]
    assert b"Contact 20 of the 79 students" in run_report(run)


def test_groups_change_no_model_and_can_be_added_afterwards(plain, grouped, table):
    assert_same_results(plain, grouped)
    assert plain.groups.empty
    by_student = table[["student", "effort"]].sample(frac=1, random_state=0)
    added = add_groups(add_groups(plain, table, "needs"), by_student, ["effort:0"])
    for run in (added, read_run(run_bytes(grouped))):
        pd.testing.assert_frame_equal(run.groups, grouped.groups)
        pd.testing.assert_frame_equal(run.gaps, grouped.gaps)
    assert "fair" in added.verdict["aims"]
    assert "fair" not in plain.verdict["aims"]


def test_a_table_that_is_not_the_runs_is_refused(plain, table):
    without_ids = read_run(run_bytes(plain, with_ids=False))
    assert len(add_groups(without_ids, table, "needs").groups)
    with pytest.raises(InputError, match="row for row"):
        add_groups(without_ids, table[::-1], "needs")
    with pytest.raises(InputError, match="none of the run's students"):
        add_groups(plain, table.assign(student=range(160)), "needs")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": "neds"}, "Did you mean 'needs'"),
        ({"groups": "passed"}, "is the label"),
        ({"aim": "fair"}, "none"),
    ],
)
def test_wrong_groups_are_refused(table, options, cause):
    with pytest.raises(InputError, match=cause):
        quick_run(table, **options)


def test_nothing_that_can_be_shared_names_a_small_group_or_a_rows_group(grouped, plain):
    shared, before = (zipfile.ZipFile(io.BytesIO(run_bytes(run, with_ids=False))) for run in (grouped, plain))
    report = run_report(grouped)
    assert b"dyspraxia" not in report + b"".join(map(shared.read, shared.namelist()))
    assert b"<b>some" not in report
    for name in set(shared.namelist()) - {*before.namelist(), "groups.json"}:
        assert grouped.tested_rows not in np.load(io.BytesIO(shared.read(name))).shape


def test_the_fair_aim_is_led_by_the_smallest_mean_gap_among_models_with_skill(grouped):
    fair, gaps = grouped.verdict["aims"]["fair"], grouped.gaps.groupby("metric")["gap"].mean()
    assert fair["leader"] == gaps.drop(fair["ruled_out"]).idxmin()
    assert f"{gaps[fair['leader']]:.3f}" in fair["sentence"]
    view = next(view for view in group_views(grouped) if view.name == "gaps-by-metric-1")
    own = grouped.gaps.query("by == 'needs'").groupby("metric")["gap"].mean()
    assert view.table.set_index("metric")["gap"].to_dict() == pytest.approx(own.to_dict())


def test_a_run_with_one_metric_and_one_group_still_reports(table):
    run = quick_run(table.assign(needs="all"), **OPTIONS | {"metrics": ["auc"]}, groups="needs", aim="fair")
    assert b"only one group" in run_report(run)
    assert "undefined" in run.verdict["sentence"]


def test_a_view_says_when_its_models_read_the_column(grouped):
    models = grouped.models.query("metric == 'auc'")["features"].map(json.loads)
    count = sum("effort" in features for features in models)
    row = Leaderboard(grouped).rows[0]
    where = f" in {count} of 8 training sets" * (count < 8)
    assert count and f"uses this column{where}," in use_as_feature(grouped, "effort:0", row)[0]
    assert use_as_feature(grouped, "needs", row) == []
