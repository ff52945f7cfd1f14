"""Find readable features in a log."""

from pathlib import Path
from typing import Any

import pandas as pd

from fsmetrics.api.options import taking
from fsmetrics.api.tables import Data, GivenTables, Tables
from fsmetrics.api.viewed import Viewed
from fsmetrics.discovery.search.discover import Discovery
from fsmetrics.discovery.settings import DiscoveryOptions
from fsmetrics.errors import require_known
from fsmetrics.recipe.options import make_recipe
from fsmetrics.reporting.folder import write_files
from fsmetrics.reporting.model_documents import notebook_html
from fsmetrics.reporting.outputs import discovery_files
from fsmetrics.reporting.views.discovery import best_feature_sentence, fit_view, held_out_view, pareto_view
from fsmetrics.reporting.views.view import View
from fsmetrics.tables.options import ReadOptions, Roles
from fsmetrics.workflows import discover
from fsmetrics.workflows.resources import on_this_machine


class FeaturesFound(Viewed):
    """The result of `discover_features`. Its tables are those that `fsmetrics discover` writes."""

    def __init__(self, found: Discovery) -> None:
        self._found = found
        self.features, self.table, self.filled = found.features, found.table, found.filled
        self.notes, self.warnings = list(found.notes), list(found.warnings)

    def view_of_feature(self, name: str) -> View:
        """One feature against the outcome."""
        names = self._found.features["name"].tolist()
        require_known(name, names, "feature")
        return fit_view(self._found, names.index(name))

    def example(self, name: str) -> pd.DataFrame:
        """A few log rows that show how a feature is computed."""
        require_known(name, self._found.examples, "feature")
        return self._found.examples[name]

    def save(self, folder: str | Path) -> None:
        """Write the tables, and the `definitions.json` that `load_features` opens."""
        write_files(Path(folder), discovery_files(self._found), "discovery")

    def _views(self) -> list[View]:
        return [pareto_view(self._found), held_out_view(self._found), fit_view(self._found, 0)]

    def _repr_html_(self) -> str:
        shown = self.features[["description", "score", "predictiveness", "interpretability"]]
        views = [View("features", "The features", best_feature_sentence(self._found), None, shown)]
        return notebook_html("Features found", self._found.outcome_rule, views, self.notes, self.warnings)


@taking(ReadOptions, Roles, DiscoveryOptions, but=("label", "include", "pool_levels", "search_only"))
def discover_features(
    log: Data,
    outcome: str,
    *,
    student: str,
    outcomes: Tables = (),
    lookups: Tables = (),
    seed: int = 0,
    jobs: int | None = None,
    **options: Any,
) -> FeaturesFound:
    """Search a log on 80% of its students and check the winners on the rest, as `fsmetrics discover` does.

    To compare metrics on such features, call `compare_metrics` with `discover=True`: a study on this
    result's `table` would be tested on the students that the features were found in.

    Args:
        log: A DataFrame or a file, with one row for each event.
        outcome: The column to predict, in the log or in `outcomes`. Without `positive` or `split`, a number stays one.
        student: The column of ids.
        outcomes: The gradebook or roster, or several with the same keys.
        lookups: Tables to join many-to-one.
        seed: For the held-out students.
        jobs: Threads. Default: every core.
    """
    tables = GivenTables(log, lookups, outcomes)
    recipe = make_recipe(
        {**tables.options, **options, "label": outcome, "student": student, "seed": seed, "discover": True}
    )
    with on_this_machine(tables.load, jobs) as local:
        return FeaturesFound(discover.discover_features(recipe, local))
