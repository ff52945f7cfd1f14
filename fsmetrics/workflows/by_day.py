"""A study for each of several as-of times."""

from collections.abc import Sequence

from fsmetrics.errors import InputError
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.comparison.by_day import on_day
from fsmetrics.tables.sources import Load
from fsmetrics.workflows.study import prepare_study
from fsmetrics.workflows.study_data import read_data


def studies_by_day(recipe: Recipe, times: Sequence[str], load: Load) -> list[Recipe]:
    """Every day is checked here, so that a wrong one is refused before any is fitted."""
    days = [on_day(recipe, time) for time in times]
    for time, day in zip(times, days, strict=True):
        try:
            prepare_study(day, read_data(day, load))
        except InputError as error:
            raise InputError(f"As of {time}: {error}") from error
    return days
