"""Each doubt about a table is mended or asked about, with no flag."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsmetrics import InputError, fit_model, load_run, read_table
from fsmetrics.recipe.options import make_recipe
from fsmetrics.recipe.plans import read_recipes
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables.checks.categories import coded_category
from fsmetrics.tables.checks.values import odd_values
from fsmetrics.workflows.study_data import findings_of_table, read_data
from tests.dashboard.test_pages import no_runner, opened, texts, with_upload  # noqa: F401
from tests.recipe.conftest import CASES
from tests.samples import quick_run

ROLES = {"label": "fail", "student": "student"}
OF_MARKS = {"label": "final", "split": "median"}
BRIEF = ["--classifiers", "logreg", "--metrics", "auc", "--repeats", 1, "--jobs", 1]
RANDOM = np.random.default_rng(0)
MARKS = RANDOM.normal(62, 14, 300).clip(0, 100).round()
RATINGS = RANDOM.integers(1, 6, 300)


def dataset_of(name, **options):
    return read_data(make_recipe({"file": CASES / name, **ROLES, **options}), Workspace().load).dataset


def auc_of(name, **options):
    run = quick_run(CASES / name, **ROLES | {"classifiers": "logreg", "metrics": "auc"} | options)
    return run.scores.query("averaging == 'macro'")["score"].item()


@pytest.mark.parametrize(
    ("doubtful", "clean", "options"),
    [
        ("sentinels.csv", "sentinels-clean.csv", {}),
        ("codes-pisa.csv", "codes-pisa-blank.csv", {}),
        ("label-code.csv", "label-code-clean.csv", OF_MARKS),
    ],
)
def test_a_code_for_unknown_gives_the_clean_files_data(doubtful, clean, options):
    mended, expected = dataset_of(doubtful, **options), dataset_of(clean, **options)
    pd.testing.assert_frame_equal(mended.columns, expected.columns, check_dtype=False)
    assert (mended.labels == expected.labels).all()


@pytest.mark.parametrize(
    ("values", "added"),
    [
        (MARKS, [999] * 4 + [998]),
        (MARKS, [-99]),
        (MARKS, [-1] * 9),
        (MARKS, [-9, -9, -8, -7, 9999]),
        (MARKS, [777, 888, 888]),
        (MARKS / 25, [99]),
        (RATINGS, [9] * 6 + [8] * 3),
        (RATINGS, [77, 88, 99]),
        (RANDOM.normal(size=300), [-999] * 3),
        (RANDOM.integers(1995, 2005, 300), [0] * 5),
        (MARKS, [6150]),
        (MARKS, [615, 1e300]),
        (MARKS, [-6150]),
    ],
)
def test_codes_and_slips_of_every_kind_are_found(values, added):
    found = odd_values(pd.Series([*values, *added], name="x"), ())
    assert sorted(float(text) for one in found for text in one.mend.value["x"]) == sorted(set(added))


@pytest.mark.parametrize(
    "make",
    [
        lambda random, n: np.r_[random.normal(62, 14, n).clip(0, 98).round(), 99, 99, 99],
        lambda random, n: np.r_[random.normal(70, 8, n).round(), 0, 0],
        lambda random, n: np.r_[random.normal(35, 8, n).round(), -5],
        lambda random, n: random.lognormal(3, 1.5, n).round(),
        lambda random, n: random.pareto(1.2, n).round(),
        lambda random, n: random.poisson(random.exponential(1.5, n)),
        lambda random, n: random.integers(-2, 3, n),
        lambda random, n: random.normal(6, 4, n).round(),
        lambda random, n: random.integers(1, 10, n),
        lambda random, n: random.choice([30, 60, 90, 120, 240], n),
        lambda random, n: random.geometric(0.02, n) * (random.random(n) < 0.3),
    ],
)
@pytest.mark.parametrize("rows", [40, 300, 3000])
def test_real_quantities_are_seldom_doubted(make, rows):
    columns = (pd.Series(make(np.random.default_rng(seed), rows), name="x") for seed in range(30))
    assert sum(bool(odd_values(column, ()) or coded_category(column)) for column in columns) <= 1


@pytest.mark.parametrize(
    ("name", "values", "is_category"),
    [
        ("x", [33, 171, 8014, 9003, 9070, 9085, 9119], True),
        ("Father's occupation", [0, 1, 2, 3, 4, 5, 90, 99], True),
        ("school", [1, 2, 3, 4], True),
        ("programme_code", [101, 102, 103], True),
        ("enjoy_course", [1, 2, 3, 4, 5], False),
        ("lines of code", [33, 171, 8014, 9003], False),
        ("school size", [133, 171, 814, 903, 2210], False),
        ("absences", [0, 1, 2, 3, 7, 30], False),
    ],
)
def test_codes_are_categories_and_counts_and_ratings_are_not(name, values, is_category):
    assert bool(coded_category(pd.Series(values * 30, name=name))) == is_category


def test_codes_make_features_and_groups_by_level():
    run = quick_run(CASES / "course-codes.csv", **ROLES, metrics="auc", groups=["course"])
    assert "course=9119" in run.features and "9119" in set(run.groups["group"])
    assert "We treated 'course' as categorical" in run.methods and auc_of("course-codes.csv") > 0.82


def test_a_typing_error_a_row_of_sums_and_repeated_students_are_mended():
    assert auc_of("typo.csv") == pytest.approx(auc_of("plain.csv"), abs=0.02)
    assert len(dataset_of("sum-row.csv", **OF_MARKS).rows) == 240
    assert len(read_table(CASES / "sum-row.csv", skip_last_rows=0)) == 241
    repeated = {"student": None, "classifiers": "tree"}
    assert auc_of("repeated-students.csv", **repeated) < 0.6
    assert auc_of("repeated-students.csv", independent_rows=True, **repeated) > 0.7


def test_a_student_column_of_any_name_is_asked_about():
    table = pd.read_csv(CASES / "repeated-students.csv").rename(columns={"student_id": "elev"})
    with pytest.raises(InputError, match="share a value of 'elev'"):
        quick_run(table, label="fail", student=None)


def test_a_mend_is_printed_stored_undone_and_applied_to_next_year(fsmetrics):
    file, roles = CASES / "sentinels.csv", ["--label", "fail", "--student", "student"]
    told = fsmetrics("run", file, *roles, *BRIEF, "--out", "out").err
    assert "What we changed" in told and "--not-missing 998 --not-missing 999" in told
    assert read_recipes(Path("out"))[0].source.reading.missing_in["quiz"] == ("998", "999")
    assert "998 and 999 in 'quiz'" in load_run("out").methods
    assert dataset_of("sentinels.csv", not_missing=[998, 999]).columns["quiz"].max() == 999
    fsmetrics("fit", "--run", "out", "--jobs", 1, "--out", "model")
    for name in ("sentinels", "sentinels-clean"):
        fsmetrics("predict", "model", CASES / f"{name}.csv", "--out", f"{name}.csv")
    assert Path("sentinels.csv").read_bytes() == Path("sentinels-clean.csv").read_bytes()


def test_a_code_that_training_never_had_is_missing_too():
    table = pd.read_csv(CASES / "plain.csv")
    model = fit_model(table, **ROLES, classifier="ridge", jobs=1)
    with pytest.warns(UserWarning, match="'quiz'"):
        coded, blank = (
            model.predict(table.assign(quiz=table["quiz"].mask(table.index < 3, v))) for v in (-99, np.nan)
        )
    assert coded["probability"].equals(blank["probability"])


def test_a_copy_of_the_label_is_a_question_with_a_flag_for_each_answer(fsmetrics):
    words = [CASES / "label-copy.csv", "--label", "fail", "--student", "student"]
    asked = fsmetrics("run", *words, *BRIEF, expect=2).err
    assert "--exclude letter" in asked and "--include letter" in asked
    assert "'letter'" in fsmetrics("fit", *words, "--out", "model", expect=2).err
    assert "What we need to know" in fsmetrics("inspect", *words).out
    assert json.loads(fsmetrics("inspect", *words, "--json").out)["questions"][0]["columns"] == ["letter"]
    for answer in ("--exclude", "--include"):
        fsmetrics("run", *words, *BRIEF, answer, "letter")


def test_letter_grades_of_a_numeric_label_are_a_question():
    table = pd.read_csv(CASES / "label-code-clean.csv").dropna(subset="final")
    table["letter"] = pd.cut(table["final"], [-1, 40, 55, 70, 85, 200], labels=list("FDCBA")).astype(str)
    with pytest.raises(InputError, match="'letter' gives the label away"):
        quick_run(table, **OF_MARKS)


def test_the_data_page_undoes_a_mend_and_takes_an_answer():
    table = pd.read_csv(CASES / "label-copy.csv").rename(columns={"fail": "label"})
    app = with_upload(
        table.assign(quiz=table["quiz"].mask(table.index < 5, 999)).to_csv(index=False).encode()
    )

    def press(label):
        next(button for button in app.button if label in button.label.replace("\\", "")).click().run()

    assert texts(app.subheader) == ["What we changed", "What we need to know"]
    assert "Choose what to run" not in [button.label for button in app.button]
    press("'letter' is known beforehand")
    assert texts(app.subheader) == ["What we changed"]
    press("Keep 999 as real")
    assert texts(app.subheader) == [] and "Choose what to run" in [button.label for button in app.button]


def test_files_as_other_programs_save_them():
    assert read_table(CASES / "edx-late.csv").attrs["kinds"]["Homework 3"] == "number"
    assert read_table(CASES / "log-script.csv")["time"][0] == pd.Timestamp("2024-02-14 21:33:11")
    assert read_table(CASES / "merged-ids.xlsx")["student"].notna().all()
    for name in ("repeated-label.dta", "no-measure.sav"):
        kinds = read_table(CASES / name).attrs["kinds"]
        assert "category" in [kinds[column] for column in kinds.keys() - {"student"}], kinds
    table = pd.read_csv(CASES / "plain.csv")
    run = quick_run(table.assign(fail=table["fail"].map({1: "Y", 0: "N"})), **ROLES, metrics="auc")
    assert run.base_rate == table["fail"].mean()


def test_on_real_data_the_coded_columns_are_found_and_nothing_is_asked(real_data):
    given = {"file": real_data / "dropout" / "data.csv", "label": "Target", "positive": "Dropout"}
    found = [one for one in findings_of_table(given, Workspace().load) if one.state != "note"]
    assert {one.state for one in found} == {"mended"} and len(found) == 9
    assert {"Application mode", "Mother's occupation", "Father's occupation"} < {
        one.columns[0] for one in found
    }


def test_a_repeat_of_one_large_value_is_no_sum(tmp_path):
    pd.DataFrame({"id": list("abcde"), "x": [0.25, -4.4, 1, 90000, 90000]}).to_csv(
        tmp_path / "t.csv", index=False
    )
    assert len(read_table(tmp_path / "t.csv")) == 5
