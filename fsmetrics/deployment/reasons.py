"""Why a row's score is high, as an adviser would say it."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.deployment.summaries import ColumnSummary, measures
from fsmetrics.discovery.features.definitions import Aggregate, Difference, Relative, aggregates_in, steps_in
from fsmetrics.discovery.features.sentences import Wording
from fsmetrics.tables.features import feature_matrix

REASONS = ("reason_1", "reason_2", "reason_3")
_ROWS_AT_ONCE, _FEW_TIED = 50_000, 0.005


def reasons_for(saved: SavedModel, columns: pd.DataFrame, sides: Floats) -> dict[str, pd.Series]:
    """The columns that raise a row's score most if its side is 1, or lower it most if -1. With 0 it gets none."""
    texts = np.full((len(REASONS), len(columns)), "", object)
    rows, names = np.flatnonzero(sides), list(saved.summaries)
    for start in range(0, len(rows) if names else 0, _ROWS_AT_ONCE):
        batch = rows[start : start + _ROWS_AT_ONCE]
        own = columns.iloc[batch]
        drops = sides[batch] * _drops(saved, feature_matrix(own, saved.model.features))
        for place, largest in enumerate(np.argsort(-drops, axis=0, kind="stable")[: len(REASONS)]):
            for number, name in enumerate(names):
                holds = (largest == number) & (drops[number] > 0)
                texts[place, batch[holds]] = _sentences(saved, name, own[name][holds], columns[name])
    return {name: pd.Series(cells, dtype="str") for name, cells in zip(REASONS, texts, strict=True)}


def _drops(saved: SavedModel, matrix: Floats) -> Floats:
    """Columns by rows: how far the probability falls once that column is made typical."""
    model = saved.model
    own, drops = model.unrounded(matrix), np.zeros((len(saved.summaries), len(matrix)))
    for number, (name, summary) in enumerate(saved.summaries.items()):
        typical = matrix.copy()
        for position, feature in enumerate(model.features):
            if feature.column == name:
                is_level = feature.kind == "level"
                median = model.scaling.medians[position]
                typical[:, position] = feature.level == summary.commonest if is_level else median
        changed = (typical != matrix).any(axis=1)
        if changed.any():
            drops[number, changed] = own[changed] - model.unrounded(typical[changed])
    return drops


def _sentences(saved: SavedModel, name: str, values: pd.Series, everyone: pd.Series) -> np.ndarray:
    summary, title = saved.summaries[name], saved.titles[name]
    opening = f"{name} is" if title == name else f"{_as_subject(title)}:"
    if summary.kind == "level":
        codes, levels = pd.factorize(values.fillna("blank"))
        texts = [f"{opening} {level} (typical: {summary.commonest or 'blank'})" for level in levels]
        return np.array(texts, object)[codes]

    def beside_typical(value: float) -> str:
        own, typical = _rounded(summary, value, summary.quantiles["median"])
        return f"{opening} {own} (typical: {typical})"

    codes, numbers = pd.factorize(measures(values, summary.kind))
    worded, typical = (
        _own_wording(saved, name, everyone) or beside_typical,
        _rounded(summary, summary.quantiles["median"])[0],
    )
    return np.array([*map(worded, numbers.tolist()), f"{opening} blank (typical: {typical})"], object)[codes]


def _as_subject(description: str) -> str:
    words = description.removeprefix("Their ").removeprefix("their ")
    return words[0].upper() + words[1:]


def _short(value: float) -> str:
    if 100 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.7f}".rstrip("0") if 1e-6 < abs(value) < 1e-4 else f"{value:.3g}"


def _rounded(summary: ColumnSummary, *values: float) -> list[str]:
    """To three digits or a whole number, unless it takes more to tell them apart."""
    noise = 1e-9 * max(map(abs, values))  # as a difference of equal numbers leaves
    values = tuple(value if abs(value) >= noise else 0.0 for value in values)
    short = list(map(_short, values))
    if summary.kind == "datetime" or len(set(short)) < len(set(values)):
        return list(map(summary.text, values))
    return [
        text if abs(value) >= 1e4 else text.replace(",", "")
        for text, value in zip(short, values, strict=True)
    ]


def _own_wording(saved: SavedModel, name: str, everyone: pd.Series) -> Callable[[float], str] | None:
    """For a discovered feature that is a yes or a no, or a place among classmates."""
    found = saved.discovered
    feature = next((own for own in found.features if own.name == name), None) if found else None
    if found is None or feature is None or "averaged over" in feature.description:
        return None
    definition, text = feature.definition, saved.titles[name]
    if isinstance(definition, Aggregate) and definition.calculator == "none" and not definition.past_only:
        kind = Wording.kind_of(definition)
        if kind or not definition.filter:
            activity = f"{kind} activity".strip()
            return lambda value: f"No {activity} yet" if value else f"Has some {activity}"
    what, is_placed, peers = text.partition(" as a percentile among ")
    if not (isinstance(definition, Relative) and is_placed):
        return None
    subject, more, less = f"{_as_subject(what.rstrip(','))} is", "higher than for", "lower than for"
    *_, base = steps_in(definition)
    is_hand_in = isinstance(base, Difference) and base.column == found.time and "submi" in base.column.lower()
    if (
        is_hand_in
        and len(steps := list(aggregates_in(definition))) == 1
        and steps[0].calculator in ("mean", "sum")
    ):
        kind = Wording.kind_of(steps[0])
        if kind or not steps[0].filter:
            subject, more, less = f"Hands in {kind}".strip() + " work", "later than", "earlier than"
    sharing = everyone.value_counts()

    def among_peers(place: float) -> str:
        if sharing.get(place, 0) > max(
            1, _FEW_TIED * len(everyone)
        ):  # their middle place is beyond fewer than it says
            return (
                f"{_as_subject(what.rstrip(','))} is {'high' if place >= 50 else 'low'} among {peers} "
                f"(percentile {place:.0f})"
            )
        return f"{subject} {more if place >= 50 else less} {min(99, max(place, 100 - place)):.0f}% of {peers}"

    return among_peers
