"""Recipes as TOML: a plan of many data sets, or the `recipe.toml` that repeats one study."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import tomli_w

from fsmetrics.engine.classifiers import GRIDS
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, require_known
from fsmetrics.recipe.options import AsRead, Options, check_known, make_recipe, options_of
from fsmetrics.recipe.record import Recipe
from fsmetrics.records import Format, plain_json
from fsmetrics.spec import settings_of, values_of
from fsmetrics.tables.examples import PREFIX
from fsmetrics.tables.options import ReadOptions, Roles
from fsmetrics.tables.sources import DATA_FRAME, Source

RECIPE_FILE = "recipe.toml"
Locate: TypeAlias = Callable[[str], Source]
"""The table that a plan's `file` stands for."""
_FORMAT = Format("recipe", "recipe", dict)
_SHAPE = "A plan has [settings] for all, and a [[datasets]] section for each file."
_FOLDER_NAME = re.compile(r"\w[\w -]{0,60}(?<! )")


def read_plan(path: Path) -> dict[str, Recipe]:
    """By name. A fault in the plan itself is refused here, before any data set is read."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Can't read the plan '{path}': {error.strerror}. Check the path.") from None
    return plan_of(content, str(path), partial(_beside, path.parent), path.parent)


def read_recipes(path: Path) -> list[Recipe]:
    """One study, on one as-of day or several. `path` may be its output folder."""
    path = path.expanduser()
    return one_study(read_plan(path / RECIPE_FILE if path.is_dir() else path))


def one_study(plan: Mapping[str, Recipe]) -> list[Recipe]:
    first, *others = recipes = list(plan.values())
    if any(other.on_day("0") != first.on_day("0") for other in others):
        raise InputError(
            "This plan holds several studies, and a recipe holds one. Run it with 'fsmetrics batch'."
        )
    return recipes


def plan_of(content: bytes, title: str, locate: Locate, folder: Path | None = None) -> dict[str, Recipe]:
    """`folder` holds any grid's file. Without it, none is read."""
    try:
        plan = tomllib.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"The plan '{title}' is not valid TOML in UTF-8: {error}. {_SHAPE}") from None
    if is_whole := "format" in plan:
        _FORMAT.check(plan)
    for section in plan.keys() - {"format", "version"}:
        require_known(section, ("settings", "datasets"), "section of a plan")
    common, entries = plan.get("settings", {}), plan.get("datasets")
    if not (entries and isinstance(entries, list) and all(isinstance(e, dict) for e in [common, *entries])):
        raise InputError(f"The plan '{title}' lists no data sets. {_SHAPE}")
    recipes: dict[str, Recipe] = {}
    for number, entry in enumerate(entries, 1):
        given = {key.replace("-", "_"): value for key, value in (*common.items(), *entry.items())}
        try:
            name = _name(given.pop("name", None), given.get("file"), recipes)
            given = _located(given, locate, folder)
            # A recipe that we wrote says everything, so an example's own roles must add nothing.
            recipes[name] = make_recipe(given, Recipe(DATA_FRAME, Roles()) if is_whole else None)
        except (InputError, TypeError, AttributeError, KeyError) as error:
            cause = (
                error if isinstance(error, InputError) else "A value is of the wrong type. Check its quotes."
            )
            raise InputError(f"Data set {number} of the plan: {cause}") from None
    return recipes


def _name(name: Any, file: Any, earlier: Collection[str]) -> str:
    if not isinstance(file, str):
        raise InputError('It names no file. Add a line such as file = "class.csv".')
    name = name or Path(file.removeprefix(PREFIX)).name.partition(".")[0]
    if not _FOLDER_NAME.fullmatch(name):
        raise InputError(
            f"'{name}' can't name its folder. Give a name of letters, digits, spaces and hyphens."
        )
    if name.casefold() in map(str.casefold, earlier):
        raise InputError(f"An earlier one is also called '{name}'. Give it another, with name = \"…\".")
    return name


def _beside(folder: Path, file: str) -> Source:
    return Source.named(file if file.startswith(PREFIX) else folder / Path(file).expanduser())


def _located(given: dict[str, Any], locate: Locate, folder: Path | None) -> dict[str, Any]:
    def source(entry: str | dict[str, Any]) -> Source | AsRead:
        if isinstance(entry, str):
            return locate(entry)
        options = {key.replace("-", "_"): value for key, value in entry.items() if key != "file"}
        check_known(options, list(settings_of(ReadOptions)))
        return AsRead(replace(locate(entry["file"]), reading=ReadOptions(**options)))

    located: dict[str, Any] = {"file": locate(given["file"])}
    for key in given.keys() & {"outcomes", "lookups"}:
        located[key] = list(map(source, given[key] if isinstance(given[key], list) else [given[key]]))
    if isinstance(grid := given.get("grid"), str) and grid not in GRIDS:
        if folder is None:
            require_known(grid, GRIDS, "grid")
        located["grid"] = (folder or Path()) / grid
    return given | located


def recipe_toml(recipes: Sequence[Recipe]) -> bytes:
    """Every setting is spelled out, so that a changed default can't change the study."""
    datasets = [_dataset(recipe, f"study {number}") for number, recipe in enumerate(recipes, 1)]
    settings = _set(plain_json(values_of(recipes[0].settings)))
    return tomli_w.dumps(_FORMAT.write({"settings": settings, "datasets": datasets})).encode()


def _dataset(recipe: Recipe, name: str) -> Options:
    options = {key: value for key, value in options_of(recipe).items() if key not in settings_of(Settings)}
    options["file"] = _file(recipe.source)
    if recipe.discovery is not None:
        for key, sources in (("outcomes", recipe.gradebooks), ("lookups", recipe.lookups)):
            options[key] = [{"file": _file(s), **_set(plain_json(values_of(s.reading)))} for s in sources]
    return {"name": name, **_set(options)}


def _file(source: Source) -> str:
    return source.address if source.kind == "file" else source.name


def _set(options: Options) -> Options:
    """TOML has no None."""
    return {name: value for name, value in options.items() if value is not None}
