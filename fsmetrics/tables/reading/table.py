"""What the reader returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.tables.reading.remedies import Remedy


@dataclass(frozen=True, eq=False)
class Table:
    """Typed data rows, each column's kind, and a plain sentence for everything that was assumed."""

    frame: pd.DataFrame
    notes: tuple[str, ...]
    kinds: Mapping[str, str]
    remedies: tuple[Remedy, ...] = ()
    is_legacy: bool = False
    """Whether kinds and ids go by the first release's rules, on which its runs and models rest."""
    reread_as_legacy: Callable[[], "Table"] | None = None
    lines: np.ndarray | None = None
    """Each row's line in a text file, or its row in a sheet, counting from 1."""

    def as_legacy(self) -> "Table":
        return self if self.is_legacy or self.reread_as_legacy is None else self.reread_as_legacy()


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
