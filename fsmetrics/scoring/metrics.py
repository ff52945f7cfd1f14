"""The registry of metrics. One entry here makes a metric appear everywhere."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product
from typing import Any, Literal, TypeAlias

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.errors import InputError, joined
from fsmetrics.scoring import of_probabilities
from fsmetrics.scoring.decision_rule import USUAL_SHARE
from fsmetrics.scoring.formulas import OfCounts, parsed
from fsmetrics.scoring.predictions import Confusion, Predictions
from fsmetrics.special import entr

AT_CAPACITY, PRECISION_AT_CAPACITY, COST = "recall_at_capacity", "precision_at_capacity", "cost"
OF_CAPACITY = (AT_CAPACITY, PRECISION_AT_CAPACITY)


Needs: TypeAlias = Literal["rows", "positives", "both classes", "variation"]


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
    needs: Needs = "rows"
    lower_is_better: bool = False
    bounds: tuple[float, float] = (-np.inf, np.inf)
    uses_threshold: bool = True
    """False if it reads the probabilities alone."""
    from_tallies: bool = False
    """`compute` goes over the rows only through the batch's tallies, so it can score many resamples at once."""
    of_counts: OfCounts | None = None
    """For a formula of the four counts. Only such a metric has a map, and a threshold that can be tuned."""

    @property
    def sign(self) -> int:
        """Multiplying by this makes higher better."""
        return -1 if self.lower_is_better else 1

    def is_defined_for(self, positives: int, negatives: int) -> bool:
        if self.needs == "both classes":
            return positives * negatives > 0
        return (positives if self.needs == "positives" else positives + negatives) > 0

    def suits(self, batch: Predictions) -> Any:
        """Whether its labels leave the metric defined; for resamples, in each."""
        if self.needs == "variation":
            return batch.label_variance() > 0
        return (
            batch.rows > 0 if self.needs == "rows" else self.is_defined_for(batch.positives, batch.negatives)
        )

    def scores(self, batch: Predictions) -> Floats:
        """One score per model; NaN where the labels leave the metric undefined."""
        if self.suits(batch):
            return self.compute(batch)
        return np.full(len(batch.probabilities), np.nan)


def make_metric(
    name: str,
    score: Callable[[Flags, Floats], float],
    *,
    lower_is_better: bool = False,
    uses_probabilities: bool = True,
) -> Metric:
    """A metric of your own, to select or evaluate by.

    Args:
        name: What tables call it. It can't be that of one of the paper's nine.
        score: A function of the labels, as 0 and 1, and of one model's outputs. For marks and levels, both are numbers.
        lower_is_better: True for a loss.
        uses_probabilities: False to get the flags, as 0 and 1, in place of the probabilities.
    """

    def compute(batch: Predictions) -> Floats:
        is_binary = batch.labels.dtype == bool
        outputs = batch.probabilities if uses_probabilities or not is_binary else batch.predicted.astype(int)
        return np.array([score(1 * batch.labels, row) for row in outputs], dtype=np.float64)

    return Metric(name, name, compute, lower_is_better=lower_is_better, uses_threshold=not uses_probabilities)


def formula_metric(
    name: str,
    title: str,
    formula: str,
    explanation: str,
    colour: str = Metric.colour,
    needs: Needs = "rows",
    **more: Any,
) -> Metric:
    """Its scores, its chance level and its map all follow from the formula."""
    value = parsed(formula)
    is_rate = np.allclose(value(_ANY_COUNTS), value(Confusion(*(7 * cell for cell in _ANY_COUNTS))))

    def compute(batch: Predictions) -> Floats:
        if is_rate:
            return value(batch.confusion)
        # A formula that grows with the rows must be of as many in every resample.
        return value(Confusion(*(cell * (len(batch.labels) / batch.rows) for cell in batch.confusion)))

    def chance(base_rate: float, predicted_rate: float) -> float:
        return round(float(value(Confusion.at(predicted_rate, predicted_rate, base_rate))), 14) + 0.0

    known = chance if is_rate else None
    return Metric(
        name,
        title,
        compute,
        explanation,
        formula,
        colour,
        known,
        needs,
        from_tallies=True,
        of_counts=value,
        **more,
    )


