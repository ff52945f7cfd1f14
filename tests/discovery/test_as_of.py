import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.definitions import Aggregate, Column, Relative
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.search.discover import discover, discover_in_fold
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError
from tests.discovery.logs import course

OWN = ("student", "course")
LOG = pd.DataFrame(
    {
        "student": ["a", "a", "a", "b", "b", "c", "d", "a"],
        "course": [1, 1, 1, 1, 1, 1, 1, 2],
        "day": [2, 10, 11, 4, np.nan, 20, 3, 1],
        "mark": [50, 70, 0, 90, 0, 0, 10, 30],
    }
)
ROSTER = pd.DataFrame(
    {
        "student": ["a", "b", "c", "d", "e", "a"],
        "course": [1, 1, 1, 1, 1, 2],
        "began": [0, 0, 10, 0, np.nan, 0],
        "left": [np.nan, 11, np.nan, 10, np.nan, np.nan],
        "y": [0, 1, 1, 1, 1, 0],
    }
)


def joined(log=LOG, roster=ROSTER, **levers):
    return join_tables(log, DiscoverySettings("y", "student", **{"time": "day", **levers}), outcomes=roster)


def as_dates(table, *names):
    return table.assign(
        **{name: pd.Timestamp("2024-03-01") + pd.to_timedelta(table[name], "D") for name in names}
    )


def test_later_and_untimed_rows_are_cut_leavers_go_and_the_inactive_stay():
    data = joined(as_of=10, until="left")
    assert data.log.index.tolist() == [0, 1, 3, 7]
    assert data.students.tolist() == ["a", "b", "c", "e", "a"]
    assert data.account == [
        "Predictions were made as of 10, by 'day'. Before any feature was computed, we cut 2 later log rows, "
        "as well as 1 without a time.",
        "We left out 1 outcome row that had ended by then, by 'left'.",
        "We kept 2 outcome rows without a log row, with counts of 0.",
    ]


def test_dropping_the_inactive_is_said():
    assert "left out 1 outcome row without a log row" in joined().account[0]
    assert len(joined(keep_inactive=True).outcomes) == 6


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (Aggregate("count", None, OWN), [2, 1, 0, 0, 1]),
        (Aggregate("none", None, OWN), [0, 0, 1, 1, 0]),
        (Aggregate("distinct", Column("day"), OWN), [2, 1, 0, 0, 1]),
        (Aggregate("sum", Column("mark"), OWN, zero_if_empty=True), [120, 90, 0, 0, 30]),
        (Aggregate("mean", Column("mark"), OWN), [60, 90, np.nan, np.nan, 30]),
        (Aggregate("since-last", Column("day"), OWN), [0, 6, np.nan, np.nan, 9]),
        (Aggregate("trend", Column("mark"), OWN), [2.5, *[np.nan] * 4]),
        (Relative("distance", Aggregate("count", None, OWN), ("course",)), [1.25, 0.25, -0.75, -0.75, 0]),
        (Relative("percentile", Aggregate("count", None, OWN), ("course",)), [87.5, 62.5, 25, 25, 50]),
    ],
)
@pytest.mark.parametrize("dated", [False, True])
def test_features_of_active_and_inactive_students(definition, expected, dated):
    tables = (as_dates(LOG, "day"), as_dates(ROSTER, "left")) if dated else (LOG, ROSTER)
    data = joined(*tables, as_of="2024-03-11" if dated else 10, until="left")
    assert_allclose(Computer(data, "day").per_outcome(definition), expected)


@pytest.mark.parametrize("dated", [False, True])
def test_with_a_start_each_outcome_row_has_its_own_clock(dated):
    tables = (as_dates(LOG, "day"), as_dates(ROSTER, "began", "left")) if dated else (LOG, ROSTER)
    data = joined(*tables, as_of=10.5, start="began", until="left")
    assert (data.log.index.tolist(), data.students.tolist()) == ([0, 1, 3, 5, 7], ["a", "b", "c", "a"])
    assert_allclose(
        Computer(data, "day").per_outcome(Aggregate("since-last", Column("day"), OWN)), [0.5, 6.5, 0.5, 9.5]
    )
    assert "We left out 1 outcome row without a 'began'." in data.account


def test_outcome_tables_join_side_by_side():
    data = joined(roster=[ROSTER.drop(columns="left"), ROSTER[[*OWN, "left"]][::-1]], as_of=10, until="left")
    pd.testing.assert_frame_equal(data.outcomes, ROSTER.drop(index=3), check_like=True)


