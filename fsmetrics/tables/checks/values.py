"""Numbers that are no measurements: a code for 'unknown', or a slip of the keyboard. They are read as missing."""

import re
from collections.abc import Collection
from itertools import takewhile

import numpy as np
import pandas as pd

from fsmetrics.errors import Remedy, counted, joined
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.options import value_text

_CODE = re.compile(r"[7-9]|9+[0-8]?|(6{2,}|7{2,}|8{2,})[6-9]?|99+\.9+")
_NEGATIVE_CODE = re.compile(r"-(\d|(\d)\2+|9+\d|1000*)")
_MOST_CODES = 6
_FEWEST_FOR_A_SLIP = 20


def is_code(value: float) -> bool:
    """Whether surveys and registers use this number for a missing answer."""
    return bool((_NEGATIVE_CODE if value < 0 else _CODE).fullmatch(value_text(float(value))))


def odd_values(column: pd.Series, kept: Collection[str]) -> list[Finding]:
    """`kept` are the values that the user calls real."""
    name, counts = str(column.name), column.value_counts().sort_index()
    values, findings = counts.index.to_numpy(np.float64) + 0.0, []
    counts = pd.Series(counts.to_numpy(), values)
    for look, looks_like in ((_codes, "a code for unknown"), (_slips, "a typing error")):
        odd = [value for value in look(counts) if _text(value) not in kept and value_text(value) not in kept]
        if odd:
            texts, rows, counts = tuple(map(_text, sorted(odd))), int(counts[odd].sum()), counts.drop(odd)
            cause = (
                f"'{name}' holds {joined(texts)} in {counted(rows, 'row')}, and otherwise {counts.index[0]:.6g} to "
                f"{counts.index[-1]:.6g}."
            )
            undo = Remedy("not_missing", texts, f"Keep {joined(texts)} as real")
            mend = Remedy("missing_in", {name: texts})
            findings.append(
                Finding(
                    "mended",
                    (name,),
                    cause,
                    f"That looks like {looks_like}, so it is read as missing.",
                    (undo,),
                    mend,
                )
            )
    return findings


def _text(value: float) -> str:
    return value_text(value) if abs(value) < 1e15 else repr(value)


def _codes(counts: pd.Series) -> list[float]:
    """Either end may hide the other's gap, so each is judged without the other's candidates."""
    values = counts.index.to_numpy()
    low = list(takewhile(lambda v: v < 0 and is_code(v), values[:_MOST_CODES].tolist()))
    high = _apart_above(counts.drop(low)) or _apart_above(counts)
    rest = counts.drop(high)
    return [*_apart_below(rest, len(low)), *high]


def _apart_above(counts: pd.Series) -> list[float]:
    values = counts.index.to_numpy()
    candidates = list(takewhile(lambda v: v > 0 and is_code(v), values[::-1][:_MOST_CODES].tolist()))
    for number in range(min(len(candidates), len(values) - 2), 0, -1):
        rest, rows = counts.iloc[:-number], counts.iloc[-number:].sum()
        gap, span = values[-number] - rest.index[-1], rest.index[-1] - rest.index[0]
        if values[-number] < 10:  # 9 beyond a rating from 1 to 5, but not at the thin end of a count
            is_apart = (
                gap >= 2
                and rows >= 3
                and rest.iloc[-1] >= 3
                and rest.index[0] >= 1
                and not (rest.index % 1).any()
            )
        else:  # one value may be the end of a long tail, but several equal ones are not
            is_apart = gap > span * (0.5 if counts.iloc[-number:].max() >= 3 else 3)
        if is_apart:
            return candidates[:number]
    return []


def _apart_below(counts: pd.Series, candidates: int) -> list[float]:
    values = counts.index.to_numpy()
    # A real 0 often lies well below the rest, as when a few students sit no exam.
    if len(values) >= 5 and values[0] == 0 and values[1] > 10 * (values[-1] - values[1]):
        return [0.0]
    for number in range(min(candidates, len(values) - 2), 0, -1):
        rest, nearest = counts.iloc[number:], values[number - 1]
        gap, span = rest.index[0] - nearest, rest.index[-1] - rest.index[0]
        # Below a scale that starts at 0, a code is set off by a gap, or is commoner than the scale's own start.
        # A thin tail has gaps of its own.
        own = counts.iloc[:number]
        has_floor = rest.iloc[0] >= (3 if own.min() >= 3 else 10)
        is_common = own.min() >= 3 and own.max() > max(4, 2 * rest.iloc[0])
        is_customary = nearest == -1 or own.sum() >= 3
        is_far = gap >= 2 if has_floor or nearest <= -9 else is_customary and gap >= max(5, span / 5)
        is_set_off = is_far or is_common
        is_of_100 = rest.index[-1] == 100 and number == 1
        if (gap > span and nearest < -1) or (
            rest.index[0] >= 0 and len(rest) > 3 and (is_set_off or is_of_100)
        ):
            return values[:number].tolist()
    return []


def _slips(counts: pd.Series) -> list[float]:
    """A few cells far beyond all the rest. The longer the rest's own tail, the further they must lie."""
    rows = counts.sum()
    if rows < _FEWEST_FOR_A_SLIP or len(counts) < 5:
        return []
    found = []
    for side in (1, -1):
        values, own = side * counts.index.to_numpy()[::side], counts.to_numpy()[::side]
        for number in range(min(len(values) - 4, max(2, rows // 100), 20), 0, -1):
            if own[-number:].sum() > max(2, rows // 100):
                continue
            shares = own[:-number].cumsum() / own[:-number].sum()
            first, median, third = values[shares.searchsorted([0.05, 0.5, 0.75])]
            top = values[-number - 1]
            is_bounded = top - median < 6 * (third - median) or top - median < 2 * (median - first)
            with np.errstate(over="ignore"):
                if values[-number] - top > (4 if is_bounded else 1000) * (top - first) > 0:
                    found += (side * values[-number:]).tolist()
                    break
    return found