@lru_cache(256)
def defined_metric(name: str, formula: str) -> Metric:
    """One that a user typed."""
    metric = formula_metric(
        name, name, formula, "Your own formula; higher is better.", needs=_needs(parsed(formula))
    )
    if len(undefined := np.flatnonzero(~np.isfinite(parsed(formula)(_ANY_COUNTS)))):
        counts = (f"{cell.upper()} = {own[undefined[0]]:g}" for cell, own in _ANY_COUNTS._asdict().items())
        raise InputError(
            f"The formula '{formula}' has no value for {joined(counts)}. "
            "Take no root of what can be below 0, and keep its powers small."
        )
    return metric


def _needs(value: OfCounts) -> Needs:
    """Without a class, a formula may score every model alike, or jump as it divides by 0. Such a fold is left out."""

    def fails_at(base_rate: float, nearly: float) -> bool:
        rates = np.array([0.2, 0.7])
        without, near = (value(Confusion.at(rates, rates, own, 100)) for own in (base_rate, nearly))
        return bool(np.isclose(*without)) or not np.allclose(without, near, atol=1e-3)

    return "both classes" if fails_at(1, 1 - 1e-12) else "positives" if fails_at(0, 1e-12) else "rows"


@lru_cache(256)
def cost_metric(ratio: float) -> Metric:
    return formula_metric(
        COST,
        "Cost",
        f"({ratio:.12g}·FN + FP) / {_ROWS}",
        f"The cost for each row, where a false alarm costs 1 and a miss {ratio:g}. Lower is better.",
        "#B3261E",
        lower_is_better=True,
        bounds=(0, max(1, ratio)),
    )


_ANY_COUNTS = Confusion(*np.array([cells for cells in product((3.0, 0.0, 40.0), repeat=4) if any(cells)]).T)
_ROWS = "(TP + FP + FN + TN)"
_BALANCED = "(TP / (TP + FN) + TN / (TN + FP)) / 2"
_tallied = partial(Metric, bounds=(0, 1), from_tallies=True, uses_threshold=False)
_share = partial(formula_metric, bounds=(0, 1))
_correlation = partial(formula_metric, needs="both classes", bounds=(-1, 1))
_ALL = (
    _share(
        "accuracy",
        "Accuracy",
        f"(TP + TN) / {_ROWS}",
        "The share of rows that the model gets right.",
        "#9FB868",
    ),
    _tallied(
        "auc",
        "AUC",
        of_probabilities.auc,
        "The chance that a positive row gets a higher probability than a negative one.",
        "P(p of a positive row > p of a negative row), ties counting half",
        "#E69F00",
        lambda base, rate: 0.5,
        "both classes",
    ),
    _share(
        "f1",
        "F1",
        "2·TP / (2·TP + FP + FN)",
        "The harmonic mean of precision and recall; it ignores true negatives.",
        "#CC79A7",
        "positives",
    ),
    _correlation(
        "kappa",
        "Kappa",
        "2·(TP·TN − FP·FN) / ((TP + FP)·(FP + TN) + (TP + FN)·(FN + TN))",
        "How far accuracy has come from its chance level toward 1.",
        "#9981F9",
    ),
    _correlation(
        "mcc",
        "MCC",
        "(TP·TN − FP·FN) / √((TP + FP)·(TP + FN)·(TN + FP)·(TN + FN))",
        "Matthews' correlation between the predicted and the true labels.",
        "#009E73",
    ),
    _share(
        "mpauc",
        "Balanced accuracy",
        _BALANCED,
        "The mean of the two classes' recall. The paper calls it MPAUC.",
        "#56B4E9",
        "both classes",
    ),
    _share(
        "precision",
        "Precision",
        "TP / (TP + FP)",
        "Of the rows that the model flags, the share that are positive.",
        "#0072B2",
        "positives",
    ),
    _share(
        "recall",
        "Recall",
        "TP / (TP + FN)",
        "Of the positive rows, the share that the model flags.",
        "#D55E00",
        "positives",
    ),
    _tallied(
        "rmse",
        "RMSE",
        of_probabilities.rmse,
        "Root mean squared error: the typical gap between a probability and its label. Lower is better.",
        "√mean((p − y)²)",
        "#9D0F8B",
        lambda base, rate: float(np.sqrt(base * (1 - base))),
        lower_is_better=True,
    ),
    _tallied(
        "auprc",
        "AUPRC",
        of_probabilities.auprc,
        "Average precision: precision averaged over the thresholds that find each positive row.",
        "Σ precision × gain in recall",
        "#5447BB",
        lambda base, rate: base,
        "both classes",
        from_tallies=False,
    ),
    _tallied(
        "logloss",
        "Log loss",
        of_probabilities.logloss,
        "The mean surprise at the true label; it punishes confident mistakes. Lower is better.",
        "−mean(y·ln p + (1 − y)·ln(1 − p))",
        "#843F19",
        lambda base, rate: float(entr(base) + entr(1 - base)),
        lower_is_better=True,
        bounds=(0, np.inf),
    ),
    _correlation(
        "markedness",
        "Markedness",
        "(TP·TN − FP·FN) / ((TP + FP)·(TN + FN))",
        "How much likelier a flagged row is to be positive than one that isn't flagged.",
        "#6A4B61",
    ),
    _tallied(
        AT_CAPACITY,
        "Recall at capacity",
        partial(of_probabilities.recall_at_capacity, share=USUAL_SHARE),
        "Of the positive rows, the share reached by contacting as many as staff can, highest probability first.",
        "positives among the highest probabilities / (TP + FN), ties at the cut counting in proportion",
        "#2F6B3C",
        lambda base, rate: USUAL_SHARE,
        "positives",
    ),
    _tallied(
        PRECISION_AT_CAPACITY,
        "Precision at capacity",
        partial(of_probabilities.precision_at_capacity, share=USUAL_SHARE),
        "Of as many rows as staff can contact, highest probability first, the share that are positive.",
        "positives among the highest probabilities / the number contacted",
        "#1F7A8C",
        lambda base, rate: base,
        "positives",
    ),
    _share(
        "balanced_accuracy",
        "Balanced accuracy",
        _BALANCED,
        "The mean of the two classes' recall. The paper calls it MPAUC.",
        "#3E8FBF",
        "both classes",
    ),
    _correlation(
        "informedness",
        "Informedness",
        "TP / (TP + FN) − FP / (FP + TN)",
        "Youden's J: how much likelier a positive row is to be flagged than a negative one.",
        "#7A8F00",
    ),
    _share(
        "specificity",
        "Specificity",
        "TN / (TN + FP)",
        "Of the negative rows, the share that the model leaves alone.",
        "#A67C52",
        "both classes",
    ),
    _share(
        "f2",
        "F2",
        "5·TP / (5·TP + 4·FN + FP)",
        "Like F1, but a miss counts four times as much as a false alarm.",
        "#E0567A",
        "positives",
    ),
    _tallied(
        "brier",
        "Brier score",
        of_probabilities.brier,
        "The mean squared gap between a probability and its label. Lower is better.",
        "mean((p − y)²)",
        "#C44FB5",
        lambda base, rate: base * (1 - base),
        lower_is_better=True,
    ),
)

