"""A plan file: many data sets, with their roles and settings."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.spec import DiscoverySpec, LogSources
from fsmetrics.engine.classifiers import GRIDS
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, listed, require_known
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import make_settings
from fsmetrics.spec import settings_of
from fsmetrics.tables.examples import PREFIX, find_example
from fsmetrics.tables.options import ReadOptions, Roles
from fsmetrics.tables.sources import Source

_SHAPE = "A plan has [settings] for all, and a [[datasets]] section for each file."
_OWN_KEYS = ("name", "file", "paper", "discover", "outcomes", "lookups")
_SPECS = (Roles, Settings, ReadOptions, DiscoverySettings)
_FOLDER_NAME = re.compile(r"\w[\w -]{0,60}(?<! )")


def read_plan(path: Path) -> dict[str, Recipe]:
    """By name. A fault in the plan itself is refused here, before any data set is read."""
    try:
        plan = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Can't read the plan '{path}': {error.strerror}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"The plan '{path}' is not valid TOML in UTF-8: {error}. {_SHAPE}") from None
    for section in plan:
        require_known(section, ("settings", "datasets"), "section of a plan")
    common, entries = plan.get("settings", {}), plan.get("datasets")
    if not (entries and isinstance(entries, list) and all(isinstance(e, dict) for e in [common, *entries])):
        raise InputError(f"The plan '{path}' lists no data sets. {_SHAPE}")
    recipes: dict[str, Recipe] = {}
    for number, entry in enumerate(entries, 1):
        given = {key.replace("-", "_"): value for key, value in (*common.items(), *entry.items())}
        try:
            name = _name(given, recipes)
            recipes[name] = _spec(given, path.parent)
        except (InputError, TypeError, AttributeError) as error:
            cause = (
                error if isinstance(error, InputError) else "A value is of the wrong type. Check its quotes."
            )
            raise InputError(f"Data set {number} of the plan: {cause}") from None
    return recipes


def _name(given: Mapping[str, Any], earlier: Mapping[str, Recipe]) -> str:
    if not isinstance(given.get("file"), str):
        raise InputError('It names no file. Add a line such as file = "class.csv".')
    name = given.get("name") or Path(given["file"].removeprefix(PREFIX)).name.partition(".")[0]
    if not _FOLDER_NAME.fullmatch(name):
        raise InputError(
            f"'{name}' can't name its folder. Give a name of letters, digits, spaces and hyphens."
        )
    if name.casefold() in map(str.casefold, earlier):
        raise InputError(f"An earlier one is also called '{name}'. Give it another, with name = \"…\".")
    return name


def _spec(given: Mapping[str, Any], folder: Path) -> Recipe:
    for key in given:
        require_known(
            key, [*_OWN_KEYS, *(name for recipe in _SPECS for name in settings_of(recipe))], "option"
        )
    roles, settings, reading, search = ({k: given[k] for k in settings_of(s) if k in given} for s in _SPECS)
    if isinstance(grid := settings.get("grid"), str) and grid not in GRIDS:
        settings["grid"] = folder / grid

    def source(file: str, options: ReadOptions) -> Source:
        return Source.named(file if file.startswith(PREFIX) else folder / Path(file).expanduser(), options)

    example = find_example(given["file"])
    chosen = Roles(**roles) if "label" in roles or not example else Roles(**vars(example.roles) | roles)
    if not chosen.label:
        raise InputError('It names no label. Add a line such as label = "passed".')
    table = source(given["file"], ReadOptions(**reading))
    study = make_settings(paper=given.get("paper", False), **settings)
    if not given.get("discover"):
        if stray := [*search, *given.keys() & {"outcomes", "lookups"}]:
            raise InputError(f"{listed(stray)}: only for a log. Add discover = true, or leave them out.")
        return Recipe(table, chosen, study)
    lookups, gradebooks = (
        [source(file, table.reading.for_other_tables()) for file in _several(given.get(key, []))]
        for key in ("lookups", "outcomes")
    )
    tables = LogSources.of(table, lookups, gradebooks)
    return Recipe(table, chosen, study, DiscoverySpec.for_roles(tables, chosen, study.seed, search))


def _several(files: str | list[str]) -> list[str]:
    return [files] if isinstance(files, str) else files
