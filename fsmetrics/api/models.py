"""Fit a model, keep it, and use it on new rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from fsmetrics.api.options import taking
from fsmetrics.api.studies import WORTH_WORKERS_SECONDS, warn_if_hopeless
from fsmetrics.api.tables import Data, GivenTables, Tables
from fsmetrics.api.viewed import Viewed
from fsmetrics.deployment.evaluation import Checked
from fsmetrics.deployment.fitted import check_student_rows
from fsmetrics.deployment.recalibration import recalibrated
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.engine.settings import SELECTION, Settings
from fsmetrics.recipe.flags import HELD_OUT
from fsmetrics.recipe.options import PARTS, sources_of
from fsmetrics.reporting.folder import write_file, write_files
from fsmetrics.reporting.model_documents import card_file, card_html, check_files, check_html
from fsmetrics.reporting.views.model_card import (
    card_notes,
    card_sections,
    expected_table,
    features_view,
    limits,
    warnings_about,
)
from fsmetrics.reporting.views.model_check import check_view, checked_curves, drift_view
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.spec import settings_of
from fsmetrics.storage.model_file import model_bytes, read_model
from fsmetrics.tables.options import ReadOptions, value_texts
from fsmetrics.workflows import fit
from fsmetrics.workflows.from_run import model_recipe
from fsmetrics.workflows.new_rows import new_rows
from fsmetrics.workflows.predict import evaluate_model, predict_rows
from fsmetrics.workflows.resources import on_this_machine

if TYPE_CHECKING:
    import plotly.graph_objects as go

_OF_A_STUDY = {
    name for name, item in settings_of(Settings).items() if item.group != SELECTION and name not in HELD_OUT
}


@dataclass(frozen=True, repr=False)
class ModelCheck(Viewed):
    """What `Model.evaluate` found. Its tables are those that `fsmetrics evaluate` writes."""

    scores: pd.DataFrame
    drift: pd.DataFrame
    groups: pd.DataFrame | None
    gaps: pd.DataFrame | None
    unscored: pd.DataFrame
    warnings: list[str]
    notes: list[str]
    _checked: Checked
    _source: str

    def _views(self) -> list[View]:
        return [check_view(self._checked), *checked_curves(self._checked), drift_view(self._checked)]

    def figure(self, name: str = "scores") -> "go.Figure":
        """By default, the scores beside the expected ones."""
        return super().figure(name)

    def recalibrated(self) -> "Model":
        """A new model, recalibrated on these rows. Its expected scores are cross-validated on them."""
        return Model(recalibrated(self._checked, Path(str(self._source)).name))

    def __repr__(self) -> str:
        return f"<ModelCheck: {self._checked.sentence} {self._checked.drift_sentence}>"

    def _repr_html_(self) -> str:
        return check_html(self._checked, whole=False)


class Model(Viewed):
    """The result of `fit_model` or `load_model`. A notebook shows it as its card."""

    def __init__(self, saved: SavedModel, with_student_rows: bool = False) -> None:
        self._saved, self._with_student_rows = saved, with_student_rows

    def __repr__(self) -> str:
        return f"<Model: {self._saved.sentence}>"

    def _repr_html_(self) -> str:
        return card_html(self._saved, whole=False)

    def _views(self) -> list[View]:
        return [view for section in card_sections(self._saved) for view in section.views]

    @property
    def features(self) -> pd.DataFrame:
        """In the order chosen: `feature`, and its `effect` on the probability between the values `from` and `to`."""
        return features_view(self._saved).table

    @property
    def expected(self) -> pd.DataFrame:
        """`judged_by, expected, low, high`: its scores on students whom it has not seen."""
        return expected_table(self._saved.expected)

    @property
    def groups(self) -> pd.DataFrame:
        """The held-out results of each `group` that it was fitted with, under `by`. Empty without any."""
        reports = self._saved.expected.groups if self._saved.expected else ()
        tables = [report.table.assign(by=report.by)[["by", *report.figures]] for report in reports]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=["by", "group"])

    @property
    def limits(self) -> list[str]:
        """Where it shouldn't be used."""
        return [*warnings_about(self._saved), *limits(self._saved)]

    @property
    def notes(self) -> list[str]:
        return card_notes(self._saved)

    @taking()
    def save(self, file: str | Path, *, with_student_rows: bool = False) -> None:
        """Write the file that `load_model`, the commands and the dashboard open.

        Args:
            file: Its path.
            with_student_rows: Allow a knn or svm, whose file holds students' values.
        """
        check_student_rows(self._saved.recipe.settings, with_student_rows or self._with_student_rows)
        write_file(Path(file), model_bytes(self._saved))

    def save_card(self, file: str | Path) -> None:
        """Write its card: for Word if the name ends in `.docx`, and else as HTML."""
        write_file(Path(file), card_file(self._saved, str(file)))

    @property
    def coefficients(self) -> pd.DataFrame | None:
        """Its equation, as in `coefficients.csv`. None unless it is linear."""
        return self._saved.equation

    @taking(ReadOptions)
    def predict(
        self,
        table: Data,
        *,
        student: str | None = None,
        threshold: float | None = None,
        capacity: float | None = None,
        lookups: Tables = (),
        outcomes: Tables = (),
        as_of: str | float | None = None,
        until: str | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The list to act on, with the columns of `fsmetrics predict` and the index of the rows scored.

        The rows are read and cut as the training rows were. Anything doubtful raises a warning. The result's
        `attrs` hold the `warnings`, the `notes`, and the names of the `drifted` columns.

        Args:
            table: A DataFrame or a file, with the rows to score; a log, for a model with discovered features.
            student: The column of ids. Default: the model's own.
            threshold: Flag the rows above this probability, instead of as the model does.
            capacity: Flag this many rows, or this share if below 1, instead of as the model does.
            lookups: For a log: the tables that were joined to it in training.
            outcomes: For a log: the roster or gradebook, whose rows are then the ones scored.
            as_of: For a log: a time in place of the model's own, such as next year's date.
            until: For a log: the roster's column that says who has left, in place of the model's own; "" for none.
        """
        tables = GivenTables(table, lookups, outcomes)
        given = {**tables.options, **options, "student": student, "as_of": as_of, "until": until}
        sources = sources_of(given, self._saved.recipe, same_data=False)
        rows = new_rows(self._saved, sources, tables.load, given)
        scored = predict_rows(self._saved, rows, DecisionRule(threshold, capacity))
        _warn(doubts := [*filter(None, [scored.distrust]), *scored.warnings])
        result, source = scored.table, sources.outcomes or sources.log
        if source.name in tables.frames:
            index = tables.frames[source.name].index
            index = index if rows.positions is None else index[rows.positions]
            result = result.set_axis(index[result["row"]]) if result["row"].max() < len(index) else result
        drifted = scored.drift["feature"][scored.drift["drifted"]].tolist()
        result.attrs.update(warnings=doubts, notes=[scored.explanation, *scored.notes], drifted=drifted)
        return result

    @taking(ReadOptions)
    def evaluate(
        self,
        table: Data,
        *,
        student: str | None = None,
        label: str | None = None,
        groups: Sequence[str] = (),
        threshold: float | None = None,
        capacity: float | None = None,
        lookups: Tables = (),
        outcomes: Tables = (),
        as_of: str | float | None = None,
        until: str | None = None,
        out: str | Path | None = None,
        **options: Any,
    ) -> ModelCheck:
        """Test the model on new, labelled rows, as `fsmetrics evaluate` does. Anything doubtful raises a warning.

        Args:
            table: The rows with their results; a log, for a model with discovered features.
            student: The column of ids. Default: the model's own.
            label: The column of results. Default: the model's own. What is positive stays as in training.
            groups: Columns to slice the results by, such as "gender" or "age:18:21".
            threshold: Flag the rows above this probability, instead of as the model does.
            capacity: Flag this many rows, or this share if below 1, instead of as the model does.
            lookups: For a log: the tables that were joined to it in training.
            outcomes: For a log: the gradebook that holds the results.
            as_of: For a log: a time in place of the model's own.
            until: For a log: the column that says who has left, in place of the model's own; "" for none.
            out: A folder for the tables and the report.
        """
        tables = GivenTables(table, lookups, outcomes)
        given = {**tables.options, **options, "student": student, "as_of": as_of, "until": until}
        rows = new_rows(
            self._saved, sources_of(given, self._saved.recipe, same_data=False), tables.load, given
        )
        found = evaluate_model(
            self._saved, rows, label, value_texts(groups), DecisionRule(threshold, capacity)
        )
        _warn(found.warnings)
        if out is not None:
            write_files(Path(out), check_files(found), "check")
        sliced = found.by_group.get("groups"), found.by_group.get("gaps")
        return ModelCheck(
            found.scores,
            found.drift,
            *sliced,
            found.unscored,
            found.warnings,
            found.notes,
            found,
            tables.options["file"],
        )


@taking(*PARTS, but=_OF_A_STUDY)
def fit_model(
    table: Data,
    label: str | None = None,
    *,
    classifier: str | None = None,
    metric: str | None = None,
    averaging: Literal["macro", "micro"] | None = None,
    run: Run | None = None,
    threshold: float | Literal["base-rate", "tuned"] | None = None,
    repeats: int | None = None,
    resamples: int | None = None,
    paper: bool = False,
    with_student_rows: bool = False,
    discover: bool = False,
    outcomes: Tables = (),
    lookups: Tables = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Model:
    """Fit one model to all the rows, and find the scores to expect of it, as `fsmetrics fit` does.

    Args:
        table: A DataFrame or a file, with one row for each case.
        label: The column to predict. Default: the run's.
        classifier: A built-in classifier, such as "logreg", or a reference model, such as "lasso". Default: the
            best model, of at most `max_features` if that is given.
        metric: The name of the metric to select features by, such as "mcc". A reference model takes none.
        averaging: Whether a score is the mean over folds (the default), or of their pooled predictions.
        run: A run of this table. The model takes its recipe and, unless one is named, its recommendation. Other
            arguments win. The expected scores are then corrected for choosing among the run's models.
        threshold: Flag the rows above this probability, or above the best for the metric ("tuned"). Default: by
            `cost_ratio` or `capacity`, and without them the base rate.
        repeats: Of the nested cross-validation that gives the expected scores. Default: 1.
        resamples: For the intervals of a linear model's equation; 0 for none. Default: 40 to 200, by their cost.
        paper: The paper's grid, and SMOTE.
        with_student_rows: Allow a knn or svm to be saved, whose file holds students' values.
        discover: `table` is a log, in which the model's features are found. The options from `keys` on need it.
        outcomes: For a log: the gradebook or roster, or several with the same keys.
        lookups: For a log: tables to join many-to-one.
        jobs: Local workers. Default: every core, unless the fit is brief.
        scheduler: A Dask scheduler's address.
    """
    tables = GivenTables(table, lookups, outcomes)
    options |= {"label": label, "classifier": classifier, "metric": metric, "averaging": averaging}
    options |= {
        "threshold": threshold,
        "repeats": repeats,
        "paper": paper,
        "discover": discover,
        "resamples": resamples,
    }
    recipe = model_recipe({**tables.options, **options}, run)
    with on_this_machine(tables.load, jobs, scheduler, WORTH_WORKERS_SECONDS) as local:
        return Model(fit.fit_model(recipe, replace(local, announce=warn_if_hopeless)), with_student_rows)


def load_model(file: str | Path) -> Model:
    """Open a model that `Model.save`, `fsmetrics fit` or the dashboard saved, in this release or an earlier one.

    Args:
        file: The model's path.
    """
    return Model(read_model(Path(file).expanduser()))


def _warn(texts: Sequence[str]) -> None:
    for text in texts:
        warnings.warn(text, stacklevel=4)
