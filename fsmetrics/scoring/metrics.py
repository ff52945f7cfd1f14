"""The registry of metrics. One entry here makes a metric appear everywhere."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.scoring import formulas
from fsmetrics.scoring.decision_rule import USUAL_SHARE
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.special import entr

AT_CAPACITY = "recall_at_capacity"


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    compute: Callable[[Predictions], Floats]
    explanation: str = "A metric of your own."
    formula: str = ""
    """Plain text, in the terms of FORMULA_TERMS."""
    colour: str = "#8A8A8A"
    """Told apart from the others under colour blindness, and visible on light and dark pages."""
    chance: Callable[[float, float], float] | None = None
    """The score without any skill, from the base rate and the predicted rate."""
    needs: Literal["rows", "positives", "both classes"] = "rows"
    lower_is_better: bool = False
    bounds: tuple[float, float] = (-np.inf, np.inf)
    uses_threshold: bool = True
    """False if it reads the probabilities alone."""
    from_tallies: bool = False
    """`compute` goes over the rows only through the batch's tallies, so it can score many resamples at once."""

    @property
    def sign(self) -> int:
        """Multiplying by this makes higher better."""
        return -1 if self.lower_is_better else 1

    def is_defined_for(self, positives: int, negatives: int) -> bool:
        if self.needs == "both classes":
            return positives * negatives > 0
        return (positives if self.needs == "positives" else positives + negatives) > 0

    def scores(self, batch: Predictions) -> Floats:
        """One score per model; NaN where the labels leave the metric undefined."""
        if self.is_defined_for(batch.positives, batch.negatives):
            return self.compute(batch)
        return np.full(len(batch.probabilities), np.nan)


def make_metric(
    name: str,
    score: Callable[[Flags, Floats], float],
    *,
    lower_is_better: bool = False,
    uses_probabilities: bool = True,
) -> Metric:
    """A metric of your own, to select or judge by.

    Args:
        name: What tables call it. It can't be a built-in metric's.
        score: A function of the labels, as 0 and 1, and of one model's outputs.
        lower_is_better: True for a loss.
        uses_probabilities: False to get the flags, as 0 and 1, in place of the probabilities.
    """

    def compute(batch: Predictions) -> Floats:
        outputs = batch.probabilities if uses_probabilities else batch.predicted.astype(int)
        return np.array([score(batch.labels.astype(int), row) for row in outputs], dtype=np.float64)

    return Metric(name, name, compute, lower_is_better=lower_is_better, uses_threshold=not uses_probabilities)


_tallied = partial(Metric, bounds=(0, 1), from_tallies=True)
_ALL = (
    _tallied(
        "accuracy",
        "Accuracy",
        formulas.accuracy,
        "The share of rows that the model gets right.",
        "(TP + TN) / N",
        "#9FB868",
        lambda base, rate: base * rate + (1 - base) * (1 - rate),
    ),
    _tallied(
        "auc",
        "AUC",
        formulas.auc,
        "The chance that a positive row gets a higher probability than a negative one.",
        "P(p of a positive row > p of a negative row), ties counting half",
        "#E69F00",
        lambda base, rate: 0.5,
        "both classes",
        uses_threshold=False,
    ),
    _tallied(
        "f1",
        "F1",
        formulas.f1,
        "The harmonic mean of precision and recall; it ignores true negatives.",
        "2·TP / (2·TP + FP + FN)",
        "#CC79A7",
        lambda base, rate: 2 * base * rate / (base + rate),
        "positives",
    ),
    _tallied(
        "kappa",
        "Kappa",
        formulas.kappa,
        "How far accuracy has come from its chance level toward 1.",
        "(accuracy − chance) / (1 − chance)",
        "#9981F9",
        lambda base, rate: 0.0,
        "both classes",
        bounds=(-1, 1),
    ),
    _tallied(
        "mcc",
        "MCC",
        formulas.mcc,
        "Matthews' correlation between the predicted and the true labels.",
        "(TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))",
        "#009E73",
        lambda base, rate: 0.0,
        "both classes",
        bounds=(-1, 1),
    ),
    _tallied(
        "mpauc",
        "MPAUC",
        formulas.mpauc,
        "Minimum proper AUC, or balanced accuracy: the mean of the two classes' hit rates.",
        "(TP / (TP + FN) + TN / (TN + FP)) / 2",
        "#56B4E9",
        lambda base, rate: 0.5,
        "both classes",
    ),
    _tallied(
        "precision",
        "Precision",
        formulas.precision,
        "Of the rows that the model flags, the share that are positive.",
        "TP / (TP + FP)",
        "#0072B2",
        lambda base, rate: base if rate > 0 else 0.0,
        "positives",
    ),
    _tallied(
        "recall",
        "Recall",
        formulas.recall,
        "Of the positive rows, the share that the model flags.",
        "TP / (TP + FN)",
        "#D55E00",
        lambda base, rate: rate,
        "positives",
    ),
    _tallied(
        "rmse",
        "RMSE",
        formulas.rmse,
        "Root mean squared error: the typical gap between a probability and its label. Lower is better.",
        "√mean((p − y)²)",
        "#9D0F8B",
        lambda base, rate: float(np.sqrt(base * (1 - base))),
        lower_is_better=True,
        uses_threshold=False,
    ),
    Metric(
        "auprc",
        "AUPRC",
        formulas.auprc,
        "Average precision: precision averaged over the thresholds that find each positive row.",
        "Σ precision × gain in recall",
        "#5447BB",
        lambda base, rate: base,
        "both classes",
        uses_threshold=False,
        bounds=(0, 1),
    ),
    _tallied(
        "logloss",
        "Log loss",
        formulas.logloss,
        "The mean surprise at the true label; it punishes confident mistakes. Lower is better.",
        "−mean(y·ln p + (1 − y)·ln(1 − p))",
        "#843F19",
        lambda base, rate: float(entr(base) + entr(1 - base)),
        lower_is_better=True,
        uses_threshold=False,
        bounds=(0, np.inf),
    ),
    _tallied(
        "markedness",
        "Markedness",
        formulas.markedness,
        "How much likelier a flagged row is to be positive than one that isn't flagged.",
        "TP / (TP + FP) − FN / (FN + TN)",
        "#6A4B61",
        lambda base, rate: 0.0,
        "both classes",
        bounds=(-1, 1),
    ),
    _tallied(
        AT_CAPACITY,
        "Recall at capacity",
        partial(formulas.recall_at_capacity, share=USUAL_SHARE),
        "Of the positive rows, the share reached by contacting as many as staff can, highest probability first.",
        "positives among the highest probabilities / (TP + FN), ties at the cut counting in proportion",
        "#2F6B3C",
        lambda base, rate: USUAL_SHARE,
        "positives",
        uses_threshold=False,
    ),
)

FORMULA_TERMS = (
    "TP and FP count the flagged rows that are positive and negative, FN and TN the unflagged ones, and N all. "
    "p is a row's probability, and y its label, 0 or 1."
)
BUILT_IN_METRICS = {metric.name: metric for metric in _ALL}
METRICS = dict(BUILT_IN_METRICS)
"""A user's program may add to these, or replace one."""
PAPER_METRICS = ("accuracy", "auc", "f1", "kappa", "mcc", "mpauc", "precision", "recall", "rmse")


def at_capacity(metric: Metric, share: float) -> Metric:
    """Recall at capacity for this share of the rows. Any other metric stays as it is."""
    if metric is not BUILT_IN_METRICS[AT_CAPACITY]:
        return metric
    compute = partial(formulas.recall_at_capacity, share=share)
    return replace(metric, compute=compute, chance=lambda base, rate: share)
