import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from fsmetrics.engine.cv.splitters import ByStudent, OuterSplit
from fsmetrics.errors import InputError
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from tests.samples import MATH_ROLES, math_table, quick_run, small_class

ALL = ["nb", "logreg", "svm", "rf"]


def chosen(run):
    return [json.loads(features) for features in run.models["features"]]


def test_changing_a_folds_test_rows_changes_nothing_chosen_for_it(monkeypatch):
    rows = np.arange(120)
    fixed = [OuterSplit(rows[rows % 4 != fold], rows[fold::4]) for fold in range(4)]
    monkeypatch.setattr(ByStudent, "outer", lambda self, repeat: fixed)

    def with_fixed_folds(table):
        return quick_run(table, classifiers=ALL)

    table, changed = small_class(), small_class()
    changed.loc[::4, ["effort", "prior", "noise"]] = (
        100 * small_class(seed=1).loc[::4, ["effort", "prior", "noise"]]
    )
    changed.loc[::4, "track"] = "a new level"
    changed.loc[::4, "passed"] = 1 - table.loc[::4, "passed"]
    before, after = with_fixed_folds(table), with_fixed_folds(changed)
    for name in ("models", "paths", "inner_folds"):
        pd.testing.assert_frame_equal(
            *(getattr(r, name).query("fold == 0").reset_index(drop=True) for r in (before, after))
        )
    assert not before.models.query("fold == 1").equals(after.models.query("fold == 1"))


@pytest.mark.parametrize("classifier", ["nb", "logreg"])
def test_both_back_ends_choose_the_same_features_on_real_data_with_ties(real_data, classifier):
    table = math_table(real_data)[["sex", "age", "Medu", "failures", "schoolsup", "goout", "G1", "G2", "G3"]]
    options = MATH_ROLES | {"student": None, "classifiers": [classifier], "outer_folds": 2}
    compiled, reference = (
        quick_run(table, backend=backend, **options) for backend in ("compiled", "sklearn")
    )
    assert chosen(compiled) == chosen(reference)
    assert compiled.arrays.probabilities == pytest.approx(reference.arrays.probabilities, abs=1e-6)


@pytest.mark.parametrize("imbalance", ["smote", "smote-corrected", "weights", "none"])
@pytest.mark.slow
def test_every_classifier_runs_on_both_back_ends_under_every_imbalance_setting(imbalance):
    table = small_class(rows=200)[["student", "effort", "noise", "passed"]]
    options = {
        "classifiers": ALL,
        "metrics": ["auc"],
        "averaging": ["micro"],
        "outer_folds": 2,
        "inner_folds": 2,
    }
    compiled, reference = (
        quick_run(table, imbalance=imbalance, backend=b, **options) for b in ("compiled", "sklearn")
    )
    assert (compiled.arrays.scores[..., 0] > 0.65).all()
    assert compiled.arrays.probabilities[0, :3] == pytest.approx(
        reference.arrays.probabilities[0, :3], abs=0.01
    )
    assert compiled.arrays.scores[0, 3] == pytest.approx(reference.arrays.scores[0, 3], abs=0.06)


@pytest.mark.slow
def test_a_metrics_results_do_not_depend_on_what_else_was_asked_for(monkeypatch, tmp_path):
    together = quick_run(classifiers=ALL, metrics=["auc", "recall", "kappa", "logloss"], repeats=2)
    monkeypatch.setenv("FSMETRICS_HOME", str(tmp_path / "empty"))
    alone = quick_run(classifiers=ALL[::-1], metrics=["kappa"], averaging=["micro"])
    part = together.predictions.query("metric == 'kappa' and averaging == 'micro' and repeat == 0")
    assert alone.record.fits_computed > 0
    pd.testing.assert_frame_equal(
        *(t.sort_values(["classifier", "row"], ignore_index=True) for t in (part, alone.predictions)),
        check_exact=True,
    )


