"""Score new rows with a saved model."""

from dataclasses import dataclass

import pandas as pd

from fsmetrics.discovery import FittedFeatures
from fsmetrics.discovery.retiming import Retiming
from fsmetrics.discovery.spec import LogTables
from fsmetrics.errors import InputError, counted
from fsmetrics.results.model import SavedModel
from fsmetrics.tables.aligning import aligned_columns

_OWN_COLUMNS = ("row", "probability", "predicted")


@dataclass(frozen=True)
class ScoredRows:
    table: pd.DataFrame
    """`row`, `probability` and `predicted`, then any columns that say whose row it is."""
    notes: list[str]

    @property
    def sentence(self) -> str:
        return f"Scored {counted(len(self.table), 'row')}, and predicted {self.table['predicted'].sum():,} positive."


def predict_rows(saved: SavedModel, tables: LogTables, retiming: Retiming | None = None) -> ScoredRows:
    if saved.record.legacy_reading:
        tables = tables.as_legacy()
    notes, frame, identity = [note for table in tables.all for note in table.notes], tables.log.frame, None
    if saved.discovered is not None:
        frame, identity, join_notes = _outcome_rows(saved.discovered, tables, retiming)
        notes += join_notes
    elif len(tables.all) > 1 or retiming not in (None, Retiming()):
        raise InputError(
            "This model was fitted to one table, without discovery. Give just the table to score."
        )
    columns, new_levels = aligned_columns(frame, saved.model.features, saved.levels)
    probabilities, predicted = saved.model.predict(columns)
    scores = pd.DataFrame(
        {"row": frame.index, "probability": probabilities, "predicted": predicted.astype(int)}
    )
    return ScoredRows(pd.concat([scores, identity], axis=1), [*notes, *new_levels])


def _outcome_rows(
    discovered: FittedFeatures, tables: LogTables, retiming: Retiming | None
) -> tuple[pd.DataFrame, pd.DataFrame, tuple[str, ...]]:
    """The rows with their features, their keys (without which they are no use), and the join's notes."""
    discovered, joined = tables.join_for(discovered, retiming)
    frame = joined.outcomes.drop(columns=discovered.names, errors="ignore").join(discovered.values(joined))
    keys = joined.outcome_keys if tables.outcomes is None else [key for _, key in joined.matches[-1].pairs]
    identity = joined.outcomes[[key for key in keys if key not in _OWN_COLUMNS]]
    return frame, identity.reset_index(drop=True), joined.notes
