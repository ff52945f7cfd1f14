"""New tables become the rows that a model scores, with their features and their ids."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.deployment.doubts import Doubt
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.settings import TIMING
from fsmetrics.discovery.tables import LogTables
from fsmetrics.errors import InputError, counted, require_known
from fsmetrics.recipe.options import Options
from fsmetrics.tables.options import value_text, value_texts
from fsmetrics.tables.sources import Load, Source, Sources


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
    positions: Ints | None = None
    """Of `everyone` among a DataFrame's rows, if reading skipped any."""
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


def new_rows(saved: SavedModel, sources: Sources, load: Load, given: Options) -> NewRows:
    """`sources` come from `sources_of` the model's recipe. `given` may hold a `student` column, and `TIMING`."""
    student, timing = (
        given.get("student"),
        {name: given[name] for name in TIMING if given.get(name) is not None},
    )
    if saved.discovered is None and (len(sources.all) > 1 or timing):
        raise InputError(
            "This model was fitted to one table, without discovery. Give just the table to score."
        )
    tables = _read(saved, sources, load, student or saved.student)
    notes = [note for table in tables.all for note in table.notes]
    if saved.discovered is None:
        rows = NewRows(tables.log.frame, tables.log.frame, notes, saved.student, lines=tables.log.lines)
    else:
        rows = _outcome_rows(saved.discovered, tables, timing, notes)
    own = tables.outcomes or tables.log
    rows = replace(rows, positions=own.positions)
    if student is not None:
        require_known(student, rows.everyone, "column")
    if (name := student or rows.student) is None:
        return rows
    if name not in rows.everyone:
        warning = (
            f"The new data have no column '{name}', so the rows have no ids. Name the column that holds them."
        )
        return replace(rows, warnings=[warning])
    if name not in own.frame or not rows.everyone.index.isin(own.frame.index).all():
        return replace(rows, student=name, ids=texts_of(rows.everyone[name]))
    if own.kinds[name] != "text":
        own = load(_with_text(sources.outcomes or sources.log, name))
    return replace(rows, student=name, ids=own.frame[name].astype("str"))


def _with_text(source: Source, ids: str) -> Source:
    """An id such as 07 or 1.10 would pass for a number."""
    return replace(source, reading=source.reading.adding(kinds={ids: "text"}))


def _read(saved: SavedModel, sources: Sources, load: Load, ids: str | None) -> LogTables:
    """One reading is enough where the ids are neither a join's keys nor a feature, and are there."""
    if ids and saved.discovered is None and all(item.column != ids for item in saved.model.features):
        with suppress(InputError):
            return LogTables(load(_with_text(sources.log, ids)))
    return LogTables.read(sources, load)


def _retimed(fitted: FittedFeatures, tables: LogTables, given: Options) -> FittedFeatures:
    """Without the roster, the silent would be missed. Without its column of leavers, the gone would be listed."""
    if fitted.outcome_keys and not tables.gradebooks:
        raise InputError(
            "This model was fitted with a roster, and without one the students who have no log row would be "
            "missed. Give the roster or gradebook as the outcome table; it needs no label."
        )
    texts = {
        name: value_text(given[name]).strip() or None for name in ("as_of", "start", "until") if name in given
    }
    timing = replace(fitted.timing, **texts)  # type: ignore[arg-type]
    if timing.as_of is None and (column := timing.start or timing.until):
        raise InputError(f"The column '{column}' is used with an as-of time, and there is none. Give one.")
    if timing.until and timing.until not in tables.columns:
        raise InputError(
            f"The new data have no column '{timing.until}', which says who has left. Add it, name the column that "
            "takes its place as 'until', or give an empty name there if nobody has left."
        )
    for name in value_texts(given.get("known")):
        require_known(name, tables.columns, "column")
    keep_inactive = given.get("keep_inactive") or timing.keep_inactive or timing.as_of is not None
    attempt = value_texts(given.get("attempt")) or fitted.attempt
    return replace(fitted, timing=replace(timing, keep_inactive=keep_inactive), attempt=attempt)


def _outcome_rows(
    discovered: FittedFeatures, tables: LogTables, timing: Options, notes: list[str]
) -> NewRows:
    own, discovered = discovered.timing, _retimed(discovered, tables, timing)
    joined = tables.join_for(discovered)
    if joined.timing.as_of != own.as_of:
        trained = "on a whole log" if own.as_of is None else f"as of {own.moment}"
        notes = [
            *notes,
            f"The model was fitted {trained}. Its scores hold only at the same point of a course.",
        ]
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


def texts_of(column: pd.Series) -> pd.Series:
    """Whole numbers have no decimals, even in a column with gaps."""
    codes, values = pd.factorize(column)
    texts = pd.array(list(map(value_text, values.tolist())), "str")
    return pd.Series(texts.take(codes, allow_fill=True), column.index)
