"""A model that a user takes away."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.deployment.equation import Refits, equation_table
from fsmetrics.deployment.expected import GroupReport
from fsmetrics.deployment.fitted import Effect, FinalModel
from fsmetrics.deployment.label_rule import LabelRule
from fsmetrics.deployment.summaries import ColumnSummary
from fsmetrics.discovery.features.definitions import aggregates_in
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.errors import counted
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.learning_curve import LearningCurve
from fsmetrics.results.recommendation.rule import FEWEST_OF_A_CLASS
from fsmetrics.results.record import Titles
from fsmetrics.results.validation import Validation
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.scoring.outcome import INTERVAL, Outcome, label_sentence
from fsmetrics.scoring.score import Score
from fsmetrics.tables.participants import Participants

NEEDS_REFIT = (
    "This model was saved by an earlier release. It gives the same probabilities, and can rank and be checked. "
    "Refit it to get reasons, the check for drift, expected scores, effects and results by group, and to have it "
    "remember its student column, threshold or capacity."
)


@dataclass(frozen=True)
class Expected:
    """From a nested cross-validation of the model's own choice, flagging as the model does."""

    scores: dict[str, Score]
    predicted_rate: float
    rows: int
    """Those tested."""
    held_out: str
    """What was held out, in words."""
    chosen_among: int | None = None
    """How many models of a run it was chosen from. The scores are then corrected for that."""
    groups: tuple[GroupReport, ...] = ()
    validation: Validation | None = None


@dataclass(frozen=True)
class Training:
    """What a model keeps of its training data: summaries, and no row."""

    students: int
    summaries: dict[str, ColumnSummary]
    """Of the columns that the model reads."""
    effects: dict[str, Effect]
    expected: Expected | None
    """None if there were too few students to hold any out."""
    participants: Participants | None = None
    learning_curve: LearningCurve | None = None
    refits: Refits | None = None
    """For a linear model."""


@dataclass(frozen=True)
class Recalibrated:
    """The new rows that a model was last recalibrated on."""

    source: str
    rows: int
    base_rate: float
    with_slope: bool
    summaries: dict[str, ColumnSummary]
    expected: Expected


@dataclass(frozen=True)
class ModelRecord:
    """How the model came about."""

    recipe: Recipe
    """With what was worked out from its files. New rows are read, cut and flagged by it."""
    label: LabelRule
    label_rule: str
    rows: int
    base_rate: float
    classifier_title: str
    metric: str
    metric_title: str
    averaging: str
    imbalance: str
    hyperparameters: dict[str, Any]
    chosen: tuple[str, ...]
    """The features, in the order chosen."""
    inner_score: float | None
    notes: tuple[str, ...]
    fsmetrics: str
    """The version that fitted it."""
    training: Training | None = None
    """None in a model of the first format."""
    recalibrated: Recalibrated | None = None


