import numpy as np
import pandas as pd
import pytest

from fsmetrics.errors import InputError
from fsmetrics.tables.grouping import MOST_GROUPS, cut_into_groups


def cut(values, by="x", students=None):
    frame = pd.DataFrame({"x": values, "a:b": values})
    return cut_into_groups(frame, by, np.arange(len(frame)) if students is None else students)


def sizes(grouping):
    return {name: int((grouping.codes == code).sum()) for code, name in enumerate(grouping.names)}


def test_a_number_is_cut_into_quarters_or_where_asked():
    ages = [*range(100), *[np.nan] * 10]
    quarters = {
        "under 25": 25,
        "25 to under 50": 25,
        "50 to under 75": 25,
        "75 and over": 25,
        "(missing)": 10,
    }
    assert sizes(cut(ages)) == sizes(cut(ages, "a:b")) == quarters
    assert sizes(cut(ages[:100], "x:60.5:18")) == {
        "under 18": 18,
        "18 to under 60.5": 43,
        "60.5 and over": 39,
    }


def test_bands_keep_equal_values_together_and_ten_students_in_each():
    assert sizes(cut([0] * 80 + list(range(1, 21)))) == {"under 1": 80, "1 and over": 20}
    assert list(sizes(cut(range(30))).values()) == [10, 10, 10]


def test_dates_are_banded_and_few_numbers_are_not():
    assert sizes(cut(pd.date_range("2024-01-01", periods=20))) == {
        "under 2024-01-11": 10,
        "2024-01-11 and over": 10,
    }
    assert sizes(cut([0.0, 1.0] * 10)) == {"0": 10, "1": 10}
    assert len(cut(list(range(12)) * 10, "x:each").names) == 12


def test_small_groups_are_merged_or_else_hidden_and_never_named():
    merged, hidden = cut(["f"] * 20 + ["rare"] * 6 + ["rarer"] * 4), cut(["f"] * 20 + ["rare"] * 9)
    assert sizes(merged) == {"f": 20, "(smaller groups)": 10}
    assert sizes(hidden) == {"f": 20}
    assert "rare" not in repr(merged) + repr(hidden)


def test_a_group_is_as_small_as_its_students_not_its_rows():
    assert cut(["f"] * 50 + ["m"] * 50, students=np.r_[np.arange(50), 50 + np.arange(50) % 9]).names == ("f",)


def test_the_smallest_of_very_many_groups_are_merged():
    grouping = cut([f"school {number}" for number in range(40) for _ in range(10 + number)])
    assert len(grouping.names) == MOST_GROUPS
    assert sizes(grouping)["(smaller groups)"] == sum(range(10, 21))


@pytest.mark.parametrize(
    ("values", "by", "cause"),
    [([1], "y", "no column named 'y'"), (["a"], "x:3", "not a number"), ([1], "x:old", "not understood")],
)
def test_what_cannot_be_cut_is_refused(values, by, cause):
    with pytest.raises(InputError, match=cause):
        cut(values, by)
