"""Read a recipe's tables, and mend what is plainly wrong with their values. Each mend goes into the recipe."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fsmetrics.discovery.tables import LogTables
from fsmetrics.errors import Remedy, require_known
from fsmetrics.recipe.record import Recipe
from fsmetrics.tables.checks.categories import coded_category
from fsmetrics.tables.checks.students import repeated_students
from fsmetrics.tables.checks.values import odd_values
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.ids import holds_names, looks_like_id, tells_students_apart
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Load, Source


class Mended(NamedTuple):
    recipe: Recipe
    tables: LogTables
    findings: list[Finding]


def mended(recipe: Recipe, load: Load) -> Mended:
    tables, roles, search = LogTables.read(recipe.tables, load), recipe.roles, recipe.discovery
    for name in (name for source in recipe.sources for name in source.reading.missing_in):
        require_known(name, tables.columns, "column")
    findings = _names_in_a_log(recipe, tables) if search else repeated_students(tables.log, roles)
    for mend in (finding.mend for finding in findings if finding.mend):
        value: Any = (*roles.exclude, *mend.value) if mend.option == "exclude" else mend.value
        roles = replace(roles, **{mend.option: value})
    spared = {roles.student}
    if search is not None:  # keys and times are not measurements
        shared = (name for name in tables.columns if sum(name in table.kinds for table in tables.all) > 1)
        spared |= {
            *shared,
            *(name for pair in search.on for name in pair),
            search.time,
            search.start,
            search.until,
        }
    sources, read = [], []
    for source, table in zip(recipe.sources, tables.all, strict=True):
        is_of_students = search is None or any(table is own for own in tables.gradebooks)
        numbers = [roles.label] if is_of_students else list(table.kinds)
        source, table, found = with_values_mended(source, table, load, spared, numbers, roles.positive)
        findings += [
            *table.findings,
            *(item for item in found if not set(item.columns) <= set(roles.exclude)),
        ]
        sources.append(source)
        read.append(table)
    count = 1 + len(recipe.lookups)
    tables = LogTables(read[0], tuple(read[1:count]), tuple(read[count:]))
    return Mended(replace(recipe.with_sources(sources), roles=roles), tables, findings)


def with_values_mended(
    source: Source,
    table: Table,
    load: Load,
    spared: Collection[str | None] = (),
    numbers: Collection[str] = (),
    real: Sequence[str] = (),
) -> tuple[Source, Table, list[Finding]]:
    """The `spared` columns stay as they are, and the `numbers` stay numbers. `real` values are never missing."""
    findings, kept = [], (*table.reading.not_missing, *real)
    for name in (name for name, kind in table.kinds.items() if kind == "number" and name not in spared):
        if not looks_like_id(table, name):
            column, is_free = table.frame[name], name not in (*table.reading.kinds, *numbers)
            findings += (is_free and coded_category(column)) or odd_values(column, kept)
    if not findings:
        return source, table, []
    reading = source.reading
    for mend in (finding.mend for finding in findings if finding.mend):
        reading = reading.adding(**{mend.option: mend.value})
    source = replace(source, reading=reading)
    return source, load(source), findings


def _names_in_a_log(recipe: Recipe, tables: LogTables) -> list[Finding]:
    """As keys or filters, they would be written into the saved features."""
    roles, findings = recipe.roles, {}
    spared = {roles.student, roles.label, *roles.exclude, *roles.include, *recipe.search.named_columns()}
    spared |= {name for pair in recipe.search.on for name in pair}
    for table in (tables.log, *tables.lookups):
        ids = table.frame.get(roles.student)
        for name in (name for name in table.frame.select_dtypes("str") if name not in spared):
            if holds_names(table, name) or (ids is not None and tells_students_apart(table.frame[name], ids)):
                cause, undo = (
                    f"'{name}' identifies students.",
                    Remedy("include", (name,), f"Include '{name}'"),
                )
                findings[name] = Finding(
                    "mended", (name,), cause, "It is left out.", (undo,), Remedy("exclude", (name,))
                )
    return list(findings.values())
