"""A recipe from options by name, and back. Commands, plans and Python all come through here.

An option that is None or absent keeps its value in the recipe that is started from, or else its default.
"""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from fsmetrics.discovery.settings import DiscoveryOptions
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, Remedy, listed, require_known
from fsmetrics.recipe.flags import flag_words
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import make_settings
from fsmetrics.records import plain_json
from fsmetrics.spec import settings_of, values_of
from fsmetrics.tables.examples import EXAMPLES
from fsmetrics.tables.options import ReadOptions, Roles
from fsmetrics.tables.sources import Source, Sources, TableSet

Options: TypeAlias = Mapping[str, Any]
PARTS = (ReadOptions, Roles, Settings, DiscoveryOptions)
"""Each of their settings is an option."""
OPTIONS = (
    "file",
    "outcomes",
    "lookups",
    "discover",
    "paper",
    *(n for part in PARTS for n in settings_of(part)),
)


@dataclass(frozen=True)
class AsRead:
    """A gradebook or lookup with reading options of its own, to which the log's are not added."""

    source: Source


def given_for(part: type, given: Options) -> dict[str, Any]:
    return {name: given[name] for name in settings_of(part) if given.get(name) is not None}


def check_known(given: Options, known: Sequence[str] = OPTIONS) -> None:
    for name in given:
        require_known(name, known, "option")


def make_recipe(given: Options, start: Recipe | None = None) -> Recipe:
    """Without a recipe to start from, an example brings its own roles."""
    check_known(given)
    tables = sources_of(given, start)
    example = EXAMPLES[tables.log.address].roles if tables.log.kind == "example" else Roles()
    roles = _roles(given_for(Roles, given), start.roles if start else example)
    settings = make_settings(
        start.settings if start else None, paper=bool(given.get("paper")), **given_for(Settings, given)
    )
    search, discovery = given_for(DiscoveryOptions, given), start.discovery if start else None
    if not (given.get("discover") or discovery):
        if stray := [*search, *["lookups"] * bool(tables.lookups), *["outcomes"] * bool(tables.gradebooks)]:
            raise InputError(
                f"{listed(stray)}: only for a log. Turn on 'discover', or leave them out.",
                Remedy("discover", True),
            )
        return Recipe(tables.log, roles, settings)
    search = {name: None if isinstance(value, str) and not value else value for name, value in search.items()}
    discovery = replace(discovery or DiscoveryOptions(), **search)
    recipe = Recipe(tables.log, roles, settings, discovery, tables.lookups, tables.gradebooks)
    _ = recipe.search  # refuses roles that don't suit the search
    return recipe


def _roles(given: dict[str, Any], start: Roles) -> Roles:
    """Columns are left out besides those that already are, until they are included."""
    if isinstance(given.get("levels"), str):
        given["levels"] = [level.strip() for level in given["levels"].split(",")]
    own = Roles(**given)
    label = str(given.get("label", start.label))
    if not label:
        raise InputError(
            "No label is named. Give the column to predict as the label; 'inspect' lists the columns.",
            Remedy("label"),
        )
    rule = start if label == start.label and not own.ways_given else own
    given |= {
        "label": label,
        "student": start.student if own.student is None else str(own.student) or None,
        "independent_rows": own.independent_rows
        or (start.independent_rows if own.student is None else not own.student),
        **rule.rule,
        "exclude": [*(name for name in start.exclude if name not in own.include), *own.exclude],
        "include": [*(name for name in start.include if name not in own.exclude), *own.include],
    }
    return replace(start, **given)


def sources_of(given: Options, start: Recipe | None = None, same_data: bool = True) -> Sources:
    """Each table is read as the one in its place in `start` was. With `same_data`, those not given are its own."""
    reading, earlier = ReadOptions(**given_for(ReadOptions, given)), start.tables if start else None
    if (file := given.get("file")) is None and (earlier is None or earlier.log.kind == "elsewhere"):
        raise InputError(
            f"No table is named. Give {f'the file {earlier.log.name!r}' if earlier else 'a file'}."
        )
    own = {name: getattr(reading, name) for name in given_for(ReadOptions, given)}
    log = _source(file or (earlier and earlier.log), earlier.log.reading if earlier else None, own)
    shared = {
        name: value for name, value in own.items() if getattr(reading.for_other_tables(), name) == value
    }

    def others(option: str, before: Sequence[Source]) -> tuple[Source, ...]:
        files = given.get(option) or [_found(source, log, option) for source in before if same_data]
        files = files if isinstance(files, list | tuple) else [files]
        readings = [source.reading for source in before]
        if len(files) != len(before):
            readings = [log.reading.for_other_tables()] * len(files)
        return tuple(
            file.source if isinstance(file, AsRead) else _source(file, reading, shared)
            for file, reading in zip(files, readings, strict=True)
        )

    before = earlier or TableSet(log)
    return TableSet(log, others("lookups", before.lookups), others("outcomes", before.gradebooks))


def _source(file: Any, earlier: ReadOptions | None, options: Options) -> Source:
    source = file if isinstance(file, Source) else Source.named(file)
    return replace(source, reading=(earlier or ReadOptions()).adding(**options))


def _found(source: Source, log: Source, option: str) -> Source:
    """Where it was or, for a recipe that knows only its name or has been moved, beside the log."""
    if source.kind != "elsewhere" and (source.kind != "file" or Path(source.address).is_file()):
        return source
    if log.kind == "file" and (beside := Path(log.address).with_name(Path(source.name).name)).is_file():
        return Source.named(beside, source.reading)
    raise InputError(f"The log was joined to '{source.name}', which is not beside it. Give it as '{option}'.")


def options_of(recipe: Recipe) -> dict[str, Any]:
    """As plain values, with each table by its name."""
    options: dict[str, Any] = {"file": recipe.source.name}
    if recipe.discovery is not None:
        options |= {
            "discover": True,
            "outcomes": [source.name for source in recipe.gradebooks],
            "lookups": [source.name for source in recipe.lookups],
        }
    for part in filter(None, (recipe.source.reading, recipe.roles, recipe.settings, recipe.discovery)):
        options |= values_of(part)
    return plain_json(options)


def as_flags(remedy: Remedy) -> str:
    """How a command words it."""
    item = next(
        (settings_of(part)[remedy.option] for part in PARTS if remedy.option in settings_of(part)), None
    )
    flag = item.flags[0] if item else f"--{remedy.option.replace('_', '-')}"
    if remedy.value is None:
        return f"Give {flag}."
    words = shlex.join(flag_words(item, remedy.value)) if item else flag
    return f"{remedy.title}: add {words}" if remedy.title else f"Add {words}."
