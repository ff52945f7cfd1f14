"""A saved model's scores on new, labelled rows, beside those that were expected of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.deployment.expected import GroupReport, Tested
from fsmetrics.deployment.saved import Expected, SavedModel
from fsmetrics.errors import counted, joined
from fsmetrics.results.groups.sliced import Sliced, gaps_table, groups_table
from fsmetrics.results.run import CHOICE, KEY
from fsmetrics.scoring.resampled import NORMAL_95

_FOR_THREE = 2.394
"""The normal quantile that leaves 5% in all for three two-sided tests."""
_HEADLINES = {
    "binary": {"auc": "AUC", "recall": "recall", "precision": "precision"},
    "marks": {"r2": "R²", "rmse": "RMSE", "coverage": "share within the interval"},
    "levels": {"qwk": "weighted kappa", "accuracy": "accuracy", "rps": "RPS"},
}


@dataclass(frozen=True)
class Checked:
    saved: SavedModel
    tested: Tested
    drift: pd.DataFrame
    unscored: pd.DataFrame
    warnings: list[str]
    notes: list[str]
    sliced: list[Sliced]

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
    def scores(self) -> pd.DataFrame:
        """A score that the labels leave undefined is NaN."""
        now, judges = self.tested.scores, self.tested.judges
        stored = self.saved.expected.scores if self.saved.expected else {}
        # A formula without a chance level grows with the rows, so another file's score says nothing of this one's.
        expected = {
            name: score
            for name, score in stored.items()
            if name in judges and (judges[name].chance or not judges[name].of_counts)
        }
        columns = {
            heading: [getattr(scores[name], part) if name in scores else np.nan for name in judges]
            for scores, headings in (
                (now, ("score", "low", "high")),
                (expected, ("expected", "expected_low", "expected_high")),
            )
            for heading, part in zip(headings, ("value", "low", "high"), strict=True)
        }
        return pd.DataFrame({"judged_by": list(judges), **columns})

    @property
    def sentence(self) -> str:
        tested, expected = self.tested, self.saved.expected
        labels, flagged = tested.labels, tested.predicted[0]
        if not self.saved.outcome.is_binary:
            counts = (
                f"Over {counted(len(labels), 'row')}, the mean prediction is "
                f"{tested.probabilities.mean():.4g}, and the "
                f"true mean {labels.mean():.4g}{', with levels counted from 0' * bool(self.saved.outcome.levels)}."
            )
            return f"{counts} {self._against(expected)}" if expected else counts
        counts = (
            f"Of {counted(len(labels), 'row')}, the model flags {flagged.sum():,}, and finds "
            f"{(flagged & labels).sum():,} of the {labels.sum():,} positive. The base rate is "
            f"{labels.mean():.1%}, against {self.saved.record.base_rate:.1%} in training."
        )
        return f"{counts} {self._against(expected)}" if expected else counts

    def _against(self, expected: Expected) -> str:
        """Both scores are uncertain, so a difference must exceed their joint margin, allowing for three tries."""
        now, headline = self.tested.scores, _HEADLINES[self.saved.outcome.kind]
        names = [name for name in headline if name in now and name in expected.scores]
        changes = []
        for name in names:
            new, old = now[name], expected.scores[name]
            (lower, higher), widening = (
                sorted((new, old), key=lambda score: score.value),
                _FOR_THREE / NORMAL_95,
            )
            if higher.value - lower.value > widening * np.hypot(
                lower.high - lower.value, higher.value - higher.low
            ):
                side = "below" if new.value < old.value else "above"
                changes.append(
                    f"{self.tested.judges[name].title} is {new.value:.2f}, clearly {side} the expected {old.value:.2f}."
                )
        if changes or not names:
            return " ".join(changes)
        pairs = (f"{headline[n]} ({now[n].value:.2f} against {expected.scores[n].value:.2f})" for n in names)
        return f"These rows show no clear change from the expected {joined(pairs, 'or')}."

    @property
    def drift_sentence(self) -> str:
        if not self.saved.summaries:
            return "Drift was not checked: that needs a refit."
        drifted, columns = self.drift["feature"][self.drift["drifted"]], counted(len(self.drift), "column")
        if drifted.empty:
            return f"No drift was found in the model's {columns}."
        names = joined(f"'{self.saved.titles[name]}'" for name in drifted)
        return f"Of the model's {columns}, {names} {'has' if len(drifted) == 1 else 'have'} drifted."
