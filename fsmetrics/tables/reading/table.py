"""What the reader returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.errors import Remedy
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.options import ReadOptions


@dataclass(frozen=True, eq=False)
class Table:
    """Typed data rows, each column's kind, and a plain sentence for everything that was assumed."""

    frame: pd.DataFrame
    notes: tuple[str, ...]
    kinds: Mapping[str, str]
    remedies: tuple[Remedy, ...] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)
    """The options that it was read with, and what was worked out from it."""
    lines: np.ndarray | None = None
    """Each row's line in a text file, or its row in a sheet, counting from 1."""
    positions: np.ndarray | None = None
    """Each row's position among the rows given, if `skip_rows_with` left any out."""
    skipped: int = 0
    quotations: tuple[str, ...] = ()
    """The parts of its notes that quote cells."""
    findings: tuple[Finding, ...] = ()


def describe_columns(table: Table) -> list[dict[str, Any]]:
    """Each column's name, kind, counts of missing and distinct values and, for numbers, mean."""
    return [_describe(name, table.kinds[name], values) for name, values in table.frame.items()]


def _describe(name: str, kind: str, values: pd.Series) -> dict[str, Any]:
    description: dict[str, Any] = {
        "name": name,
        "kind": kind,
        "missing": int(values.isna().sum()),
        "distinct": int(values.nunique()),
    }
    if kind == "number":
        # Dividing first keeps the sum of huge values finite, as JSON needs.
        huge = values.abs().max() > 1e290
        description["mean"] = float((values / values.count()).sum() if huge else values.mean())
    return description
