"""What a user gets without changing a setting, and that any other saved model gives risks too."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from fsmetrics import InputError, compare_metrics, fit_model, load_model, simulate_class
from fsmetrics.results.recommendation.aims import AIMS
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.uncertainty.spread import noise_between
from fsmetrics.tables.features import feature_matrix
from tests.samples import MATH_ROLES, math_table, quick_run, small_class

EVERYONE = simulate_class(students=3300, features=8, base_rate=0.2, yes_no=0.4, seed=3).drop(
    columns="student"
)
TRAINING, FRESH = EVERYONE[:300], EVERYONE[300:]
RATE = TRAINING["label"].mean()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FSMETRICS_HOME", str(tmp_path_factory.mktemp("home")))
        return compare_metrics(TRAINING, "label", repeats=1, rivals="lasso,filter", jobs=1)


def skill(probabilities):
    return 1 - brier_score_loss(FRESH["label"], probabilities) / brier_score_loss(
        FRESH["label"], [RATE] * len(FRESH)
    )


def test_rows_are_flagged_at_their_training_sets_base_rate(run):
    rows = run.predictions.merge(run.models)
    rates = {fold: rows.query("fold != @fold")["label"].mean() for fold in range(4)}
    assert rows["threshold"].to_numpy() == pytest.approx(rows["fold"].map(rates).to_numpy())
    assert (rows["predicted"] == (rows["probability"] > rows["threshold"] + 1e-9)).all()
    assert (run.settings["imbalance"], run.settings["averaging"]) == ("none", ["macro"])


def test_the_recommended_model_gives_risks_and_its_expected_auc(run):
    listed = fit_model(TRAINING, run=run, jobs=1).predict(FRESH, capacity=5)
    assert (
        listed["probability"].mean() == pytest.approx(RATE, abs=0.03) and skill(listed["probability"]) > 0.1
    )
    low, high = run.verdict["expected_interval"]["auc"]
    assert low < roc_auc_score(FRESH["label"], listed["probability"]) < high


@pytest.mark.parametrize(
    "model", ["logreg smote", "logreg weights", "nb none", "nb smote-corrected", "svm smote", "tree smote"]
)
def test_a_model_that_distorts_is_recalibrated_and_flags_the_same_rows(model):
    classifier, imbalance = model.split()
    fitted = fit_model(TRAINING, "label", classifier=classifier, metric="auc", imbalance=imbalance, jobs=1)
    listed = fitted.predict(FRESH)
    assert listed["probability"].mean() == pytest.approx(RATE, abs=0.03) and skill(listed["probability"]) > 0
    final = fitted._saved.model
    raw = replace(final, recalibration=None).predict(feature_matrix(FRESH, final.features))
    assert (listed["predicted"] == (raw > (0.5 if imbalance in ("smote", "weights") else RATE) + 1e-9)).all()
    assert (np.diff(listed["probability"].to_numpy()[raw.argsort()]) >= 0).all()


@pytest.mark.slow
def test_every_row_of_the_leaderboard_can_be_saved(run, tmp_path):
    rows = run.leaderboard.query("kind != 'search' and classifier != 'base-rate'")
    assert {"lasso", "average", "blend", "filter", "small-2"} <= set(rows["classifier"])
    for row in rows[~rows["classifier"].str.fullmatch("small-[^2]+|splines|forest")].itertuples():
        model = fit_model(TRAINING, run=run, classifier=row.classifier, metric=row.metric, jobs=1)
        model.save(tmp_path / "model")
        before, after = (own.predict(FRESH, capacity=5) for own in (model, load_model(tmp_path / "model")))
        pd.testing.assert_frame_equal(before, after)
        assert roc_auc_score(FRESH["label"], after["probability"]) == pytest.approx(row.auc, abs=0.1), row
        assert after["probability"].mean() == pytest.approx(RATE, abs=0.03), row


def test_a_model_of_at_most_so_many_features_needs_only_their_columns(fsmetrics):
    TRAINING.to_csv("training.csv", index=False)
    fsmetrics(
        "run",
        "training.csv",
        "--label",
        "label",
        "--metrics",
        "auc",
        "--repeats",
        1,
        "--jobs",
        1,
        "--out",
        "out",
    )
    sizes, small = pd.read_csv("out/sizes.csv"), json.loads(Path("out/verdict.json").read_text())["small"]
    best = pd.read_csv("out/leaderboard.csv").set_index("classifier")["auc"]["blend"]
    assert sizes["n_features"].tolist() == list(range(1, 9)) and (sizes["auc_low"] < sizes["auc"]).all()
    assert small["n_features"] == sizes["n_features"][sizes["auc"] >= best - 0.02].min()
    fsmetrics("fit", "--run", "out", "--max-features", 2, "--jobs", 1, "--out", "model")
    names = load_model("model").features["feature"]
    assert len(names) == 2 and names.str.startswith("useful").all()
    FRESH[names].to_csv("new.csv", index=False)
    printed = fsmetrics("predict", "model", "new.csv", "--out", "list.csv").out
    mean = pd.read_csv("list.csv")["probability"].mean()
    assert f"mean probability is {mean:.3f}, against a base rate of {RATE:.3f}" in printed


def test_a_cap_on_features_binds_the_recommendation():
    run = quick_run(references=True, metrics="auc", max_features=2)
    row = run.leaderboard.merge(pd.DataFrame([run.verdict["recommended"]])[["classifier", "metric"]])
    assert row["n_features"].item() <= 2


def test_clear_evidence_moves_the_recommendation_from_the_blend():
    table = simulate_class(students=300, features=150, useful=1, signal=4, seed=1).drop(columns="student")
    run = compare_metrics(table, "label", classifiers="nb", metrics="rmse", repeats=1, jobs=1)
    board = run.leaderboard.set_index("classifier")["brier_skill"]
    chosen = run.verdict["recommended"]["classifier"]
    assert chosen != "blend" and board[[chosen]].max() > board["blend"] + 0.05


@pytest.mark.parametrize("aim", ["calibrated", "base-rate", "few-features", "recall"])
def test_an_aim_names_its_figure_first_and_nothing_that_ranks_as_well_is_clearly_better(run, aim):
    decision = decision_of(run, aim)
    board, found = decision.evidence.board, decision.recommended
    measure, row = found.aim.of_rows(board), board.rows.index(found.row)
    assert decision.reason.startswith(
        f"Its {found.aim.quantity} is {measure.values[row]:{found.aim.number_format}}"
    )
    is_better = found.aim.sign * (measure.values[row] - measure.values) > noise_between(run, measure)[row]
    assert not (is_better & (board.auc.values >= board.auc.values[row])).any()


@pytest.mark.parametrize("aim", sorted(set(AIMS) - {"fair"}))
def test_the_two_answers_never_name_different_metrics_unexplained(run, aim):
    decision = decision_of(run, aim)
    row, advice = decision.recommended.row, decision.which_metric
    title = run.titles[row.metric]
    assert "select features by" in advice.lower()
    assert row.kind != "search" or title not in advice.partition("Avoid")[2].partition(". ")[0]
    assert row.kind != "search" or title in advice or "not significantly worse" in advice


def test_too_rare_a_label_gets_a_message_and_no_model():
    table = small_class().assign(passed=lambda table: 1 * ((table["effort"] + table["noise"]).rank() > 112))
    run = quick_run(table, references=True, metrics="auc")
    assert (
        run.verdict["recommended"] is None
        and "the rarer class has 8 tested students" in run.verdict["sentence"]
    )
    with pytest.raises(InputError, match="8 tested students"):
        fit_model(table, run=run)
    assert "only 8 rows of the rarer class" in fit_model(table, "passed", jobs=1).limits[0]


def test_on_real_students_the_default_beats_the_base_rate(real_data):
    table = math_table(real_data).sample(frac=1, random_state=0)
    model = fit_model(table[:250], **MATH_ROLES, jobs=1)
    scores = model.evaluate(table[250:]).scores.set_index("judged_by")["score"]
    rate = (table["G3"] > table["G3"][:250].median()).mean()
    assert scores["auc"] > 0.62 and scores["rmse"] ** 2 < rate * (1 - rate)
