"""What is wrong with the values of new rows: a warning for the whole list, and a mark for each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.deployment.summaries import measure_text, measures
from fsmetrics.errors import counted, joined, listed
from fsmetrics.tables.aligning import Aligned
from fsmetrics.tables.checks.values import is_code
from fsmetrics.tables.options import value_text


@dataclass(frozen=True)
class Doubt:
    rows: Flags
    mark: str
    warning: str


def without_values(saved: SavedModel, columns: pd.DataFrame) -> Flags:
    """The rows of which the model would know nothing."""
    if saved.summaries and all(summary.knows_blanks for summary in saved.summaries.values()):
        return np.zeros(len(columns), bool)
    return columns.isna().all(axis=1).to_numpy()


def doubts_about(saved: SavedModel, aligned: Aligned, among: Flags) -> list[Doubt]:
    """Of the rows in `among`, which are those that get a score."""
    checks = (_blanks, _translations, _new_levels, _far_values)
    return [
        doubt for name in aligned.columns for check in checks for doubt in check(saved, aligned, name, among)
    ]


def marks_of(doubts: Sequence[Doubt], rows: int) -> pd.Series:
    """Each row's marks as one text, which is empty for a row in no doubt."""
    marks = np.full(rows, "", object)
    for doubt in doubts:
        codes, earlier = pd.factorize(marks[doubt.rows])
        longer = [f"{text}; {doubt.mark}" if text else doubt.mark for text in earlier]
        marks[doubt.rows] = np.array(longer, object)[codes]
    return pd.Series(marks, dtype="str")


def without_shared_marks(marks: pd.Series) -> pd.Series:
    """A mark that every row has tells no row apart, and the list's warnings already say it."""
    parts = {text: text.split("; ") for text in marks.unique()}
    shared = set.intersection(*map(set, parts.values())) if parts else set()
    return marks.map(
        {text: "; ".join(mark for mark in own if mark not in shared) for text, own in parts.items()}
    )


def _count(rows: Flags) -> str:
    return counted(int(rows.sum()), "row")


def _blanks(saved: SavedModel, aligned: Aligned, name: str, among: Flags) -> Iterator[Doubt]:
    blank, summary = aligned.columns[name].isna().to_numpy(), saved.summaries.get(name)
    if not (rows := blank & among).any() or (summary and summary.knows_blanks and not blank.all()):
        return
    position, feature = next((n, item) for n, item in enumerate(saved.model.features) if item.column == name)
    if feature.kind != "level":
        stand_in = f"its training median, {measure_text(saved.model.scaling.medians[position], feature.kind)}"
    else:
        stand_in = "the blanks in training" if summary and summary.knows_blanks else _other_level(saved, name)
    if blank.all():
        warning = f"The column '{name}' is empty, so every row was scored like {stand_in}. Fill it in."
    else:
        warning = f"'{name}' is blank in {_count(rows)}, scored like {stand_in}."
    yield Doubt(rows, f"{name} is blank", warning)


def _translations(saved: SavedModel, aligned: Aligned, name: str, among: Flags) -> Iterator[Doubt]:
    if translations := aligned.translations.get(name):
        rows = aligned.given[name].isin(translations).to_numpy() & among
        pairs = joined(f"'{value_text(value)}' as '{level}'" for value, level in translations.items())
        warning = f"'{name}' is not written as in training. In {_count(rows)}, the model read {pairs}."
        yield Doubt(rows, f"{name} was respelled", warning)


def _new_levels(saved: SavedModel, aligned: Aligned, name: str, among: Flags) -> Iterator[Doubt]:
    if name not in saved.levels:
        return
    column, levels = aligned.columns[name], saved.levels[name]
    if (rows := (column.notna() & ~column.isin(levels)).to_numpy() & among).any():
        warning = (
            f"'{name}' has a category that the model never saw in {_count(rows)}: "
            f"{listed(column[rows].unique(), 5)}, scored like {_other_level(saved, name)}. "
            f"Training had {listed(levels, 8)}; if one of those is meant, spell it so."
        )
        yield Doubt(rows, f"{name} has an unknown category", warning)


def _far_values(saved: SavedModel, aligned: Aligned, name: str, among: Flags) -> Iterator[Doubt]:
    summary = saved.summaries.get(name)
    if summary is None or summary.kind == "level":
        return
    values, title = measures(aligned.columns[name], summary.kind), saved.titles[name]
    if (rows := summary.far_outside(values) & among).any():
        warning = (
            f"'{title}' is far outside its training range of {summary.range_text} in {_count(rows)}, such as "
            f"{summary.text(values[rows][0])}. Check its units, and whether that is a code for missing."
        )
        yield Doubt(rows, f"{title} is far outside its range", warning)


def _other_level(saved: SavedModel, name: str) -> str:
    """What a row amounts to that has none of the model's levels of this category."""
    used = [feature.level for feature in saved.model.features if feature.column == name]
    if others := [level for level in saved.levels[name] if level not in used]:
        return f"'{others[0]}'" if len(others) == 1 else f"the categories {listed(others, 4)}"
    return "none of its categories"


def without_new_codes(saved: SavedModel, aligned: Aligned) -> tuple[Aligned, list[Doubt]]:
    """A code for unknown that training never had would put its rows at an end of the list."""
    columns, doubts, kept = aligned.columns, [], saved.recipe.source.reading.not_missing
    for name, summary in saved.summaries.items():
        if summary.kind == "number" and name not in saved.titles:
            far = columns[name][summary.far_outside(measures(columns[name], "number"))].unique().tolist()
            # Many other far values mean another unit, which is no code.
            if far and all(is_code(value) and value_text(value) not in kept for value in far):
                rows = columns[name].isin(far).to_numpy()
                columns = columns.assign(**{name: columns[name].mask(rows)})
                warning = (
                    f"'{name}' holds {joined(map(value_text, far))} in {_count(rows)}, far outside its training range "
                    f"of {summary.range_text}. That looks like a code for unknown, so it is read as missing."
                )
                doubts.append(Doubt(rows, f"{name} holds a code for unknown", warning))
    return replace(aligned, columns=columns), doubts
