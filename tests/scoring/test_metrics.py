import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from fsmetrics.scoring.averaging import FoldedPredictions
from fsmetrics.scoring.decision_rule import decide
from fsmetrics.scoring.metrics import METRICS, make_metric
from fsmetrics.scoring.predictions import Predictions


def markedness(labels, predicted):
    if predicted.all() or not predicted.any():
        return 0.0
    return labels[predicted].mean() + (~labels[~predicted]).mean() - 1


def recall_at_a_tenth(labels, probabilities):
    """Each row is contacted as far as its tie lies within the capacity."""
    ahead = (probabilities > probabilities[:, None]).sum(axis=1)
    tied = (probabilities == probabilities[:, None]).sum(axis=1)
    return ((len(labels) / 10 - ahead) / tied).clip(0, 1)[labels].mean()


EXPECTED = {
    "recall_at_capacity": recall_at_a_tenth,
    "accuracy": lambda y, p: sk.accuracy_score(y, p > 0.5),
    "auc": sk.roc_auc_score,
    "f1": lambda y, p: sk.f1_score(y, p > 0.5, zero_division=0),
    "kappa": lambda y, p: sk.cohen_kappa_score(y, p > 0.5),
    "mcc": lambda y, p: sk.matthews_corrcoef(y, p > 0.5),
    "mpauc": lambda y, p: sk.balanced_accuracy_score(y, p > 0.5),
    "precision": lambda y, p: sk.precision_score(y, p > 0.5, zero_division=0),
    "recall": lambda y, p: sk.recall_score(y, p > 0.5),
    "rmse": lambda y, p: sk.root_mean_squared_error(y.astype(float), p),
    "auprc": sk.average_precision_score,
    "logloss": lambda y, p: -np.log(np.where(y, p, 1 - p).clip(1e-15, 1 - 1e-15)).mean(),
    "markedness": lambda y, p: markedness(y, p > 0.5),
    "precision_at_capacity": lambda y, p: recall_at_a_tenth(y, p) * y.sum() / (len(y) / 10),
    "balanced_accuracy": lambda y, p: sk.balanced_accuracy_score(y, p > 0.5),
    "informedness": lambda y, p: sk.balanced_accuracy_score(y, p > 0.5, adjusted=True),
    "specificity": lambda y, p: sk.recall_score(~y, p <= 0.5),
    "f2": lambda y, p: sk.fbeta_score(y, p > 0.5, beta=2, zero_division=0),
    "brier": sk.brier_score_loss,
}


def batch(labels, *probabilities):
    probabilities = np.array(probabilities, dtype=float)
    return Predictions(np.array(labels, dtype=bool), probabilities, decide(probabilities, 0.5))


@given(seed=st.integers(0, 10_000), rows=st.integers(2, 60), decimals=st.sampled_from([0, 1, 6]))
def test_every_metric_equals_scikit_learn_with_and_without_ties(seed, rows, decimals):
    random = np.random.default_rng(seed)
    labels = np.r_[True, False, random.random(rows - 2) < random.random()]
    probabilities = random.random((2, rows)).round(decimals)
    for name, metric in METRICS.items():
        expected = [EXPECTED[name](labels, row) for row in probabilities]
        assert metric.scores(batch(labels, *probabilities)) == pytest.approx(expected, abs=1e-12), name


@pytest.mark.parametrize("name", ["precision", "f1", "mcc", "markedness"])
def test_a_model_that_flags_no_one_scores_zero(name):
    assert METRICS[name].scores(batch([1, 0, 1], [0.2, 0.1, 0.5])) == [0]


def test_a_row_is_flagged_only_clearly_above_one_half():
    assert decide(np.array([0.5, 0.5 + 1e-10, 0.5 + 1e-8]), 0.5).tolist() == [False, False, True]


def test_macro_leaves_out_the_folds_that_a_metric_cannot_score():
    mixed, no_positives, no_negatives = (
        batch([1, 0], [0.9, 0.1]),
        batch([0, 0], [0.9, 0.1]),
        batch([1, 1], [0.9, 0.1]),
    )
    folded = FoldedPredictions([mixed, no_positives, no_negatives])
    macro = {
        name: folded.scores(METRICS[name], "macro", np.arange(1))[0] for name in ("auc", "recall", "accuracy")
    }
    assert macro == pytest.approx({"auc": 1, "recall": (1 + 0.5) / 2, "accuracy": (1 + 0.5 + 0.5) / 3})
    assert folded.scores(METRICS["recall"], "micro", np.arange(1)) == pytest.approx(2 / 3)


@pytest.mark.parametrize("name", METRICS)
def test_the_chance_level_is_what_guessing_scores(name):
    random, base, rate = np.random.default_rng(0), 0.2, 0.35
    labels, predicted = random.random(200_000) < base, random.random((1, 200_000)) < rate
    guessing = Predictions(labels, base + 1e-6 * random.random((1, 200_000)), predicted)
    assert METRICS[name].scores(guessing) == pytest.approx(METRICS[name].chance(base, rate), abs=0.006)


def test_an_own_metric_gets_probabilities_or_decisions():
    predictions = batch([1, 0, 1], [0.9, 0.6, 0.3])
    assert make_metric("brier", sk.brier_score_loss).scores(predictions) == pytest.approx(
        (0.01 + 0.36 + 0.49) / 3
    )
    assert make_metric("jaccard", sk.jaccard_score, uses_probabilities=False).scores(
        predictions
    ) == pytest.approx(1 / 3)
