"""New tables become the rows that a model scores, with their features and their ids."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.deployment.doubts import Doubt
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.features.new_timing import Retiming
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.spec import LogSources, LogTables
from fsmetrics.errors import InputError, counted, require_known
from fsmetrics.tables.options import value_text
from fsmetrics.tables.sources import Load, Source

AsWritten: TypeAlias = Callable[[str], pd.Series]
"""Gives a column of the gradebook, or without one of the log or table, as the text that its source holds."""


@dataclass(frozen=True)
class NewRows:
    frame: pd.DataFrame
    """The rows to score, by their numbers in the gradebook, or without one in the log or table."""
    everyone: pd.DataFrame
    """With those that the join left out."""
    notes: list[str]
    student: str | None
    """The column of `everyone` that holds the ids."""
    keys: list[str] = field(default_factory=list)
    """The gradebook's keys, without which a row is no use."""
    absent: pd.Series = field(default_factory=lambda: pd.Series([], pd.Index([], "int64"), "str"))
    """Why the join left each out."""
    ids: pd.Series | None = None
    lines: Ints | None = None
    warnings: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    @cached_property
    def student_codes(self) -> Ints:
        """A row without an id is a student of its own."""
        count = len(self.frame)
        codes = np.full(count, -1) if self.ids is None else pd.factorize(self.ids[self.frame.index])[0]
        return np.where(codes < 0, count + np.arange(count), codes)

    def whose(self, rows: pd.Index) -> dict[str, Any]:
        """The ids; or else the file's own line numbers, which count the blank rows that a row's number skips."""
        if self.ids is not None:
            return {"student": self.ids[rows].array}
        return {} if self.lines is None else {"line": self.lines[rows]}


def new_rows(
    saved: SavedModel,
    tables: LogTables,
    retiming: Retiming | None,
    student: str | None,
    as_written: AsWritten | None,
) -> NewRows:
    """`student` takes the place of the model's own column of ids."""
    notes = [note for table in tables.all for note in table.notes]
    if saved.discovered is not None:
        rows = _outcome_rows(saved.discovered, tables, retiming, notes)
    elif len(tables.all) > 1 or retiming not in (None, Retiming()):
        raise InputError(
            "This model was fitted to one table, without discovery. Give just the table to score."
        )
    else:
        rows = NewRows(tables.log.frame, tables.log.frame, notes, saved.student, lines=tables.log.lines)
    if student is not None:
        require_known(student, rows.everyone, "column")
    if (name := student or rows.student) is None:
        return rows
    if name not in rows.everyone:
        warning = (
            f"The new data have no column '{name}', so the rows have no ids. Name the column that holds them."
        )
        return replace(rows, warnings=[warning])
    own = (tables.outcomes or tables.log).frame
    if as_written and name in own and rows.everyone.index.isin(own.index).all():
        return replace(rows, student=name, ids=as_written(name))
    return replace(rows, student=name, ids=texts_of(rows.everyone[name]))


def _outcome_rows(
    discovered: FittedFeatures, tables: LogTables, retiming: Retiming | None, notes: list[str]
) -> NewRows:
    discovered, joined = tables.join_for(discovered, retiming)
    measured = discovered.measured(joined)
    frame = joined.outcomes.drop(columns=discovered.names, errors="ignore").join(
        discovered.filled_in(measured)
    )
    keys = dict(joined.matches[-1].pairs) if tables.outcomes else {key: key for key in joined.outcome_keys}
    student = keys.get(joined.student, joined.student)
    everyone = joined.outcomes if joined.enrolled is None else joined.enrolled
    if student not in everyone:
        everyone = everyone.assign(**{student: joined.students.astype(object)})
    why = "an end by the as-of time" if joined.timing.until else "no row in the log"
    absent = pd.Series(why, everyone.index.difference(frame.index), "str")
    doubts = list(_doubts_about_log(discovered, joined, measured))
    return NewRows(
        frame, everyone, [*notes, *joined.notes], student, list(keys.values()), absent, doubts=doubts
    )


def _doubts_about_log(discovered: FittedFeatures, joined: Joined, measured: pd.DataFrame) -> Iterator[Doubt]:
    """Discovery fills its own gaps, which would hide these."""
    if silent := len(joined.inactive):
        rows = np.isin(np.arange(len(measured)), joined.inactive)
        warning = (
            f"The log has nothing yet for {counted(silent, 'scored row')}, so their counts are 0. "
            "If these students have been active, check their ids in the log."
        )
        yield Doubt(rows, "nothing in the log yet", warning)
    for feature in discovered.features:
        if measured[feature.name].isna().all():
            title = feature.description.removesuffix(".")
            warning = (
                f"No row has a value for '{title}', so all got its training median. Check the log's columns."
            )
            yield Doubt(np.ones(len(measured), bool), "a feature of the log is empty", warning)


def read_new(
    saved: SavedModel, sources: LogSources, load: Load, student: str | None = None
) -> tuple[LogTables, AsWritten]:
    """The tables, and a way to a column of ids as text, since 07 or 1.10 would pass for a number."""
    source, tables = sources.outcomes or sources.log, None

    def with_text(name: str) -> Source:
        return replace(source, reading=replace(source.reading, kinds={**source.reading.kinds, name: "text"}))

    # One reading is enough where the ids are neither a join's keys nor a feature, and are there.
    ids = student or saved.student
    if ids and saved.discovered is None and all(item.column != ids for item in saved.model.features):
        with suppress(InputError):
            tables = replace(sources, log=with_text(ids)).load(load)
    tables = tables or sources.load(load)
    table = tables.outcomes or tables.log

    def as_written(name: str) -> pd.Series:
        return (table if table.kinds[name] == "text" else load(with_text(name))).frame[name].astype("str")

    return tables, as_written


def texts_of(column: pd.Series) -> pd.Series:
    """Whole numbers have no decimals, even in a column with gaps."""
    codes, values = pd.factorize(column)
    texts = pd.array(list(map(value_text, values.tolist())), "str")
    return pd.Series(texts.take(codes, allow_fill=True), column.index)