COUNTS_EXPLAINED = (
    "TP and FP count the flagged rows that are positive and negative, FN and TN the unflagged ones. "
    "A division by 0 gives 0."
)
FORMULA_TERMS = f"{COUNTS_EXPLAINED} p is a row's probability, and y its label, 0 or 1."
BUILT_IN_METRICS = {metric.name: metric for metric in _ALL}
METRICS = dict(BUILT_IN_METRICS)
"""A user's program may add to these, or replace one."""
PAPER_METRICS = ("accuracy", "auc", "f1", "kappa", "mcc", "mpauc", "precision", "recall", "rmse")


def at_capacity(metric: Metric, share: float) -> Metric:
    """Recall or precision at capacity for this share of the rows. Any other metric stays as it is."""
    if metric.name not in OF_CAPACITY or metric is not BUILT_IN_METRICS[metric.name]:
        return metric
    chance = (lambda base, rate: share) if metric.name == AT_CAPACITY else metric.chance
    return replace(metric, compute=partial(metric.compute, share=share), chance=chance)  # type: ignore[call-arg]


def without_synonyms(metrics: Mapping[str, Metric], kept: Collection[str] = ()) -> dict[str, Metric]:
    """Balanced accuracy has two names. A list shows the first, unless the other is one of those `kept`."""
    by_title = {metric.title: name for name, metric in reversed(list(metrics.items()))}
    by_title |= {metrics[name].title: name for name in kept if name in metrics}
    return {name: metric for name, metric in metrics.items() if by_title[metric.title] == name}
