import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.logs.matching import suggest_pairs
from fsmetrics.discovery.search.discover import discover
from fsmetrics.discovery.search.roles import guess_roles
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError

LOG = pd.DataFrame({"student": [7, 7, 8, 9, 7], "task": ["a", "b", "a", "a", "z"], "x": [1, 2, 3, 4, 5]})
TASKS = pd.DataFrame({"task": ["b", "a", "c"], "module": [2, 1, 3]})
GRADES = pd.DataFrame({"Pupil": ["6", "8", "7", "7"], "module": [1, 1, 2, 1], "y": [99, 1, 2, 3], "final": 4})


def joined(log=LOG, lookups=(TASKS,), outcomes=GRADES, student="student", on=(("student", "Pupil"),), **more):
    return join_tables(log, DiscoverySettings("y", student, on=on, **more), lookups, outcomes)


def test_lookups_join_first_and_keys_match_across_names_and_types():
    data = joined()
    assert data.outcomes.index.tolist() == [1, 2, 3]
    assert data.outcome_of_row.tolist() == [2, 1, 0, -1, -1]
    assert (data.students.tolist(), data.outcome.tolist()) == ([8, 7, 7], [1, 2, 3])
    assert data.outcome_keys == ("student", "module")


def test_unmatched_rows_are_counted_on_both_sides():
    data = joined()
    left_over = [
        (found.unmatched_log_rows.tolist(), found.unmatched_table_rows.tolist()) for found in data.matches
    ]
    assert left_over == [([4], [2]), ([3, 4], [0])]
    assert "2 rows of the log, and 1 row of the outcome table" in data.notes[1]


def test_the_median_is_taken_after_the_join():
    settings = DiscoverySettings("y", "student", split="median")
    assert discover(joined(), settings).outcome_rule == "y above its median of 2"


def test_the_student_may_be_named_as_the_outcome_table_names_it():
    settings = DiscoverySettings("y", "Pupil", keys=["Pupil", "task"])
    assert guess_roles(joined(student="Pupil"), settings).keys == ("student", "task")


def test_the_outcome_tables_other_columns_stay_out_unless_named():
    assert list(joined(log=LOG.assign(y=1)).log.columns) == ["student", "task", "x", "module"]
    assert joined(values=["final"]).log["final"].fillna(0).tolist() == [4, 4, 4, 0, 0]


def test_given_keys_override_a_shared_name():
    grades = pd.DataFrame({"Pupil": [7, 8], "x": [0, 0], "y": [1, 2]})
    assert joined(lookups=(), outcomes=grades).outcome_of_row.tolist() == [0, 0, 1, -1, 0]


def test_padded_ids_stay_distinct_and_missing_ones_match_nothing():
    log = pd.DataFrame({"student": ["007", "07", "7", None]})
    grades = pd.DataFrame({"student": ["7", None, "007", None], "y": [1, 2, 3, 4]})
    assert joined(log, (), grades, on=()).outcome_of_row.tolist() == [1, -1, 0, -1]


def test_long_ids_from_a_lookup_keep_their_digits():
    people = pd.DataFrame({"task": ["a", "b"], "person": [10**17, 10**17 + 1]})
    assert joined(LOG.assign(y=0), [people], None, "person", ()).students.nunique() == 2


def test_differently_named_keys_are_suggested():
    assert set(suggest_pairs(LOG.merge(TASKS), GRADES, "y")) == {("module", "module"), ("student", "Pupil")}


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (
            {"lookups": ()},
            "repeat in the outcome table: 1 of its rows .* first '7'.*A key is missing.*module",
        ),
        ({"lookups": [pd.concat([TASKS, TASKS])]}, "repeat in lookup 1"),
        ({"lookups": (), "on": ()}, "share no column name.*joining on 'student' = 'Pupil'"),
        ({"outcomes": GRADES.assign(Pupil=list("pqrs"))}, "No row of the log matches"),
        ({"on": [("student", "Pupl")]}, "Did you mean 'Pupil'"),
        ({"on": [("student", "Pupil"), ("final", "x")]}, "final=x join no table"),
        ({"on": (), "outcomes": pd.DataFrame({"module": [1, 2], "y": [1, 2]})}, "several students"),
        ({"outcomes": GRADES.drop(columns="y")}, "outcome table named 'y'"),
        ({"log": LOG[:0]}, "no rows in the log"),
    ],
)
def test_a_faulty_join_is_refused(tables, message):
    with pytest.raises(InputError, match=message):
        joined(**tables)


def test_dates_give_durations_gaps_hours_and_weekdays():
    start = pd.to_datetime(pd.Series(["2024-03-04 09:00", "2024-03-03 23:00", "2024-03-04 08:00", None]))
    log = pd.DataFrame({"student": list("aaba"), "start": start, "end": start + pd.Timedelta("90s"), "y": 0})
    made = joined(log, (), None, on=()).log
    assert_array_equal(made["seconds from start to end"], [90, 90, 90, np.nan])
    assert_array_equal(made["seconds since the previous start"], [36000, np.nan, np.nan, np.nan])
    assert_array_equal(made["hour of start"], [9, 23, 8, np.nan])
    assert made["weekday of start"][:3].tolist() == ["Monday", "Sunday", "Monday"]
