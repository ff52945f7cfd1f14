"""A model's label, fixed at training, so that next year's rows are evaluated by the same rule."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Labels
from fsmetrics.deployment.summaries import ColumnSummary, measures, summarise
from fsmetrics.errors import InputError, counted, joined, listed
from fsmetrics.tables.aligning import respelled
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.labels import label_of, label_values
from fsmetrics.tables.options import value_text


@dataclass(frozen=True)
class Labelled:
    labels: Labels
    known: Flags
    """False where a row's label is blank, or is a value that the rule doesn't cover."""
    warnings: list[str]


@dataclass(frozen=True)
class LabelRule:
    column: str
    cut: float | None = None
    """Positive means above this. A median is the training rows', never the new ones'."""
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    """Empty if they are not known, and then any other value is negative."""
    summary: ColumnSummary | None = None
    """Of a label that is a number, or is cut from one."""
    levels: tuple[str, ...] = ()
    starts: tuple[float, ...] = ()
    """As in `Label`."""

    @classmethod
    def of(cls, dataset: Dataset, frame: pd.DataFrame) -> "LabelRule":
        name, split = dataset.roles.label, dataset.roles.split
        values = frame[name].loc[dataset.rows]
        if not dataset.is_binary:
            label = label_of(values, dataset.roles)
            summary = (
                summarise(values, "number", dataset.students) if label.starts or not label.levels else None
            )
            return cls(name, summary=summary, levels=label.levels, starts=label.starts)
        if split is not None:
            cut = float(values.median()) if split.casefold() == "median" else float(split)
            return cls(name, cut, summary=summarise(values, "number", dataset.students))
        positive, negative = label_values(values[dataset.labels]), label_values(values[~dataset.labels])
        return cls(name, None, tuple(positive), tuple(negative))

    def applied(self, column: pd.Series) -> Labelled:
        if column.isna().all():
            raise InputError(f"The label '{column.name}' is empty. Give rows whose results are known.")
        return self._among(column) if self.cut is None and self.summary is None else self._of_numbers(column)

    def _of_numbers(self, column: pd.Series) -> Labelled:
        if not pd.api.types.is_numeric_dtype(column):
            raise InputError(
                f"The label '{column.name}' was a number in training, but now holds values such as "
                f"{listed(column.dropna().unique()[:3])}. Correct them, or list them as missing values."
            )
        values, warnings = measures(column, "number"), []
        still = "" if self.cut is None else f", but positive still means above {self.cut:.10g}"
        if self.summary and (far := int(self.summary.far_outside(values).sum())):
            warnings.append(
                f"The label '{column.name}' is far outside its training range of {self.summary.range_text} in "
                f"{counted(far, 'row')}{still}. Check its units."
            )
        if self.cut is not None:
            return Labelled(values > self.cut, ~np.isnan(values), warnings)
        labels = 1.0 * np.searchsorted(self.starts, values, "right") if self.starts else values
        return Labelled(labels, ~np.isnan(values), warnings)

    def _among(self, column: pd.Series) -> Labelled:
        levels = [*self.positive, *self.negative, *self.levels]
        is_closed = bool(self.negative or self.levels)
        values, translations = respelled(column, levels)
        labels = (
            1.0 * pd.Index(levels).get_indexer(values)
            if self.levels
            else values.isin(self.positive).to_numpy()
        )
        known = (values.isin(levels) if is_closed else values.notna()).to_numpy()
        strange, warnings = values[values.notna() & ~known], []
        if not (known if is_closed else labels).any():
            raise InputError(
                f"The label '{column.name}' holds {listed(values.dropna().unique(), 5)}, but in training it "
                f"held {listed(levels)}. Write it as it was then."
            )
        if len(strange):
            warnings.append(
                f"Left out {counted(len(strange), 'row')} whose label '{column.name}' has a value that training "
                f"never had: {listed(strange.unique(), 5)}. Training had {listed(levels)}."
            )
        if translations:
            pairs = joined(f"'{value_text(value)}' as '{level}'" for value, level in translations.items())
            warnings.append(
                f"The label '{column.name}' is not written as in training, so the check read {pairs}."
            )
        return Labelled(labels, known, warnings)