def test_scores_ranks_and_the_summary_follow_from_the_exported_predictions():
    run = quick_run(classifiers=["nb", "logreg"], repeats=2)
    key = ["repeat", "classifier", "averaging", "metric"]
    scores = run.scores.query("judged_by == 'auc'").set_index(key)["score"]
    for place, rows in run.predictions.groupby(key):
        parts = [part for _, part in rows.groupby("fold")] if place[2] == "macro" else [rows]
        assert scores[place] == pytest.approx(
            np.mean([roc_auc_score(p["label"], p["probability"]) for p in parts])
        )
    for (*_, scorer), rows in run.scores.groupby([*key[:3], "judged_by"]):
        assert (rows["rank"] == rankdata(rows["score"].round(12) * (1 if scorer == "rmse" else -1)) - 1).all()
    summary = run.summary.set_index("metric").sort_index()
    sizes = run.models.assign(size=[len(features) for features in chosen(run)])
    assert summary["mean_rank"].tolist() == pytest.approx(
        run.scores.groupby("metric")["rank"].mean().tolist()
    )
    assert summary["predicted_rate"].tolist() == pytest.approx(
        run.predictions.groupby("metric")["predicted"].mean().tolist()
    )
    assert summary["n_features"].tolist() == pytest.approx(sizes.groupby("metric")["size"].mean().tolist())


def test_requested_fits_are_what_independent_searches_would_need():
    run = quick_run()
    assert run.record.fits_requested == (4 * (len(run.features) + 1 - run.paths["step"])).sum()
    assert run.record.fits_computed < run.record.fits_requested / 2


def test_correction_shifts_the_odds_by_the_training_odds_and_keeps_the_decisions():
    rows = quick_run(
        classifiers=["logreg"], imbalance="smote-corrected", metrics=["auc"], averaging=["macro"]
    ).predictions
    for fold, part in rows.groupby("fold"):
        shift = logit(part["probability"]) - logit(part["uncorrected_probability"])
        assert shift.to_numpy() == pytest.approx(
            logit(rows.query(f"fold != {fold}")["label"].mean()), abs=1e-6
        )
    assert (rows["predicted"] == (rows["uncorrected_probability"] > 0.5)).all()


