import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from fsmetrics.discovery.features.definitions import Aggregate, Column, Filter, name_of
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.errors import InputError
from tests.discovery import naive
from tests.discovery.logs import applied, class_log, fitted_to

BY_STUDENT = Aggregate("mean", Column("hints"), ("student",))
BY_UNIT = Aggregate("mean", Column("hints"), ("unit",))
OLD, NEW = class_log(students=8), class_log(students=3, seed=1).drop(columns="y")


def reloaded(fitted):
    return FittedFeatures.from_json(json.loads(json.dumps(fitted.to_json(), allow_nan=False)))


def test_student_groups_come_from_the_new_rows_and_others_from_training():
    nested = Aggregate("max", BY_UNIT, ("student",))
    fitted = reloaded(fitted_to(OLD, [BY_STUDENT, BY_UNIT, nested]))
    own, looked_up, most = applied(fitted, NEW[NEW.columns[::-1]]).to_numpy().T
    expected = NEW["unit"].map(OLD.groupby("unit")["hints"].mean())
    assert_allclose(own, NEW.groupby("student")["hints"].transform("mean"))
    assert_allclose(looked_up, expected)
    assert_allclose(most, expected.groupby(NEW["student"]).transform("max"))


def test_an_unseen_group_takes_the_training_median_and_counts_zero():
    fitted = reloaded(fitted_to(OLD, [BY_UNIT, Aggregate("count", None, ("unit",))]))
    median = OLD.groupby("unit")["hints"].transform("mean").median()
    assert_allclose(applied(fitted, NEW.assign(unit="new")), [[median, 0]] * len(NEW))


def test_a_past_only_look_up_sees_strictly_earlier_training_rows():
    old, new = (log.assign(time=log["time"] // 10) for log in (OLD, NEW))
    definition = Aggregate("sum", Column("hints"), ("unit",), Filter("activity", "quiz"), past_only=True)
    fitted = reloaded(fitted_to(old, [definition]))
    both = pd.concat([new.assign(hints=float("nan")), old], ignore_index=True)
    expected = naive.per_row(both, definition)[: len(new)].fillna(naive.per_row(old, definition).median())
    assert_allclose(applied(fitted, new).iloc[:, 0], expected)


def test_no_student_is_saved():
    per_unit = Aggregate("sum", Column("hints"), ("student", "unit"))
    saved = json.dumps(fitted_to(OLD, [BY_STUDENT, Aggregate("max", per_unit, ("unit",))]).to_json())
    assert "u1" in saved
    assert "pupil" not in saved


@pytest.mark.parametrize("with_table", [False, True])
def test_a_new_log_is_scored_with_or_without_its_outcome_table(with_table):
    units = pd.DataFrame({"unit": ["u1", "u2", "u3", "u4"], "term": [1, 1, 2, 2]})
    grades = OLD.merge(units).groupby(["student", "term"], as_index=False)["y"].first()
    fitted = reloaded(fitted_to(OLD.drop(columns="y"), [Column("hints")], grades, [units]))
    data = fitted.join(NEW, [units], grades.drop(columns="y") if with_table else None)
    expected = NEW.merge(units).groupby(["student", "term"], as_index=False)["hints"].mean()
    assert len(data.outcomes) == 6
    assert_allclose(fitted.values(data).iloc[:, 0], data.outcomes.merge(expected)["hints"])


def test_a_missing_outcome_column_leaves_its_past_empty_with_a_note():
    definition = Aggregate("mean", Column("y"), ("student",), past_only=True)
    fitted = fitted_to(OLD, [definition])
    assert "no column 'y'" in fitted.join(NEW).notes[-1]
    assert_allclose(applied(fitted, NEW), naive.per_row(OLD, definition).median())


@pytest.mark.parametrize(
    ("log", "message"),
    [(NEW.drop(columns="hints"), "no column 'hints'"), (NEW.assign(hints="many"), "'hints' holds text")],
)
def test_a_faulty_column_is_named(log, message):
    with pytest.raises(InputError, match=message):
        applied(fitted_to(OLD, [BY_STUDENT]), log)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "version 3.*Upgrade"),
        ({"format": "other"}, "not a file of discovered features"),
        ({"look_ups": []}, "damaged"),
        ({"features": [{}]}, "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(change, message):
    with pytest.raises(InputError, match=message):
        FittedFeatures.from_json({**fitted_to(OLD, [BY_UNIT]).to_json(), **change})


def test_names_are_short_plain_and_distinct():
    columns = ["=1+1", "1 1", "by", "%", "x" * 200, "x" * 201]
    names = [name_of(Aggregate("log-gap", Column(column), ("student", column))) for column in columns]
    assert len(set(names)) == len(columns)
    assert all(name.isidentifier() and len(name) < 50 for name in names)
    assert name_of(BY_STUDENT).startswith("mean_hints_by_student_")
