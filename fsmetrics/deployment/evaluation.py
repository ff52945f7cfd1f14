"""A saved model's scores on new, labelled rows, beside those that were expected of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsmetrics.deployment.expected import GroupReport, Tested
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.errors import counted, joined
from fsmetrics.results.groups.sliced import Sliced, gaps_table, groups_table
from fsmetrics.results.recommendation.sentences import in_turn
from fsmetrics.results.run import CHOICE, KEY
from fsmetrics.results.validation import MEASURES
from fsmetrics.scoring.resampled import NORMAL_95
from fsmetrics.scoring.score import Score
from fsmetrics.tables.grouping import Grouping

_FOR_FIVE = 2.576
"""The normal quantile that leaves 5% in all for five two-sided tests."""
_PERFECT = {"calibration_intercept": 0.0, "calibration_slope": 1.0}
_TOLERABLE = 0.2
"""A smaller miss is not worth a word: in the slope, in log odds, or in a mark's standard deviations."""
_HEADLINES = {
    "binary": {"auc": "AUC", "recall": "recall", "precision": "precision"},
    "marks": {"r2": "R²", "rmse": "RMSE", "coverage": "share within the interval"},
    "levels": {"qwk": "weighted kappa", "accuracy": "accuracy", "rps": "RPS"},
}


class _Change(NamedTuple):
    harm: float
    """In standard errors. It is below 0 for a change for the better."""
    sentence: str
    is_calibration: bool = False


