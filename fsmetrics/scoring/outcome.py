"""What is predicted. It settles which metrics apply, what a model's numbers become, and what stands for how good."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Labels
from fsmetrics.scoring.decision_rule import decide
from fsmetrics.scoring.levels import fitted_lines, level_probabilities, log_odds_above, median_level
from fsmetrics.scoring.metrics import FORMULA_TERMS, METRICS, PAPER_METRICS, Metric
from fsmetrics.scoring.of_numbers import LEVEL_METRICS, MARK_METRICS

if TYPE_CHECKING:  # pandas is slow to import
    from fsmetrics.tables.dataset import Dataset

INTERVAL = 0.8


class _Kind(NamedTuple):
    noun: str
    metrics: Mapping[str, Metric]
    usual_metrics: tuple[str, ...]
    reported: tuple[str, ...]
    chance: float
    quality_title: str


_KINDS = {
    "binary": _Kind("a yes-or-no label", METRICS, PAPER_METRICS, ("auc", "rmse"), 0.5, "AUC"),
    "marks": _Kind(
        "a number", MARK_METRICS, tuple(MARK_METRICS), ("pearson", "rmse", "r2"), 0, "Pearson's r"
    ),
    "levels": _Kind(
        "ordered levels", LEVEL_METRICS, tuple(LEVEL_METRICS), ("qwk", "accuracy"), 0, "weighted kappa"
    ),
}


@dataclass(frozen=True)
class Outcome:
    """Every model gives one number for each row: a probability, a mark, or a place among the levels.

    Its decision rule then gives `Predictions.predicted`: a flag, an interval, or the log odds of being above
    each level.
    """

    kind: Literal["binary", "marks", "levels"] = "binary"
    levels: tuple[str, ...] = ()
    is_cut: bool = False
    """A binary label that was cut from a number."""

    @classmethod
    def of(cls, dataset: "Dataset") -> "Outcome":
        if dataset.is_binary:
            return cls(is_cut=dataset.numbers is not None)
        return cls("levels" if dataset.levels else "marks", dataset.levels)

    @property
    def is_binary(self) -> bool:
        return self.kind == "binary"

    @property
    def noun(self) -> str:
        return _KINDS[self.kind].noun

    @property
    def metrics(self) -> Mapping[str, Metric]:
        return _KINDS[self.kind].metrics

    @property
    def usual_metrics(self) -> tuple[str, ...]:
        """Those that a study selects by, unless others are named."""
        return _KINDS[self.kind].usual_metrics

    @property
    def reported(self) -> tuple[str, ...]:
        """Every run is scored by these."""
        return _KINDS[self.kind].reported

    @property
    def quality(self) -> str:
        """The metric that says how good a model is, whatever it was selected by. Higher is better."""
        return self.reported[0]

    @property
    def quality_title(self) -> str:
        """As it stands in a sentence."""
        return _KINDS[self.kind].quality_title

    @property
    def chance(self) -> float:
        """That metric's score for a model without skill."""
        return _KINDS[self.kind].chance

    @property
    def skill(self) -> str:
        """The column for the share of squared error that a model saves."""
        return "brier_skill" if self.is_binary else "skill"

    @property
    def what(self) -> str:
        """What a model gives for a row."""
        return {"binary": "probability", "marks": "prediction", "levels": "predicted level"}[self.kind]

    @property
    def rule_shape(self) -> tuple[int, ...]:
        """Of one model's decision rule."""
        return () if self.is_binary else (len(self.levels) or 2,)

    def rule_of(self, held_out: Floats, labels: Labels) -> tuple[float, ...]:
        """For a mark, its interval's ends as residuals. For levels, the lines. A binary rule is the settings'."""
        if self.levels:
            return tuple(fitted_lines(held_out[None], labels, len(self.levels))[0].tolist())
        if self.is_binary:
            return ()
        tail = (1 - INTERVAL) / 2
        return tuple(np.quantile(labels - held_out, [tail, 1 - tail], method="weibull").tolist())

    def decide(self, numbers: Floats, rule: Floats) -> Any:
        """`rule` broadcasts against the numbers, before any axis of its own."""
        if self.is_binary:
            return decide(numbers, rule)
        return log_odds_above(numbers, rule) if self.levels else numbers[..., None] + rule

    def rates(
        self, labels: Labels, numbers: Floats, predicted: Any, weights: Floats
    ) -> tuple[Floats, Floats]:
        """How much a model predicts, and how far that is from the truth. `weights` is rows by draws.

        That is the share flagged. For other outcomes it is the predictions' standard deviation over the label's, and
        the gap of levels is the share of rows by which the levels' counts are off.
        """
        weights = weights / weights.sum(axis=0)
        if self.is_binary:
            return (rates := predicted @ weights), np.abs(rates - labels @ weights)
        said = median_level(predicted) if self.levels else numbers
        own, true = (
            np.sqrt((part**2 @ weights - (part @ weights) ** 2).clip(min=0))
            for part in (said - labels.mean(), labels - labels.mean())
        )
        spread = own / true.clip(min=1e-300)
        if not self.levels:
            return spread, np.abs(1 - spread)
        gaps = [
            np.abs((1.0 * (said == level) - (labels == level)) @ weights) for level in range(len(self.levels))
        ]
        return spread, np.sum(gaps, axis=0) / 2

    def columns(self, numbers: Floats, predicted: Floats) -> dict[str, Any]:
        """Of a list of marks or levels. The rows are one model's."""
        if not self.levels:
            return {"prediction": numbers, "low": predicted[:, 0], "high": predicted[:, 1]}
        each = zip(self.levels, level_probabilities(predicted).T, strict=True)
        return {
            "prediction": self.named(median_level(predicted)),
            **{f"probability_{name}": own for name, own in each},
        }

    def named(self, labels: Labels) -> Any:
        """As tables give them."""
        if self.levels:
            return np.array(self.levels, object)[labels.astype(np.intp)]
        return labels.astype(np.int64) if self.is_binary else labels


BINARY = Outcome()


def label_sentence(outcome: Outcome, rule: str) -> str:
    return f"{'Positive' if outcome.is_binary else 'Predicted'}: {rule}."


def terms_for(outcome: Outcome) -> str:
    """What the letters in its metrics' formulas stand for."""
    return (
        FORMULA_TERMS
        if outcome.is_binary
        else f"y is a row's true {'level, counted from 0' if outcome.levels else 'value'}."
    )
