"""Columns that hold ids and codes."""

import numpy as np
import pandas as pd
import pytest

from fsmetrics.errors import InputError
from fsmetrics.tables.aligning import aligned_columns
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import load_table, table_from_frame
from tests.reading.samples import EXPORTS
from tests.samples import findings_in

ROWS = 240


def warnings_about(values, name="x", **roles):
    table = pd.DataFrame(
        {name: np.resize(values, ROWS), "z": np.arange(ROWS) % 11, "y": np.arange(ROWS) % 7 < 3}
    )
    return " ".join(findings_in(table, "y", **roles))


def test_each_coded_column_gets_its_role_or_its_warning():
    table = load_table(EXPORTS / "coded-columns.csv")
    dataset = make_dataset(table, Roles("passed"))
    assert list(dataset.columns) == ["GradeID", "Course", "birth_year", "visits"]
    assert sum(feature.column == "GradeID" for feature in dataset.features) == 8
    said = " ".join(findings_in(EXPORTS / "coded-columns.csv", "passed"))
    for words in ("'Bb_UserPK': left out", "'birth_year' holds -1", "'Course' look like codes"):
        assert words in said


def test_numbered_groups_are_levels_unless_included():
    table = table_from_frame(pd.DataFrame({"school_id": [1, 2, 3, None] * 10, "y": [0, 1] * 20}))
    dataset = make_dataset(table, Roles("y"))
    assert [feature.level for feature in dataset.features] == [None, "1", "2", "3"]
    assert "'school_id' as a quantity, include it" in dataset.notes[-1]
    assert make_dataset(table, Roles("y", include=("school_id",))).features[0].kind == "number"


@pytest.mark.parametrize("name", ["id", "student_id", "userid"])
def test_a_few_students_with_many_rows_are_still_ids(name):
    assert "taken as the student column" in warnings_about(range(8), name)


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        ([*range(15, 25), 99], "holds 99"),
        ([*range(1990, 2005), 0], "holds 0"),
        ([*range(-5, 5), -999], "holds -999"),
        ([*range(101), -1], "holds -1"),
        ([171, 8014, 9119, 9254], "look like codes"),
        ([f"town {n}" for n in range(110)], "110 levels"),
    ],
)
def test_codes_are_warned_of(values, warning):
    assert warning in warnings_about(values)


@pytest.mark.parametrize(
    "values",
    [
        range(100),
        range(-1, 4),
        range(-9, 9),
        [0, *range(8, 20)],
        [30, 60, 90, 240, 600],
        [7, 25, 38, 42, 43, 51, 60, 2304],
    ],
)
def test_quantities_are_not(values):
    assert warnings_about(list(values)) == ""


def test_rare_levels_are_pooled_and_new_ones_join_them():
    table = table_from_frame(pd.DataFrame({"town": list("aaaabbbccde-"), "y": [0, 1] * 6}))
    dataset = make_dataset(table, Roles("y", pool_levels=3))
    assert dataset.columns["town"].value_counts().to_dict() == {"a": 4, "(rare levels)": 4, "b": 3}
    assert "3 rarest levels of 'town' (4 rows)" in dataset.notes[-1]
    levels = {"town": ["(rare levels)", "a", "b"]}
    aligned = aligned_columns(pd.DataFrame({"town": ["A", "c", "z"]}), dataset.features, levels).columns
    assert aligned["town"].tolist() == ["a", "(rare levels)", "(rare levels)"]
    assert warnings_about([f"town {n}" for n in range(110)], pool_levels=20) == ""


def test_a_single_column_is_named_as_the_fault():
    with pytest.raises(InputError, match="only one column, 'a:passed'"):
        make_dataset(table_from_frame(pd.DataFrame({"a:passed": ["x:1", "y:0"]})), Roles("passed"))


def test_a_failure_carries_the_note_that_explains_it():
    table = table_from_frame(pd.DataFrame({"mark": ["82*", "70", "75*", "60", "55*", "90"], "x": range(6)}))
    with pytest.raises(InputError, match="not numeric") as caught:
        make_dataset(table, Roles("mark", split="median"))
    assert "'82*'" in caught.value.__notes__[0]
