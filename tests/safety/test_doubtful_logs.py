"""Nothing from after the day reaches a feature, and nobody is lost or kept by the way a value is written."""

import pandas as pd
import pytest

from fsmetrics import InputError, discover_features
from fsmetrics.recipe.options import make_recipe
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.study_data import read_data
from tests.recipe.conftest import CASES
from tests.samples import quick_run

ROLES = {"label": "fail", "student": "student", "discover": True}


def joined(log, roster, **options):
    files = {"file": CASES / log, "outcomes": CASES / roster}
    return read_data(make_recipe({**files, **ROLES, "time": "time", **options}), Workspace().load).log.joined


def run_of(roster, **options):
    brief = {"classifiers": "logreg", "metrics": "auc", "averaging": "macro", "rounds": 1}
    return quick_run(
        CASES / "term-log.csv", outcomes=CASES / roster, time="day", as_of=30, **ROLES | brief | options
    )


def test_a_table_of_students_gives_only_the_columns_that_are_named_as_known():
    plain, lookup = run_of("term-roster.csv"), {"lookups": CASES / "term-exam-lookup.csv"}
    for run, name in (
        (run_of("term-roster-future.csv"), "last_login_day"),
        (run_of("term-roster.csv", **lookup), "exam_mark"),
    ):
        assert (
            run.scores.equals(plain.scores) and f"We excluded '{name}', because the values may" in run.methods
        )
    assert "last_login_day" in run_of("term-roster-future.csv", known=["last_login_day"]).features
    assert run_of("term-roster.csv", known=["exam_mark"], **lookup).scores["score"].item() > 0.85
    assert (
        "already gone" in plain.methods
        and "already gone" not in run_of("term-roster.csv", nobody_left=True).methods
    )


def test_an_end_of_zero_is_no_end():
    assert (
        len(joined("log-epoch-s.csv", "roster-ended-zero.csv", as_of=1710547200, until="ended").outcomes)
        == 72
    )


def test_ends_in_unix_seconds_are_moments():
    assert len(joined("ends-log.csv", "ends-unix.csv", as_of=30, start="start", until="ended").outcomes) == 65


def test_ends_on_another_scale_are_refused():
    roster = pd.read_csv(CASES / "term-roster-leavers.csv").eval("left_day = 1700000000 + 86400 * left_day")
    with pytest.raises(InputError, match="count different things"):
        discover_features(
            CASES / "term-log-leavers.csv",
            "fail",
            student="student",
            outcomes=roster,
            time="day",
            as_of=30,
            until="left_day",
        )


@pytest.mark.parametrize("as_of", ["2024-03-16T00:00+09:00", "2024-03-16", "2024-03-15T15:00Z"])
def test_days_and_weekdays_follow_the_logs_own_offset(as_of):
    data = joined("log-tokyo.csv", "roster.csv", as_of=as_of)
    local = pd.to_datetime(pd.read_csv(CASES / "log-tokyo.csv")["time"].str[:19])[data.log.index]
    assert data.attrition.later_rows == 230
    assert data.log["weekday of time"].tolist() == local.dt.day_name().tolist()


def test_ids_match_without_their_zeros_and_in_any_case(tmp_path):
    assert not len(joined("ids-train-log-padded.csv", "ids-train-roster-bare.csv", as_of=60).inactive)
    roster = pd.read_csv(CASES / "roster.csv")
    roster.assign(student=roster["student"].str.upper()).to_csv(tmp_path / "upper.csv", index=False)
    upper, plain = (
        joined("log-tokyo.csv", name, as_of="2024-03-16") for name in (tmp_path / "upper.csv", "roster.csv")
    )
    assert (upper.outcome_of_row == plain.outcome_of_row).all()