def test_a_column_that_only_identifies_the_student_scores_near_chance():
    random, student = np.random.default_rng(0), np.arange(150).repeat(6)
    table = pd.DataFrame(
        {
            "student": student,
            "tag": random.normal(size=150)[student],
            "passed": random.integers(0, 2, 150)[student],
        }
    )
    options = {"classifiers": ["rf"], "metrics": ["auc"], "averaging": ["micro"]}
    run = quick_run(table, **options)
    assert run.scores["score"].item() == pytest.approx(0.5, abs=0.12)
    assert quick_run(table, student=None, independent_rows=True, **options).scores["score"].item() > 0.9
    assert (run.predictions.groupby("student")["fold"].nunique() == 1).all()
    assert (run.inner_folds.groupby(["fold", run.inner_folds["row"] // 6])["inner_fold"].nunique() == 1).all()


def with_positives(count):
    return small_class().assign(passed=(np.arange(120) < count).astype(int))


@pytest.mark.parametrize(
    ("positives", "note"), [(9, "SMOTE used fewer than 5 neighbours"), (3, "SMOTE was skipped")]
)
@pytest.mark.slow
def test_smote_adapts_to_a_tiny_minority_and_says_so(positives, note):
    run = quick_run(with_positives(positives), classifiers=ALL, metrics=["auc", "f1"])
    assert any(note in text for text in run.notes)
    assert np.isfinite(run.arrays.probabilities).all()


def test_a_training_set_without_the_minority_is_refused_with_counts():
    with pytest.raises(InputError, match=r"only one class \(0 positive and \d+ negative"):
        quick_run(with_positives(2))


def test_a_test_fold_without_positives_is_left_out_of_macro_auc():
    run = quick_run(with_positives(3), metrics=["auc"], averaging=["macro"])
    folds = [part for _, part in run.predictions.groupby("fold") if part["label"].any()]
    assert len(folds) == 3
    assert run.scores["score"].item() == pytest.approx(
        np.mean([roc_auc_score(f["label"], f["probability"]) for f in folds])
    )
    assert "Left out of the fold-averaged AUC: 1 outer test fold with only one class." in run.notes


def test_macro_is_refused_when_no_fold_holds_both_classes():
    table = small_class(rows=40)
    with pytest.raises(InputError, match="Use pooled scores"):
        quick_run(table, outer_folds=40, metrics=["auc"])


def test_constants_and_later_copies_never_beat_a_useful_feature():
    table = small_class()
    table.insert(1, "constant", 7.0)
    table.insert(2, "rare", np.arange(120) == 0)
    run = quick_run(
        table.assign(copy=table["effort"]), classifiers=["nb", "logreg", "svm"], metrics=["auc", "rmse"]
    )
    assert "constant" not in run.features
    assert {features[0] for features in chosen(run)} <= {"effort", "prior"}
    assert np.isfinite(run.arrays.probabilities).all()


def test_a_category_seen_only_in_a_test_fold_is_predicted():
    table = small_class()
    table.loc[5, "track"] = "once"
    assert np.isfinite(quick_run(table, force=["track"]).arrays.probabilities).all()


def test_sixty_rows_finish_with_cal_undefined_and_the_reason():
    run = quick_run(small_class(rows=60))
    assert run.summary["cal"].isna().all()
    assert any("60 rows don't fill one window" in note for note in run.notes)
    assert quick_run(small_class(rows=60), window=20).summary["cal"].notna().all()


def test_forced_features_start_every_subset_and_levels_can_come_as_one_block():
    table = small_class().assign(
        passed=lambda t: ((t["track"] == "arts") ^ (np.arange(120) % 11 == 0)).astype(int)
    )
    run = quick_run(table, metrics=["auc"], force=["noise"], blocks=True)
    assert all(
        features[:4] == ["noise", "track=arts", "track=science", "track=trade"] for features in chosen(run)
    )
    assert run.paths[["step", "feature"]].head(2).to_numpy().tolist() == [[0, "noise"], [1, "track"]]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(student=np.arange(120) % 3), {}, "3 students for 4 outer folds"),
        (lambda t: t.assign(passed=1), {}, "only one class"),
        (lambda t: t.iloc[:0], {}, "no (data )?rows"),
        (lambda t: t[["student", "passed"]].assign(same=1), {}, "no usable feature"),
        (lambda t: t, {"label": "pased"}, "Did you mean 'passed'"),
        (lambda t: t, {"force": ["efort"]}, "Did you mean 'effort'"),
        (lambda t: t, {"metrics": ["acuracy"]}, "Did you mean 'accuracy'"),
        (lambda t: t, {"classifiers": []}, "No classifier is chosen"),
        (lambda t: t, {"outer_folds": 1}, "from 2 to"),
        (lambda t: t, {"repeat": 2}, "Did you mean 'repeats'"),
    ],
)
def test_an_impossible_study_is_refused_with_its_cause(change, options, message):
    with pytest.raises(InputError, match=message):
        quick_run(change(small_class()), **options)


@pytest.mark.slow
def test_with_more_features_than_rows_the_all_features_model_still_equals_scikit_learns():
    table = simulate(SimulatedClass(students=40, features=90))
    options = {
        "label": "label",
        "classifiers": ["logreg"],
        "metrics": ["auc"],
        "averaging": ["micro"],
        "force": list(table)[2:],
    }
    compiled, reference = (
        quick_run(table, backend=backend, **options) for backend in ("compiled", "sklearn")
    )
    assert compiled.arrays.probabilities == pytest.approx(reference.arrays.probabilities, abs=1e-6)
