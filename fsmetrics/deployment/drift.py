"""Which of a model's columns are no longer as they were in training. docs/models.md states the rule."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.deployment.summaries import ColumnSummary, level_shares, measures
from fsmetrics.errors import listed

FALSE_ALARMS = 0.02
"""For all of a model's columns together. Set well under 5%, so that a finite number of trials stays under that."""
LEAST_CHANGE, LEAST_NOVELTY = 0.10, 0.02
"""In a large file any change is significant. A share must move this far, or this far from nothing."""
COLUMNS = ["feature", "drifted", "change", "detail"]


@dataclass(frozen=True)
class _Share:
    """One share of the rows, in training and now, with the students behind each."""

    change: str
    detail: str
    before: float
    now: float
    students_before: float
    students_now: float

    @property
    def is_large(self) -> bool:
        return abs(self.now - self.before) >= (LEAST_CHANGE if self.before else LEAST_NOVELTY) - 1e-9

    @property
    def p(self) -> float:
        """Fisher's exact test, as twice its smaller tail."""
        from scipy.stats import hypergeom  # slow to import, and seldom needed

        earlier, later = max(1, round(self.students_before)), max(1, round(self.students_now))
        hits = round(self.now * later)
        urn = earlier + later, round(self.before * earlier) + hits, later
        return float(2 * min(hypergeom.cdf(hits, *urn), hypergeom.sf(hits - 1, *urn)))


def drift_table(
    summaries: Mapping[str, ColumnSummary], columns: pd.DataFrame, students: float
) -> pd.DataFrame:
    """A row for each column. `students` is how many independent students the new rows are worth."""
    found = []
    for name, summary in summaries.items():
        shares = list(_shares(summary, columns[name], students))
        level = FALSE_ALARMS / len(summaries) / len(shares)
        moved = [share for share in shares if share.is_large and share.p < level]
        if summary.kind != "level" and (rescaled := _change_of_scale(summary, columns[name])):
            found.append((name, True, "scale", rescaled))
        elif moved:
            most = max(moved, key=lambda share: (share.change == "new level", abs(share.now - share.before)))
            found.append((name, True, most.change, most.detail))
        else:
            found.append((name, False, "", ""))
    return pd.DataFrame(found, columns=COLUMNS).astype({"drifted": bool})


def drift_warnings(drift: pd.DataFrame, titles: Mapping[str, str]) -> list[str]:
    drifted = drift[drift["drifted"]]
    return [
        f"'{titles.get(name, name)}' has drifted: {detail}."
        for name, detail in zip(drifted["feature"], drifted["detail"], strict=True)
    ]


def _change_of_scale(summary: ColumnSummary, column: pd.Series) -> str | None:
    """Needs no test, so that it is seen in the smallest file."""
    values = measures(column.dropna(), summary.kind)
    if not len(values) or summary.far_outside(values).mean() < 0.5:
        return None
    span = f"{summary.text(values.min())} to {summary.text(values.max())}"
    return f"it runs from {span}, and ran from {summary.range_text} in training"


def _shares(summary: ColumnSummary, column: pd.Series, students: float) -> Iterator[_Share]:
    missing, present = float(column.isna().mean()), column.dropna()
    detail = _against("of the rows are blank", summary.missing, missing)
    yield _Share("missing", detail, summary.missing, missing, summary.students, students)
    if len(present):
        sizes = summary.students * (1 - summary.missing), students * (1 - missing)
        compare = _levels if summary.kind == "level" else _bands
        for change, what, before, now in compare(summary, present):
            yield _Share(change, _against(what, before, now), before, now, *sizes)


def _against(what: str, before: float, now: float) -> str:
    return f"{now:.0%} {what}, against {before:.0%} in training"


def _levels(summary: ColumnSummary, present: pd.Series) -> Iterator[tuple[str, str, float, float]]:
    shares = level_shares(present)
    new = [level for level in shares if level not in summary.shares]
    yield "new level", f"of its values are new ({listed(new, 4)})", 0.0, sum(shares[level] for level in new)
    for level, before in summary.shares.items():
        yield "shift", f"of its values are '{level}'", before, shares.get(level, 0.0)


def _bands(summary: ColumnSummary, present: pd.Series) -> Iterator[tuple[str, str, float, float]]:
    at = {name: summary.text(value) for name, value in summary.quantiles.items()}
    words = {
        "below the lower quartile": ("shift", f"below {at['lower']}"),
        "below the median": ("shift", f"below {at['median']}"),
        "above the median": ("shift", f"above {at['median']}"),
        "above the upper quartile": ("shift", f"above {at['upper']}"),
        "in the tails": ("scale", f"outside {at['tenth']} to {at['ninetieth']}"),
        "outside the range": ("scale", f"outside {summary.range_text}"),
    }
    for name, rows in summary.bands(measures(present, summary.kind)).items():
        change, where = words[name]
        yield change, f"of its values are {where}", summary.shares[name], float(np.mean(rows))
