"""A finished run, as a notebook holds it."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path

import pandas as pd

from fsmetrics.api.tables import GivenTables
from fsmetrics.api.viewed import Viewed
from fsmetrics.errors import InputError, require_known
from fsmetrics.records import Document
from fsmetrics.reporting.folder import write_file, write_files
from fsmetrics.reporting.methods import methods_text
from fsmetrics.reporting.model_documents import notebook_html
from fsmetrics.reporting.outputs import run_files
from fsmetrics.reporting.report import report_file, run_views
from fsmetrics.reporting.views.features import truth_view
from fsmetrics.reporting.views.flagging import threshold_curves_view, threshold_scores_view
from fsmetrics.reporting.views.leaderboard import effects_view
from fsmetrics.reporting.views.path import path_view
from fsmetrics.reporting.views.two_runs import two_runs_view
from fsmetrics.reporting.views.view import OF_ANY_RUN, View
from fsmetrics.reporting.wording import data_in_brief
from fsmetrics.results.features import effects_table
from fsmetrics.results.flagging import HeldOut
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.run import Run, SomeRun
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.tables.sources import DATA_FRAME
from fsmetrics.workflows import compare
from fsmetrics.workflows import groups as workflow

_ROWS_SHOWN = 8


class FinishedRun(Run, Viewed):
    """The result of `compare_metrics` or `load_run`. A notebook shows its recommendation and its summary."""

    @classmethod
    def of(cls, run: Run) -> "FinishedRun":
        return cls(**{item.name: getattr(run, item.name) for item in fields(run)})

    @cached_property
    def decision(self) -> Decision:
        return decision_of(self)

    @property
    def leaderboard(self) -> pd.DataFrame:
        return Leaderboard(self).table.reset_index(drop=True)

    @property
    def by_size(self) -> pd.DataFrame:
        """What `sizes.csv` holds."""
        return self.decision.evidence.board.sizes.reset_index(drop=True)

    @property
    def verdict(self) -> Document:
        """What `verdict.json` holds."""
        return self.decision.document()

    @property
    def effects(self) -> pd.DataFrame:
        return effects_table(self)

    def _views(self) -> list[View]:
        useful = sum(name.startswith("useful_") for name in self.features)
        is_simulated = useful and all(
            name.startswith(("useful_", "redundant_", "noise_")) for name in self.features
        )
        views = [*self.views_of_model().values(), *run_views(self)]
        return [*views, truth_view(self, useful)] if is_simulated else views

    def views_of_model(
        self,
        classifier: str | None = None,
        metric: str | None = None,
        averaging: str | None = None,
        *,
        repeat: int = 0,
        fold: int = 0,
        threshold: float | None = None,
    ) -> dict[str, View]:
        """One model's `effects`, `path`, `threshold-scores` and `threshold-curves`. Default: the best search."""
        axes = {"classifier": self.classifiers, "averaging": self.averagings, "metric": self.metrics}
        choice = {}
        for (what, known), given, usual in zip(
            axes.items(), (classifier, averaging, metric), self.decision.search_in_focus[:3], strict=True
        ):
            choice[what] = given or usual
            require_known(choice[what], known, f"{what} in the run")
        require_known(str(repeat), list(map(str, range(self.recipe.settings.repeats))), "repeat in the run")
        require_known(str(fold), list(map(str, range(self.fold_count))), "fold in the run")
        views = [
            effects_view(self, **choice),
            path_view(self.path(repeat=repeat, fold=fold, **choice), self.metric(choice["metric"])),
        ]
        if self.outcome.is_binary:
            model = HeldOut.of_search(self, repeat, **choice)
            threshold = model.own_threshold if threshold is None else threshold
            views += [threshold_scores_view(model, threshold), threshold_curves_view(model, threshold)]
        return {view.name: view for view in views}

    def beside(self, other: Run, quantity: str = "mean_rank") -> View:
        """What changes from this run to the other: in `mean_rank`, `cal`, `predicted_rate` or `n_features`."""
        require_known(quantity, OF_ANY_RUN, "quantity")
        return two_runs_view(self, other, quantity)

    @property
    def methods(self) -> str:
        """A paper's methods section, in paragraphs."""
        return methods_text(self)

    def save(self, folder: str | Path) -> None:
        """Write the tables and the report, as `--out` does. `load_run` opens the folder."""
        write_files(Path(folder), run_files(self))

    def save_report(self, file: str | Path) -> None:
        """Write the report: for Word if the name ends in `.docx`, and else as HTML."""
        write_file(Path(file), report_file(self, str(file)))

    def export(self, file: str | Path) -> None:
        """Write one file to share, without ids or feature values."""
        write_file(Path(file), run_bytes(self, with_ids=False))

    def _repr_html_(self) -> str:
        best = self.leaderboard[
            [
                "classifier",
                "averaging",
                "metric",
                self.outcome.quality,
                self.outcome.skill,
                "cal",
                "n_features",
            ]
        ]
        views = (
            View("best", "Which model?", self.decision.sentence, None, best.head(_ROWS_SHOWN)),
            View("summary", "Which metric?", self.decision.which_metric, None, self.summary),
        )
        return notebook_html("A run", data_in_brief(self), views, self.notes)


def load_run(run: str | Path) -> FinishedRun:
    """Open a finished run.

    Args:
        run: A folder that `--out` wrote, a run's file, or an id from `fsmetrics runs list`.
    """
    return FinishedRun.of(compare.load_run(run))


def add_groups(run: SomeRun, table: pd.DataFrame, groups: str | Sequence[str]) -> SomeRun:
    """Return the run with results for these groups too. Nothing is refitted, and `run` itself is unchanged.

    `table` is the one that the run was made from, or one with the student column and a row for each student.
    `groups` names its columns, as in `compare_metrics`.

    Args:
        run: A finished run.
        table: The table that it was run on, or one with the same students.
        groups: Columns to slice the results by, such as "gender" or "age:18:21".
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            "add_groups takes a run, then a DataFrame, then the columns. Read a file with read_table."
        )
    names = [groups] if isinstance(groups, str) else list(map(str, groups))
    return workflow.add_groups(
        run, workflow.frame_for_groups(run, DATA_FRAME, GivenTables(table).load), names
    )
