import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from fsmetrics import InputError
from fsmetrics.reporting.command import repeat_command
from fsmetrics.reporting.methods import methods_text
from fsmetrics.reporting.report import run_report
from fsmetrics.storage.run_file import read_run, run_bytes
from fsmetrics.tables.options import Roles
from fsmetrics.workflows.study import prepare_study
from tests.cli.conftest import fsmetrics  # noqa: F401
from tests.samples import quick_run, small_class, spec_of, study_data

AUC = {"metrics": ["auc"], "averaging": ["micro"], "window": 20}
NEXT_YEAR = {"test_on": {"year": [2024]}, **AUC}


def two_years(**more):
    return small_class(**more).assign(year=np.where(np.arange(120) < 81, 2023, 2024))


def test_only_the_tested_rows_are_predicted_and_scored():
    run = read_run(run_bytes(quick_run(two_years(rows_per_student=2), **NEXT_YEAR)))
    predictions = run.predictions
    assert predictions["row"].tolist() == list(range(81, 120))
    assert predictions["student"].iloc[0] == "pupil-0040"
    assert run.inner_folds["row"].tolist() == list(range(80))
    assert "Dropped from training: 1 row of 1 student" in " ".join(run.notes)
    assert run.base_rate == predictions["label"].mean()
    auc = roc_auc_score(predictions["label"], predictions["probability"])
    assert run.scores["score"].item() == pytest.approx(auc)
    assert "year" not in run.features
    assert "trained on 80 rows and tested on the 39 rows where 'year' was 2024" in methods_text(run)
    assert b"Ranks" in run_report(run)


@pytest.mark.parametrize("roles", [{}, {"label": "prior", "split": "median"}])
def test_changing_the_tested_labels_changes_no_prediction(roles):
    table = two_years().dropna()
    changed, tested = table.copy(), table["year"] == 2024
    changed.loc[tested, "passed"] = 1 - table["passed"]
    changed.loc[tested & ("split" in roles), "prior"] += 1
    roles |= {"exclude": ["passed"]} if roles else {}
    before, after = (quick_run(frame, **NEXT_YEAR, **roles).predictions for frame in (table, changed))
    assert (before["label"] != after["label"]).any()
    assert before["probability"].tolist() == after["probability"].tolist()


@settings(max_examples=15)
@given(seed=st.integers(0, 1000), schools=st.integers(2, 9), each=st.booleans())
def test_no_student_is_on_both_sides(seed, schools, each):
    random = np.random.default_rng(seed)
    school = (np.arange(240) // 2 % schools + (random.random(240) < 0.1)) % schools  # some change school
    table = small_class(240, seed, rows_per_student=2).assign(school=school)
    recipe = spec_of(**{"leave_out": "school"} if each else {"test_on": {"school": [0]}}, repeats=2)
    study = prepare_study(recipe, study_data(table)).study
    students = table["student"].to_numpy()
    for fold in study.folds():
        assert set(school[fold.test]) == {fold.number}
        assert fold.number not in school[fold.train]
        assert not set(students[fold.train]) & set(students[fold.test])
        assert pd.Series(fold.inner_folds).groupby(students[fold.train]).nunique().max() == 1


def test_the_spread_between_schools_is_that_of_their_own_aucs():
    table = small_class().assign(school=list("dbca") * 30)
    table.loc[table["school"] == "c", "passed"] = 0
    run = quick_run(table, leave_out="school", repeats=2, **AUC)
    predictions = run.predictions.assign(school=lambda rows: table["school"].to_numpy()[rows["row"]])
    aucs = {
        school: np.mean([roc_auc_score(p["label"], p["probability"]) for _, p in rows.groupby("repeat")])
        for school, rows in predictions[predictions["school"] != "c"].groupby("school")
    }
    view = run.views["left-out"]
    assert view.table.set_index("left_out")["auc"].dropna().to_dict() == pytest.approx(aucs)
    assert f"from {min(aucs.values()):.3f} for '{min(aucs, key=aucs.get)}' to" in view.sentence
    assert view.sentence.endswith("It is undefined for 'c', whose labels are all alike.")


@pytest.mark.parametrize(("schools", "are_whole"), [(6, True), (4, False)])
def test_inner_folds_keep_schools_whole_while_there_are_enough(schools, are_whole):
    table = small_class().assign(school=np.arange(120) % schools)
    inner = quick_run(table, leave_out="school", **AUC).inner_folds
    folds_of_a_school = inner.groupby(["fold", inner["row"] % schools])["inner_fold"].nunique()
    assert (folds_of_a_school == 1).all() == are_whole
    assert inner["fold"].nunique() == schools


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_on": {"year": [2025]}}, "never has the value '2025'.*'2023', '2024'"),
        ({"test_on": {"yaer": [2024]}}, "Did you mean 'year'"),
        ({"test_on": {"year": [2023, 2024]}}, "no rows to train on"),
        ({"test_on": {"copy": [1]}}, "to train on.*only one class"),
        ({"test_on": {"few": ["yes"]}}, "to test on have only one class"),
        ({"test_on": {"passed": [1]}}, "is the label"),
        ({"test_on": {"year": []}}, "No value of 'year'"),
        ({"test_on": {"year": 2024}, "leave_out": "track"}, "Only one column"),
        ({"leave_out": "noise"}, "takes 2 to 100"),
        ({"leave_out": "track", "force": ["track"]}, "can't be a feature"),
    ],
)
def test_a_split_that_cannot_work_is_refused_before_any_fit(options, message):
    table = two_years().assign(copy=lambda t: t["passed"])
    table["few"] = np.where((table["passed"] == 1) & (table.index > 100), "yes", "no")
    with pytest.raises(InputError, match=message):
        roles = Roles("passed", "student", include=("copy", "few"))
        prepare_study(spec_of(roles, **options), study_data(table, roles))


def test_the_command_takes_values_as_typed_and_repeats_itself(fsmetrics, tmp_path):  # noqa: F811
    terms = np.array(["Fall, 2023", "Spring", None, "Fall, 2024"])[np.arange(120) % 4]
    small_class().assign(term=terms).to_csv("class.csv", index=False)
    flags = shlex.split("--label passed --classifiers nb --metrics auc --repeats 1 --jobs 1 --out first")
    said = fsmetrics("run", "class.csv", *flags, "--test-on", "term=fall, 2024").out
    assert "30 rows without a value in 'term'" in said
    run = read_run(tmp_path / "first")
    assert run.arrays.rows.tolist() == list(range(3, 120, 4))
    fsmetrics(*shlex.split(repeat_command(run))[1:], "--jobs", 1)
    pd.testing.assert_frame_equal(read_run(tmp_path / "results").predictions, run.predictions)