@dataclass(frozen=True)
class SavedModel:
    model: FinalModel
    record: ModelRecord
    discovered: FittedFeatures | None
    """The discovered features that the model uses, and how the log's tables join. None without discovery."""
    levels: dict[str, list[str]]
    """Every training level of the categories that it uses, to tell which are new."""

    @classmethod
    def of(
        cls, model: FinalModel, record: ModelRecord, discovered: FittedFeatures | None, columns: pd.DataFrame
    ) -> "SavedModel":
        read = {feature.column for feature in model.features}
        if discovered is not None:
            used = tuple(item for item in discovered.features if item.name in read)
            needed = {level for item in used for level in aggregates_in(item.definition)}
            look_ups = {level: look_up for level, look_up in discovered.look_ups.items() if level in needed}
            discovered = replace(discovered, features=used, look_ups=look_ups)
        categories = [feature.column for feature in model.features if feature.kind == "level"]
        levels = {name: sorted(columns[name].dropna().unique()) for name in categories}
        return cls(model, record, discovered, levels)

    @property
    def sentence(self) -> str:
        record = self.record
        selected = "" if self.recipe.settings.only else f" selected by {record.metric_title}"
        return (
            f"{record.classifier_title}, fitted to {counted(record.rows, 'row')}, with "
            f"{counted(len(record.chosen), 'feature')}{selected}. "
            f"{label_sentence(self.outcome, record.label_rule)}{self._recalibration_sentence}"
        )

    @property
    def _recalibration_sentence(self) -> str:
        if (new := self.record.recalibrated) is None:
            return ""
        what = "intercept and slope were" if new.with_slope else "intercept was"
        return f" Its {what} recalibrated on {counted(new.rows, 'row')} of {new.source}."

    @property
    def base_rate(self) -> float:
        """Of the rows that it last learnt from."""
        return (self.record.recalibrated or self.record).base_rate

    @property
    def latest_summaries(self) -> dict[str, ColumnSummary]:
        """What drift is measured from."""
        return self.record.recalibrated.summaries if self.record.recalibrated else self.summaries

    @property
    def equation(self) -> pd.DataFrame | None:
        """None unless it is linear. A recalibration outdates the intervals."""
        if not self.model.is_linear:
            return None
        refits = (
            self.record.training.refits if self.record.training and not self.record.recalibrated else None
        )
        names = self.titles.of(feature.name for feature in self.model.features)
        return equation_table(self.model, self.outcome, names, refits)

    @property
    def summaries(self) -> dict[str, ColumnSummary]:
        return self.record.training.summaries if self.record.training else {}

    @property
    def expected(self) -> Expected | None:
        latest = self.record.recalibrated or self.record.training
        return latest.expected if latest else None

    @property
    def recipe(self) -> Recipe:
        return self.record.recipe

    @property
    def outcome(self) -> Outcome:
        return self.recipe.settings.outcome

    @property
    def student(self) -> str | None:
        return self.recipe.roles.student

    @cached_property
    def titles(self) -> Titles:
        """A discovered feature is known by its sentence."""
        features = self.discovered.features if self.discovered else ()
        return Titles({item.name: item.description.removesuffix(".") for item in features})

    @property
    def feature_texts(self) -> list[str]:
        """In the order chosen."""
        return self.titles.of(self.record.chosen)

    @property
    def chance_warnings(self) -> list[str]:
        outcome, rows, rate = self.outcome, self.record.rows, self.record.base_rate
        if outcome.is_binary and (rarer := round(rows * min(rate, 1 - rate))) < FEWEST_OF_A_CLASS:
            return [
                f"This model rests on only {counted(rarer, 'row')} of the rarer class. Don't rely on its list."
            ]
        if rows < 2 * FEWEST_OF_A_CLASS:
            return [f"This model rests on only {counted(rows, 'row')}. Don't rely on its list."]
        score = self.expected.scores.get(outcome.quality) if self.expected else None
        if score is None or score.low > outcome.chance:
            return []
        return [
            f"This model is not clearly better than chance: its expected {outcome.quality_title} is {score}. "
            "Don't rely on its list."
        ]

    def threshold_under(self, flagging: DecisionRule) -> float:
        return self.model.threshold if flagging.threshold is None else flagging.threshold

    def decided(self, numbers: Floats, flagging: DecisionRule) -> tuple[Floats, Any]:
        """Its numbers for some rows, and what its rule makes of them. A mark stays within those of training."""
        flagging.check_suits(self.outcome.is_binary)
        if self.outcome.is_binary:
            return numbers, flagging.flags(numbers, self.model.threshold)
        predicted = self.outcome.decide(numbers, np.array(self.model.rule))
        if self.outcome.levels or (summary := self.record.label.summary) is None:
            return numbers, predicted
        ends = min(summary.quantiles.values()), max(summary.quantiles.values())
        return numbers.clip(*ends), predicted.clip(*ends)

    def flagging_sentence(self, flagging: DecisionRule | None = None) -> str:
        """For its own way of flagging, or another."""
        if self.outcome.levels:
            return "Each row gets a probability for each level. Its prediction is the median level."
        if not self.outcome.is_binary:
            return f"Each row gets a prediction, and an interval that should hold {INTERVAL:.0%} of the true values."
        flagging = flagging or self.recipe.flagging
        if (capacity := flagging.capacity) is not None:
            many = f"{100 * capacity:g}% of the rows" if capacity < 1 else counted(int(capacity), "row")
            return f"The model flags the {many} with the highest probability."
        return f"The model flags a row whose probability is above {self.threshold_under(flagging):.3g}."
