"""Find readable features in a log."""

import time
from dataclasses import replace

from fsmetrics.discovery.search.discover import Discovery, discover
from fsmetrics.discovery.search.size import search_size
from fsmetrics.engine.settings import Settings
from fsmetrics.execution.machine import slowness
from fsmetrics.execution.progress import Progress, seconds_left
from fsmetrics.recipe.record import Recipe
from fsmetrics.workflows.mending import mended
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study_data import unknown_by_then

_MANY_ROWS = 5000
"""With more rows than this, repeats add little but time."""


def discover_features(recipe: Recipe, resources: Resources) -> Discovery:
    recipe, tables, mends = mended(recipe, resources.load)
    joined = tables.join(search := recipe.search)
    size, began = search_size(joined, search), time.monotonic()
    size.require_feasible()

    def report(share: float) -> None:
        left = seconds_left(slowness() * size.seconds, share, time.monotonic() - began)
        resources.watch(Progress("Scoring candidate features", share, left))

    found = discover(joined, search, report, resources.threads)
    return replace(
        found,
        notes=(
            *tables.notes(recipe.tables),
            *map(str, (*mends, *unknown_by_then(joined, search))),
            *found.notes,
        ),
    )


def study_of(recipe: Recipe, found: Discovery) -> Recipe:
    """The study that compares metrics on what this discovery searched."""
    if not found.binary:
        recipe = replace(recipe, roles=replace(recipe.roles, as_number=True))
    return replace(recipe, settings=Settings(repeats=1) if len(found.points) > _MANY_ROWS else Settings())
