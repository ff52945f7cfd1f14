"""What to expect of one model: its scores with their intervals, and its results by group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats, Ints, Labels
from fsmetrics.engine.settings import Settings
from fsmetrics.recipe.record import ChosenFrom
from fsmetrics.results.groups.finding import gap_finding
from fsmetrics.results.groups.sliced import Sliced, groups_table
from fsmetrics.results.groups.slicing import slice_predictions
from fsmetrics.results.outer_scores import evaluated
from fsmetrics.results.validation import Validation
from fsmetrics.scoring.metrics import BUILT_IN_METRICS, OF_CAPACITY, PAPER_METRICS, Metric
from fsmetrics.scoring.of_numbers import COVERAGE
from fsmetrics.scoring.outcome import BINARY, Outcome
from fsmetrics.scoring.resampled import DRAWS, FEWEST_DRAWS, NORMAL_95, student_draws
from fsmetrics.scoring.score import Score
from fsmetrics.tables.grouping import Grouping

_USUAL_JUDGES = {name: BUILT_IN_METRICS[name] for name in (*PAPER_METRICS, "auprc", "logloss", "markedness")}
_PREDICTIONS_IN_ALL, _PREDICTIONS_AT_ONCE = 10_000_000, 4_000_000


def judges_of(settings: Settings) -> dict[str, Metric]:
    """For one model: the usual ones, the metric that selected it, its recipe's formulas and its cost."""
    if not (outcome := settings.outcome).is_binary:
        return {**outcome.metrics, **({} if outcome.levels else {COVERAGE.name: COVERAGE})}
    own = {
        name: BUILT_IN_METRICS[name]
        for name in settings.metrics
        if name in BUILT_IN_METRICS and name not in OF_CAPACITY
    }
    return _USUAL_JUDGES | own | settings.formula_metrics


@dataclass(frozen=True)
class Tested:
    """Predictions for rows that the model was not fitted to. Those of two axes are repeats by rows."""

    labels: Labels
    students: Ints
    probabilities: Floats
    predicted: Any
    folds: Ints
    averaging: str = "micro"
    judges: Mapping[str, Metric] = field(default_factory=_USUAL_JUDGES.copy)

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Without the evaluation metrics that these labels leave undefined.

        A bootstrap can't draw what never happened, and would give two of two found an interval of no width. So the
        interval is that of these rows with one more in each cell of the confusion matrix (Agresti and Coull, 1998).
        Cross-validated rows also train each other's models, which doubles the variance.
        """
        padded, scores = self._with_every_cell() if self.labels.dtype == bool else self, {}
        widening = np.sqrt(2) if self.folds.max() > 0 else 1
        for name, value, centre, drawn in zip(
            self.judges, self._judged(None), padded._judged(None), padded._draws(), strict=True
        ):
            if np.isfinite(value) and len(defined := drawn[np.isfinite(drawn)]) > 1:
                margin = NORMAL_95 * widening * defined.std(ddof=1)
                ends = np.clip(
                    [min(value, centre) - margin, max(value, centre) + margin], *self.judges[name].bounds
                )
                scores[name] = Score(float(value), *ends.tolist())
        return scores

    @cached_property
    def validation(self) -> Validation:
        return Validation.of(self.labels, self.probabilities, self.students, bool(self.folds.max() > 0))

    def _with_every_cell(self) -> "Tested":
        flags, repeats = np.array([True, False, True, False]), len(self.folds)
        low, high = np.quantile(self.probabilities, [0.1, 0.9]).clip(0.01, 0.99)
        folds = np.resize(np.unique(self.folds), 4)

        def longer(array: np.ndarray, more: Any) -> Any:
            return np.column_stack([array, np.tile(more, (repeats, 1))])

        return Tested(
            np.r_[self.labels, True, True, False, False],
            np.r_[self.students, self.students.max() + 1 + np.arange(4)],
            longer(self.probabilities, np.where(flags, high, low)),
            longer(self.predicted, flags),
            longer(self.folds, folds),
            self.averaging,
            self.judges,
        )

    def _draws(self) -> Floats:
        """Metrics by draws."""
        drawn = student_draws(self.students, seed=0)
        count = int(np.clip(_PREDICTIONS_IN_ALL // self.predicted.size, FEWEST_DRAWS, DRAWS))
        at_once, batches = max(1, _PREDICTIONS_AT_ONCE // self.predicted.size), []
        for done in range(0, count, at_once):
            copies = list(islice(drawn, min(at_once, count - done)))
            batches.append(self._judged(np.stack(copies, axis=1, dtype=np.float64)))
        return np.concatenate(batches, axis=1)

    def _judged(self, copies: Floats | None) -> Floats:
        key = np.s_[:, None, None, None]
        models = self.probabilities[key], self.predicted[key]
        scores = evaluated(
            self.labels, *models, self.folds, [self.averaging], list(self.judges.values()), copies
        )
        return scores.mean(axis=0)[0, 0, 0]


def corrected_scores(
    tested: Tested,
    chosen: ChosenFrom,
    flags_as_run: bool,
    base_rate: float,
    predicted_rate: float,
    outcome: Outcome = BINARY,
) -> dict[str, Score]:
    """The run's own correction holds where it evaluated the same thing.

    Any other score loses the same share of its lead over chance as the outcome's quality does.
    """
    scores = tested.scores
    lead = scores[outcome.quality].value - outcome.chance if outcome.quality in scores else 0
    kept = np.clip(1 - chosen.optimism.get(outcome.quality, 0) / lead, 0, 1) if lead > 0 else 0
    corrected = {}
    for name, score in scores.items():
        scorer, value, margin = tested.judges[name], score.value, score.margin
        if name in chosen.optimism and (flags_as_run or not scorer.uses_threshold):
            value, margin = value - chosen.optimism[name], max(margin, chosen.margins[name])
        elif (
            scorer.chance and scorer.sign * (value - (chance := scorer.chance(base_rate, predicted_rate))) > 0
        ):
            value = chance + kept * (value - chance)
        corrected[name] = Score.around(scorer, value, margin)
    return corrected


@dataclass(frozen=True)
class GroupReport:
    by: str
    sentence: str
    remarks: tuple[str, ...]
    has_gap: bool
    figures: dict[str, list[Any]]
    """The columns of groups.csv from `group` on, as means over any repeats."""

    @classmethod
    def of(cls, sliced: Sliced) -> "GroupReport":
        finding, repeats = gap_finding(sliced), pd.DataFrame({"repeat": range(len(sliced.arrays.figures))})
        table = groups_table([sliced], repeats).drop(columns=["repeat", "by"])
        means = table.groupby("group", sort=False).mean().reset_index().astype({"rows": int, "students": int})
        figures = {str(name): column.tolist() for name, column in means.items()}
        return cls(
            sliced.record.by, finding.sentence(), tuple(finding.remarks()), bool(finding.found), figures
        )

    @property
    def table(self) -> pd.DataFrame:
        """A stored figure that is undefined comes back as None."""
        table = pd.DataFrame(self.figures)
        return table.astype(dict.fromkeys(table.columns.drop(["group", "rows", "students"]), float))


def sliced_by(tested: Tested, groupings: Sequence[Grouping], window: int, seed: int) -> list[Sliced]:
    predictions = tested.labels, tested.probabilities, tested.predicted, tested.students
    return [slice_predictions(*predictions, grouping, window, seed) for grouping in groupings]