@pytest.mark.parametrize(
    ("levers", "message"),
    [
        ({"as_of": "2024-03-11"}, "not a number.*scale of 'day'"),
        ({"as_of": "nan"}, "not a number"),
        ({"as_of": 10, "log": as_dates(LOG, "day")}, "not a date.*from 2024-03-02 to 2024-03-21"),
        ({"as_of": "03/04/2024", "log": as_dates(LOG, "day")}, "YYYY-MM-DD"),
        ({"as_of": 0}, "No log row is at or before 0: 'day' runs from 1 to 20"),
        ({"as_of": 10, "time": None}, "Name the time column"),
        ({"as_of": 10, "time": "dya"}, "Did you mean 'day'"),
        ({"as_of": 10, "time": "student"}, "holds text"),
        ({"as_of": 10, "until": "lfet"}, "Did you mean 'left'"),
        (
            {"as_of": 10, "until": "left", "roster": as_dates(ROSTER, "left")},
            "'left' is not on the scale of 'day'",
        ),
        ({"as_of": 10, "until": "left", "values": ["left"]}, "can't be searched"),
        ({"as_of": 10, "until": "left", "roster": ROSTER.assign(left=0)}, "had left by 10"),
        ({"until": "left"}, "used with an as-of time"),
        (
            {"as_of": 10, "until": "mark", "roster": None, "log": LOG.assign(y=1)},
            "column of an outcome table",
        ),
        (
            {"roster": [ROSTER, ROSTER[["student", "left"]].rename(columns={"left": "x"})]},
            "repeat in outcome table 2",
        ),
    ],
)
def test_a_faulty_time_is_refused(levers, message):
    with pytest.raises(InputError, match=message):
        joined(**levers)


SETTINGS = DiscoverySettings("y", "student", time="day", as_of=30, until="left", max_keys=1, max_levels=1)


def learnt(log, roster):
    data = join_tables(log, SETTINGS, outcomes=roster)
    return discover_in_fold(data, SETTINGS, np.flatnonzero(data.outcomes["course"] != "next"))


@pytest.mark.parametrize("seed", range(2))
def test_nothing_after_the_as_of_time_and_no_tested_label_changes_a_value(seed):
    (log, roster), random = course(seed=seed), np.random.default_rng(seed)
    later = log["day"] > 30
    rewritten = log.assign(
        mark=log["mark"].astype(str).mask(later, "absent"),
        task=log["task"].mask(later, "new"),
        student=log["student"].mask(later, random.permutation(log["student"])),
    )
    deleted = log[~later | (random.random(len(log)) < 0.5 * seed)]
    flipped = roster.assign(y=roster["y"].mask(roster["course"] == "next", 1 - roster["y"]))
    original = learnt(log, roster)
    for tables in [(deleted, roster), (rewritten, roster), (log, flipped)]:
        changed = learnt(*tables)
        assert changed.fitted.to_json() == original.fitted.to_json()
        pd.testing.assert_frame_equal(changed.values, original.values)


def test_saved_features_keep_their_time_and_score_a_whole_roster_of_a_new_course():
    log, roster = course()
    found = learnt(log, roster)
    fitted = FittedFeatures.from_json(json.loads(json.dumps(found.fitted.to_json())))
    new_log, new_roster = log[log["course"] == "next"], roster[roster["course"] == "next"].drop(columns="y")
    assert len(fitted.values(fitted.join(new_log, outcomes=new_roster))) == len(new_roster)
    values = fitted.values(fitted.join(new_log, outcomes=new_roster, timing=fitted.timing))
    assert_allclose(values, found.values[roster["course"][found.values.index] == "next"])


@pytest.fixture(scope="module")
def result():
    log, roster = course(students=600)
    levers = {"names": {"mark": "test mark"}, "units": {"mark": "%"}, "row_name": "submission"}
    settings = DiscoverySettings("y", "student", time="day", as_of=30, until="left", **levers)
    return discover(join_tables(log, settings, outcomes=roster), settings)


def test_winners_differ_and_find_both_planted_causes(result):
    correlations = result.table[result.features["name"]].corr().abs().to_numpy()
    assert correlations[np.triu_indices(10, 1)].max() < 0.95
    words = " ".join(result.features["description"][:5])
    assert "test mark" in words
    assert "days after due" in words
    assert json.loads(result.features["aliases"][0])
    assert not result.warnings


def test_filled_values_are_marked(result):
    fills = pd.Series({item.name: item.fill for item in result.fitted.features})
    assert result.filled.any(axis=None)
    assert (result.table[fills.index].eq(fills) | ~result.filled).all(axis=None)
    assert_allclose(result.features["filled_share"], result.filled.mean())


def test_each_worked_example_ends_in_the_features_value(result):
    for name, example in result.examples.items():
        row = result.table.merge(example[list(OWN)][:1])
        assert example.attrs["steps"][-1].endswith(f" is {row[name].item():.4g}.")


@pytest.mark.parametrize("past_only", [False, True])
def test_past_only_mode_is_never_advised_for_an_end_of_course_outcome(past_only):
    log, roster = course()
    settings = DiscoverySettings(
        "y", "student", time="day", past_only=past_only, rounds=1, calculators=["mean"]
    )
    for tables in [(log, roster), (log.merge(roster[[*OWN, "y"]]), None)]:
        warning = discover(join_tables(tables[0], settings, outcomes=tables[1]), settings).warnings[0]
        assert "give an as-of time" in warning
        assert "use past-only" not in warning
