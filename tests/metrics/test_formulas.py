from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from fsmetrics import InputError, fit_model, load_model, load_run, make_metric
from fsmetrics.scoring.formulas import parsed
from fsmetrics.scoring.metrics import METRICS, defined_metric
from fsmetrics.scoring.predictions import Confusion, Predictions
from fsmetrics.scoring.resampled import Resampled
from fsmetrics.scoring.roc_space import MetricMap, binormal_curve
from tests.samples import quick_run, small_class

COUNTS = Confusion(*np.array([[6.0], [2.0], [3.0], [9.0]]))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("TP - FP - FN", 1),
        ("tp / fp / fn", 1),
        ("-FP^2 + 2^FP^FN", 252),
        ("FP ** -1 * 1e1 + .5", 5.5),
        ("√(TN) × (TP − FP)", 12),
        ("min(TP, FP, FN) + max(TN, 10) + abs(FP - TN)", 19),
        ("TP / (FP - 2)", 0),
    ],
)
def test_a_formula_is_arithmetic(formula, value):
    assert parsed(formula)(COUNTS) == [value]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("TP / (TP + FX)", "character 12, 'TP / (TP + ▶FX)': 'FX' is not known"),
        ("2TP", "'2▶TP': an operator is missing"),
        ("TP / (TP + FP", "'TP / ▶(TP + FP': this bracket is never closed"),
        ("TP)", "'TP▶)': this bracket closes nothing"),
        ("TP + * FP", "'TP + ▶* FP': a count"),
        ("TP +", "'TP +▶'"),
        ("0,5 * TP", "Write a decimal as 0.5"),
        ("min(TP)", "takes two values"),
        ("sqrt TP", "needs brackets"),
        ("__import__('os')", "'__import__' is not known"),
        ("TP.real", "'TP▶.real'"),
        ("(" * 40 + "TP" + ")" * 40, "nested"),
        ("TP+" * 200, "Shorten"),
        ("1 + 2", "every model alike"),
        (" ", "empty"),
        ("sqrt(TP - FP)", "no value for TP = 3, FP = 40"),
        ("9^9^9^TP", "no value"),
    ],
)
def test_a_bad_formula_is_refused_at_its_place(formula, message):
    with pytest.raises(InputError) as refusal:
        defined_metric("mine", formula)
    assert message in str(refusal.value)


@pytest.mark.parametrize("name", ["f1", "cost", "cal", "nb", "fair", "2x", "a,b"])
def test_a_name_that_results_would_mistake_is_refused(name):
    with pytest.raises(InputError, match=f"'{name}'"):
        quick_run(define={name: "TP"})


def test_a_typed_metric_selects_and_is_stored_as_the_built_in_one(fsmetrics):
    small_class().to_csv("class.csv", index=False)
    flags = [
        "--label",
        "passed",
        "--student",
        "student",
        "--classifiers",
        "logreg",
        "--repeats",
        1,
        "--jobs",
        1,
    ]
    flags += ["--define", "Mine=5*TP/(5*TP+4*FN+FP)", "--metrics", "f2,Mine", "--aim", "Mine"]
    fsmetrics("run", "class.csv", *flags, "--out", "out")
    run = load_run("out")
    built_in, typed = (
        rows.drop(columns="metric").reset_index(drop=True) for _, rows in run.paths.groupby("metric")
    )
    pd.testing.assert_frame_equal(built_in, typed)
    assert run.decision.expected["mine"] == run.decision.expected["f2"]
    assert np.isfinite(run.decision.expected["mine"]).all()
    assert "mine was 5*TP/(5*TP+4*FN+FP)" in run.methods

    fsmetrics(
        "fit", "--run", "out", "--classifier", "logreg", "--metric", "mine", "--jobs", 1, "--out", "model"
    )
    model = load_model(Path("model"))
    flagged, labels = model.predict("class.csv")["predicted"], small_class()["passed"]
    scores = model.evaluate("class.csv").scores.set_index("judged_by")
    assert scores.loc["mine", "score"] == pytest.approx(sk.fbeta_score(labels, flagged, beta=2))
    assert scores.loc["mine", "expected_low"] < scores.loc["mine", "expected"]


def test_another_formula_of_the_same_name_is_not_taken_from_the_cache():
    rates = [
        quick_run(define={"mine": formula}, metrics=["mine"]).paths["inner_score"].max()
        for formula in ("TP", "-TP")
    ]
    assert rates[0] > 0 >= rates[1]


def test_a_formula_that_counts_rows_keeps_its_scale_in_a_resample():
    labels, flags = np.array([True, True, False, False]), np.array([[True, True, True, False]])
    metric = defined_metric("net", "TP - 0.5 * FP")
    assert metric.scores(Predictions(labels, flags * 1.0, flags)) == [1.5]
    assert Resampled(labels, flags * 1.0, flags, np.full((4, 1), 3.0)).scores(metric) == [[1.5]]


@pytest.mark.parametrize("name", ["accuracy", "f1", "mcc", "mpauc", "specificity"])
def test_a_typed_metric_skips_the_folds_that_its_built_in_twin_does(name):
    assert defined_metric("mine", METRICS[name].formula).needs == METRICS[name].needs


def test_a_programs_own_brier_keeps_its_name():
    own = make_metric("brier", sk.brier_score_loss, lower_is_better=True)
    scores = (quick_run(metrics=[metric]).scores["score"].tolist() for metric in (own, "brier"))
    assert next(scores) == pytest.approx(next(scores))


def test_a_model_of_a_formula_needs_no_run():
    model = fit_model(
        small_class(), "passed", student="student", classifier="nb", metric="g", define={"g": "sqrt(TP*TN)"}
    )
    assert "g" in model.expected["judged_by"].tolist()


@pytest.mark.parametrize("base_rate", [0.05, 0.3])
def test_a_map_trades_false_alarms_for_finds_as_theory_says(base_rate):
    best = {
        name: MetricMap(METRICS[name], base_rate).best_on(*binormal_curve(0.8))
        for name in ("accuracy", "f1", "mpauc")
    }
    assert best["accuracy"].exchange == pytest.approx(1, rel=1e-3)
    assert best["mpauc"].exchange == pytest.approx((1 - base_rate) / base_rate, rel=1e-3)
    # F1's best threshold is half its best score (Lipton and others, 2014).
    assert 1 / (1 + best["f1"].exchange) == pytest.approx(best["f1"].score / 2, rel=1e-3)
    assert np.trapezoid(*binormal_curve(0.8)[::-1]) == pytest.approx(0.8, abs=1e-3)
    follows = [MetricMap(METRICS[name], base_rate).follows_base_rate for name in ("precision", "recall")]
    assert follows == [True, False]
