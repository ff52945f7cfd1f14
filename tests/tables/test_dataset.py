import numpy as np
import pandas as pd
import pytest

from fsmetrics import read_table
from fsmetrics.errors import InputError
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.features import feature_matrix, learn_features
from fsmetrics.tables.labels import binary_label
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.tables.roles import guess_roles
from tests.samples import MATH_ROLES, findings_in, math_table, small_class


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([0, 1, 1], {}, [0, 1, 1]),
        (["Yes", "No", "No"], {}, [1, 0, 0]),
        (["TRUE", "FALSE", "TRUE"], {}, [1, 0, 1]),
        (["a", "b", "c"], {"positive": ["A", "c"]}, [1, 0, 1]),
        ([1.0, 2.0, 3.0], {"positive": ["2"]}, [0, 1, 0]),
        ([1, 2, 3], {"split": "median"}, [0, 0, 1]),
        ([1, 2, 3], {"split": "1"}, [0, 1, 1]),
    ],
)
def test_labels(values, options, expected):
    assert binary_label(pd.Series(values, name="y"), **options)[0].tolist() == expected


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["gaming", "ok"], {}, "'gaming', 'ok'. Name the positive value"),
        (["a", "b", "c"], {}, "not binary: its values are 'a', 'b', 'c'"),
        (range(21), {}, "'19', '20'.*split it at the median"),
        (["a", "b"], {"positive": ["z"]}, "never has the value 'z'"),
        (["a", "b"], {"split": "median"}, "not numeric"),
        ([1, 2, 3], {"split": "middle"}, "Give 'median' or a number"),
        ([1, 5, 5], {"split": "median"}, "0 of 3 rows are positive"),
        ([1, 2], {"split": 1, "positive": [1]}, "Give one of them"),
    ],
)
def test_an_unclear_label_is_asked_about(values, options, message):
    with pytest.raises(InputError, match=message):
        binary_label(pd.Series(values, name="y"), **options)


def test_rows_without_a_label_or_student_go_before_the_median_is_taken():
    frame = pd.DataFrame({"who": ["a", "b", None, "c", "d"], "grade": [1, 2, 99, 3, None], "x": range(5)})
    dataset = make_dataset(table_from_frame(frame), Roles("grade", "who", split="median"))
    assert (dataset.rows.tolist(), dataset.labels.tolist()) == ([0, 1, 3], [False, False, True])
    assert "Left out 1 row without a student in 'who'." in dataset.notes
    assert "Left out 1 row without a label in 'grade'." in dataset.notes


def test_features_keep_column_order_and_missing_is_a_level():
    frame = pd.DataFrame({"sex": ["m", "f", "m"], "age": [1, None, 3], "job": ["b", None, "a"], "same": "x"})
    features = learn_features(frame)
    assert [feature.name for feature in features] == ["sex=m", "age", "job=(missing)", "job=a", "job=b"]
    new = pd.DataFrame({"job": ["unseen", None], "age": [None, 5], "sex": ["f", "m"]})
    np.testing.assert_array_equal(feature_matrix(new, features), [[0, np.nan, 0, 0, 0], [1, 5, 1, 0, 0]])


@pytest.mark.parametrize(
    ("file", "rows", "base_rate"), [("student-mat.csv", 395, 0.410), ("student-por.csv", 649, 0.425)]
)
def test_the_papers_data_give_its_features_and_base_rates(real_data, file, rows, base_rate):
    table = table_from_frame(read_table(real_data / "student-performance" / file))
    dataset = make_dataset(table, Roles(**MATH_ROLES))
    assert (len(dataset.labels), len(learn_features(dataset.columns)), round(dataset.base_rate, 3)) == (
        rows,
        43,
        base_rate,
    )
    assert findings_in(real_data / "student-performance" / file, **MATH_ROLES) == []


def test_roles_are_guessed(real_data):
    assert guess_roles(table_from_frame(math_table(real_data))) == Roles("G3")
    assert guess_roles(table_from_frame(read_table("example:egsingle"))) == Roles("retained", "childid")
    assert guess_roles(table_from_frame(small_class())) == Roles("passed", "student")


def test_ids_and_free_text_are_left_out_unless_kept():
    frame = small_class().assign(RecordID=np.arange(120) * 7, line=range(120), paid=np.arange(120) % 5)
    table = table_from_frame(frame.assign(remark=[f"wrote essay {n} on time" for n in range(120)]))
    dataset = make_dataset(table, Roles("passed", "student"))
    assert list(dataset.columns) == ["effort", "prior", "absences", "track", "noise", "paid"]
    assert all(
        any(f"'{name}'" in note for note in map(str, dataset.findings))
        for name in ("RecordID", "line", "remark")
    )
    assert "line" in make_dataset(table, Roles("passed", "student", include=("line",))).columns


@pytest.mark.parametrize(
    ("change", "student", "warning"),
    [
        (lambda t: t.assign(copy=t["passed"]), "student", "'copy' gives the label away"),
        (
            lambda t: t.assign(word=np.where(t["passed"], t["track"], "left")),
            "student",
            "'word' gives the label away",
        ),
        (lambda t: t.assign(mark=3 * t["passed"] + t["noise"]), "student", "'mark' nearly gives"),
        (lambda t: t.assign(term=(t["passed"] == 1) | (t["noise"] > 0.6)), "student", "'term' partly gives"),
        (lambda t: t.assign(same=3), "student", "'same': constant"),
        (
            lambda t: t.assign(sparse=t["noise"].where(t["noise"] > 0.5)),
            "student",
            "'sparse': missing in over",
        ),
        (lambda t: t.assign(passed=np.arange(240) < 6), "student", "Too few positives for 4 folds: 6 rows"),
        (lambda t: t, None, "taken as the student column"),
    ],
)
def test_each_warning_names_its_column(change, student, warning):
    warnings = findings_in(change(small_class(rows=240, rows_per_student=2)), "passed", student=student)
    assert [warning in text for text in warnings if "looks like an id" not in text] == [True]
