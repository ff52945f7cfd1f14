"""Find readable features in a log."""

import time
from dataclasses import replace

from fsmetrics.discovery.search.discover import Discovery, discover
from fsmetrics.discovery.search.size import search_size
from fsmetrics.discovery.spec import DiscoverySpec
from fsmetrics.engine.settings import Settings
from fsmetrics.execution.progress import Progress, seconds_left
from fsmetrics.recipe.record import Recipe
from fsmetrics.workflows.resources import Resources

_MANY_ROWS = 5000
"""With more rows than this, repeats add little but time."""


def discover_features(recipe: DiscoverySpec, resources: Resources) -> Discovery:
    tables = recipe.tables.load(resources.load)
    joined = tables.join(recipe.settings)
    size, began = search_size(joined, recipe.settings), time.monotonic()
    size.require_feasible()

    def report(share: float) -> None:
        left = seconds_left(size.seconds, share, time.monotonic() - began)
        resources.watch(Progress("Scoring candidate features", share, left))

    found = discover(joined, recipe.settings, report, resources.threads)
    return replace(found, notes=(*recipe.reading_notes(tables), *found.notes))


def study_of(recipe: DiscoverySpec, found: Discovery) -> Recipe:
    """The study that compares metrics on what this discovery searched. A numeric outcome is split at its median."""
    if not found.binary:
        recipe = replace(recipe, settings=replace(recipe.settings, split="median"))
    return Recipe.after(recipe, Settings(repeats=1) if len(found.points) > _MANY_ROWS else Settings())
