import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, matthews_corrcoef
from sklearn.model_selection import PredefinedSplit, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsmetrics import InputError, fit_model, load_run, make_metric
from fsmetrics.engine.models.calibration import probability_at_risk
from fsmetrics.engine.search.protocol import unpacked_points
from fsmetrics.scoring.averaging import FoldedPredictions
from fsmetrics.scoring.decision_rule import decide
from fsmetrics.scoring.metrics import METRICS, cost_metric
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.scoring.tuning import Cuts
from tests.samples import quick_run, small_class

PLAIN = {"classifiers": ["logreg"], "imbalance": "none", "averaging": "macro"}


@given(
    seed=st.integers(0, 999), decimals=st.sampled_from([1, 6]), averaging=st.sampled_from(["macro", "micro"])
)
def test_no_threshold_beats_the_tuned_one(seed, decimals, averaging):
    random = np.random.default_rng(seed)
    labels = [np.r_[fold > 0, False, random.random(fold + 4) < 0.3] for fold in range(3)]
    folds = [random.random((2, len(own))).round(decimals) for own in labels]

    def scores(metric, threshold):
        parts = [Predictions(y, own, decide(own, threshold)) for y, own in zip(labels, folds, strict=True)]
        return FoldedPredictions(parts).scores(metric, averaging, np.arange(2))

    for metric in (METRICS["mcc"], METRICS["precision"], cost_metric(3)):
        best = Cuts(labels, folds).best(metric, averaging, np.arange(2))
        every = [metric.sign * scores(metric, at) for at in np.unique(np.r_[0, np.hstack(folds).ravel()])]
        assert metric.sign * best.scores == pytest.approx(np.max(every, axis=0))
        assert scores(metric, best.thresholds[:, None]) == pytest.approx(best.scores)


@pytest.mark.parametrize(("metric", "scoring"), [("f1", "f1"), ("balanced_accuracy", "balanced_accuracy")])
def test_the_threshold_is_scikit_learns_on_the_same_folds(metric, scoring):
    table = small_class(rows=300).drop(columns=["track", "prior"])
    run = quick_run(table, metrics=[metric], threshold="tuned", outer_folds=2, **PLAIN)
    for model in run.models.itertuples():
        inner, features = run.inner_folds.query("fold == @model.fold"), json.loads(model.features)
        logistic = LogisticRegression(**json.loads(model.hyperparameters), tol=1e-10)
        # scikit-learn interpolates each fold's scores between its rows, so it is near and not equal.
        peer = TunedThresholdClassifierCV(
            make_pipeline(StandardScaler(), logistic),
            scoring=scoring,
            thresholds=120,
            cv=PredefinedSplit(inner["inner_fold"]),
        ).fit(table.loc[inner["row"], features], table.loc[inner["row"], "passed"])
        assert model.inner_score == pytest.approx(peer.best_score_, abs=0.015)
        held_out = run.predictions.query("fold == @model.fold")
        assert (held_out["predicted"] == peer.predict(table.loc[held_out["row"], features])).mean() > 0.95


def test_a_tuned_threshold_never_sees_the_outer_rows():
    table = small_class(rows=200).assign(year=[1, 2] * 100)
    other = table.assign(passed=table["passed"].where(table["year"] == 1, 1 - table["passed"]))
    options = {"metrics": ["mcc"], "threshold": "tuned", "test_on": {"year": [2]}, **PLAIN}
    pd.testing.assert_frame_equal(*(quick_run(own, **options).models for own in (table, other)))


def test_tuning_on_noise_flatters_only_the_inner_score():
    random = np.random.default_rng(0)
    table = (
        pd.DataFrame(random.normal(size=(1200, 8))).add_prefix("x").assign(passed=random.random(1200) < 0.3)
    )
    run = quick_run(table, student=None, metrics=["mcc"], threshold="tuned", **PLAIN)
    assert run.models["inner_score"].mean() > 0.07
    assert abs(matthews_corrcoef(run.predictions["label"], run.predictions["predicted"])) < 2 / 1200**0.5


def test_tuned_recall_and_precision_are_trivial_and_auc_keeps_the_base_rate():
    run = quick_run(metrics=["recall", "precision", "auc"], threshold="tuned", **PLAIN)
    rates = run.summary.set_index("metric")["predicted_rate"]
    assert rates["recall"] == 1 and rates["precision"] < 0.2
    assert run.models.query("metric == 'auc'")["threshold"].mean() == pytest.approx(run.base_rate)
    with pytest.raises(InputError, match="formula"):
        quick_run(metrics=[make_metric("own", f1_score, uses_probabilities=False)], threshold="tuned")


def test_a_saved_model_keeps_its_tuned_threshold():
    table, options = small_class(), {"student": "student", "classifier": "nb", "threshold": "tuned"}
    flagged = [
        fit_model(table, "passed", metric=name, **options).predict(table)["predicted"].mean()
        for name in ("precision", "f2")
    ]
    assert flagged[0] < table["passed"].mean() < flagged[1]