@dataclass(frozen=True)
class Checked:
    saved: SavedModel
    tested: Tested
    drift: pd.DataFrame
    unscored: pd.DataFrame
    warnings: list[str]
    notes: list[str]
    sliced: list[Sliced]
    columns: pd.DataFrame
    """Of the tested rows, as the model read them."""
    groupings: Sequence[Grouping]
    flags_differently: bool
    """Than the model did when its scores were expected."""

    @property
    def by_group(self) -> dict[str, pd.DataFrame]:
        """`groups` and `gaps`, if any groups were named."""
        if not self.sliced:
            return {}
        saved, record = self.saved, self.saved.record
        key = pd.DataFrame([(0, saved.model.classifier, record.averaging, record.metric)], columns=KEY)
        return {"groups": groups_table(self.sliced, key), "gaps": gaps_table(self.sliced, key[list(CHOICE)])}

    @property
    def group_reports(self) -> list[GroupReport]:
        return list(map(GroupReport.of, self.sliced))

    @property
    def expected(self) -> dict[str, Score]:
        """Those that can be set beside these rows' scores."""
        stored, judges = self.saved.expected, self.tested.judges
        if stored is None:
            return {}
        # A formula without a chance level grows with the rows, so another file's score says nothing of this one's.
        comparable = {
            name: score
            for name, score in stored.scores.items()
            if name in judges
            and (judges[name].chance or not judges[name].of_counts)
            and not (self.flags_differently and judges[name].uses_threshold)
        }
        return (stored.validation.scores if stored.validation else {}) | comparable

    @property
    def scores(self) -> pd.DataFrame:
        """A score that the labels leave undefined is NaN."""
        names = list(
            dict.fromkeys([*self.tested.judges, *(MEASURES if self.saved.outcome.is_binary else _PERFECT)])
        )
        columns = {
            heading: [getattr(scores[name], part) if name in scores else np.nan for name in names]
            for scores, headings in (
                (self.tested.validation.scores | self.tested.scores, ("score", "low", "high")),
                (self.expected, ("expected", "expected_low", "expected_high")),
            )
            for heading, part in zip(headings, ("value", "low", "high"), strict=True)
        }
        return pd.DataFrame({"judged_by": names, **columns})

    @property
    def is_miscalibrated(self) -> bool:
        return any(change.is_calibration for change in self._changes)

    @property
    def sentence(self) -> str:
        """What went most wrong comes first."""
        now, expected = self.tested.scores, self.expected
        pairs = [
            f"{title} ({now[n].value:.2f} against {expected[n].value:.2f})"
            for n, title in self._headlines.items()
        ]
        unchanged = (
            f"These rows show no clear change from the expected {joined(pairs, 'or')}." if pairs else ""
        )
        changes = [change.sentence for change in sorted(self._changes, reverse=True)]
        return in_turn(
            *changes, unchanged * all(change.is_calibration for change in self._changes), self._counts
        )

    @property
    def _counts(self) -> str:
        labels, flagged = self.tested.labels, self.tested.predicted[0]
        if not self.saved.outcome.is_binary:
            return (
                f"Over {counted(len(labels), 'row')}, the mean prediction is "
                f"{self.tested.probabilities.mean():.4g}, and "
                f"the true mean {labels.mean():.4g}{', with levels counted from 0' * bool(self.saved.outcome.levels)}."
            )
        return (
            f"Of {counted(len(labels), 'row')}, the model flags {flagged.sum():,}, and finds "
            f"{(flagged & labels).sum():,} of the {labels.sum():,} positive. The base rate is "
            f"{labels.mean():.1%}, against {self.saved.base_rate:.1%} in training."
        )

    @property
    def _headlines(self) -> dict[str, str]:
        known = self.tested.scores.keys() & self.expected.keys()
        return {name: title for name, title in _HEADLINES[self.saved.outcome.kind].items() if name in known}

    @cached_property
    def _changes(self) -> list[_Change]:
        """Both scores are uncertain, so a difference must exceed their joint margin."""
        changes, tested = [], self.tested
        for name in self._headlines:
            new, old, scorer = tested.scores[name], self.expected[name], tested.judges[name]
            if abs(gap := _standard_gap(new, old)) > _FOR_FIVE:
                side = "below" if gap < 0 else "above"
                text = f"{scorer.title} is {new.value:.2f}, clearly {side} the expected {old.value:.2f}."
                changes.append(_Change(-scorer.sign * gap, text))
        for name, perfect in _PERFECT.items():
            if (found := tested.validation.scores.get(name)) is not None:
                margin = self.expected[name].margin if name in self.expected else 0
                gap = _standard_gap(found, Score(perfect, perfect - margin, perfect + margin))
                unit = 1 if perfect or self.saved.outcome.is_binary else tested.labels.std()
                if abs(gap) > _FOR_FIVE and abs(found.value - perfect) > _TOLERABLE * unit:
                    changes.append(_Change(abs(gap), self._miscalibration(name, gap < 0), True))
        return changes

    def _miscalibration(self, name: str, is_below: bool) -> str:
        numbers, labels, is_binary = (
            self.tested.probabilities[0],
            self.tested.labels,
            self.saved.outcome.is_binary,
        )
        fault, whose, rows = f"too {'high' if is_below else 'low'}", "they", np.ones(len(labels), bool)
        if name == "calibration_slope":
            low, high = np.quantile(numbers, [0.2, 0.8])
            ends = {"the highest fifth": numbers >= high, "the lowest fifth": numbers <= low}
            whose, rows = max(ends.items(), key=lambda end: abs((numbers - labels)[end[1]].mean()))
            fault = "too extreme" if is_below else "too cautious"
        said, true = numbers[rows].mean(), labels[rows].mean()
        if is_binary:
            return (
                f"The probabilities are {fault}: {whose} average {said:.2f}, and {true:.0%} of those "
                "rows are positive."
            )
        return f"The predictions are {fault}: {whose} average {said:.4g}, and those rows' true mean is {true:.4g}."

    @property
    def drift_sentence(self) -> str:
        if not self.saved.summaries:
            return "Drift was not checked: that needs a refit."
        drifted, columns = self.drift["feature"][self.drift["drifted"]], counted(len(self.drift), "column")
        if drifted.empty:
            return f"No drift was found in the model's {columns}."
        names = joined(f"'{self.saved.titles[name]}'" for name in drifted)
        return f"Of the model's {columns}, {names} {'has' if len(drifted) == 1 else 'have'} drifted."


def _standard_gap(new: Score, old: Score) -> float:
    lower, higher = sorted((new, old), key=lambda score: score.value)
    margin = np.hypot(lower.high - lower.value, higher.value - higher.low)
    return float(NORMAL_95 * (new.value - old.value) / max(margin, 1e-12))