def test_each_models_cost_threshold_is_that_of_its_own_recalibration():
    random = np.random.default_rng(0)
    margins = random.normal(size=4000)
    labels = random.random(4000) < 1 / (1 + np.exp(1 - margins))
    said = 1 / (1 + np.exp(-np.array([margins, 2 * margins + 1])))
    for own, threshold in zip(said, probability_at_risk(said, labels, 0.2), strict=True):
        peer = LogisticRegression(C=1e6).fit(margins[:, None], labels).predict_proba(margins[:, None])[:, 1]
        assert ((own > threshold) == (peer > 0.2)).mean() > 0.98


def test_one_number_gives_the_model_the_threshold_and_the_cost(fsmetrics, tmp_path):
    (table := small_class(rows=300)).to_csv("class.csv", index=False)
    flags = ["--label", "passed", "--student", "student", "--metrics", "auc", "--repeats", 1, "--jobs", 1]
    printed = fsmetrics(
        "run",
        "class.csv",
        *flags,
        "--averaging",
        "micro",
        "--imbalance",
        "smote",
        "--cost-ratio",
        4,
        "--out",
        "out",
    ).out
    run, base_rate = load_run("out"), table["passed"].mean()
    assert run.metrics == ["auc", "cost"] and (run.models["threshold"] == 0.2).all()
    rows = run.predictions.query("classifier == 'nb' and metric == 'cost'")
    assert rows["probability"].mean() == pytest.approx(base_rate, abs=0.03)
    assert (rows["predicted"] == (rows["probability"] > 0.2)).all()
    by_hand = (4 * (rows["label"] > rows["predicted"]) + (rows["label"] < rows["predicted"])).mean()
    assert run.scores.query("classifier == 'nb' and metric == judged_by == 'cost'")[
        "score"
    ].item() == pytest.approx(by_hand)
    cost = run.verdict["cost"]
    assert (cost["flag_all"], cost["flag_none"]) == pytest.approx((1 - base_rate, 4 * base_rate))
    assert cost["low"] < cost["cost"] < cost["flag_all"]
    assert "above 0.2." in printed and f"Flagging everyone costs {100 - 100 * base_rate:.0f}" in printed

    assert "the cost for 100 rows" in fsmetrics("fit", "--run", "out", "--jobs", 1, "--out", "model").out
    fsmetrics("predict", "model", "class.csv", "--out", "list.csv")
    listed = pd.read_csv("list.csv")
    assert (listed["predicted"] == (listed["probability"] > 0.2)).all()


@pytest.mark.parametrize("options", [{"metrics": ["cost"]}, {"threshold": "cost"}, {"cost_ratio": 0}])
def test_a_cost_needs_its_ratio(options):
    with pytest.raises(InputError, match=r"cost.ratio"):
        quick_run(**options)


def test_each_cause_is_the_study_that_it_stands_for(tmp_path):
    options = {
        "metrics": ["recall", "f1", "auc"],
        "classifiers": ["nb"],
        "averaging": "macro",
        "outer_folds": 2,
    }
    quick_run(explain=True, out=tmp_path / "out", **options)
    run, causes = load_run(tmp_path / "out"), pd.read_csv(tmp_path / "out" / "causes.csv")
    assert len(causes) == 2 * 3 * 3 * 3
    assert (causes.groupby(["imbalance", "selected_at", "metric"])["n_features"].nunique() == 1).all()
    for imbalance, rule in (("smote", "0.5"), ("none", "base-rate"), ("none", "tuned")):
        own = quick_run(imbalance=imbalance, threshold=rule, **options)
        rows = causes.query("imbalance == @imbalance and selected_at == flagged_at == @rule")
        assert rows["predicted_rate"].tolist() == pytest.approx(own.summary["predicted_rate"].tolist())
        assert rows["f1"].tolist() == pytest.approx(own.scores.query("judged_by == 'f1'")["score"].tolist())
    rows = causes.query("imbalance == 'none' and selected_at == 'tuned' and flagged_at == '0.5'")
    at_half = (own.predictions["probability"] > 0.5).groupby(own.predictions["metric"], sort=False).mean()
    assert rows["predicted_rate"].tolist() == pytest.approx(at_half.tolist())
    view = run.views["causes-recall"]
    assert view.facts.resampling == pytest.approx(run.summary["predicted_rate"][0])
    assert (
        view.sentence.endswith(f"to {view.facts.resampling:.0%}.") and "SMOTE matters most" in view.sentence
    )


@pytest.mark.parametrize("threshold", ["base-rate", "tuned"])
def test_a_steps_candidates_lie_where_their_scores_say(threshold):
    run = quick_run(metrics=["informedness"], averaging="micro", threshold=threshold)
    for step in run.steps(0, "nb", "micro", "informedness", 0)[:2]:
        points = unpacked_points(step.candidates)
        assert (points[:2] @ [-1, 1]).tolist() == pytest.approx(
            [step.inner_score, step.runner_up_score], abs=1e-4
        )
