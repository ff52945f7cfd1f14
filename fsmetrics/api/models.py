"""Fit a model, keep it, and use it on new rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from fsmetrics.api.frames import Frames, GivenTables, roles_of, several
from fsmetrics.api.options import sorted_by_spec, taking
from fsmetrics.api.studies import WORTH_WORKERS_SECONDS, warn_if_hopeless
from fsmetrics.api.viewed import Viewed
from fsmetrics.deployment.evaluation import Checked
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.discovery.features.new_timing import Retiming
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.spec import LogTables
from fsmetrics.engine.settings import SELECTION, Settings
from fsmetrics.errors import InputError
from fsmetrics.recipe.settings import make_settings
from fsmetrics.reporting.folder import write_file, write_files
from fsmetrics.reporting.model_documents import card_html, check_files, check_html
from fsmetrics.reporting.views.model_card import (
    card_notes,
    card_sections,
    expected_table,
    features_view,
    limits,
    warnings_about,
)
from fsmetrics.reporting.views.model_check import check_view
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.spec import settings_of
from fsmetrics.storage.model_file import model_bytes, read_model
from fsmetrics.tables.options import value_text
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.workflows import fit
from fsmetrics.workflows.evaluate import evaluate_model
from fsmetrics.workflows.from_run import model_of_run, with_run_settings
from fsmetrics.workflows.new_rows import AsWritten, texts_of
from fsmetrics.workflows.predict import predict_rows
from fsmetrics.workflows.resources import on_this_machine

if TYPE_CHECKING:
    import plotly.graph_objects as go

_OF_A_STUDY = {
    name for name, item in settings_of(Settings).items() if item.group != SELECTION and name != "outer_folds"
}


@dataclass(frozen=True, repr=False)
class ModelCheck:
    """What `Model.evaluate` found. Its tables are those that `fsmetrics evaluate` writes."""

    scores: pd.DataFrame
    drift: pd.DataFrame
    groups: pd.DataFrame | None
    gaps: pd.DataFrame | None
    unscored: pd.DataFrame
    warnings: list[str]
    notes: list[str]
    _checked: Checked

    def figure(self) -> "go.Figure":
        """The scores beside the expected ones."""
        return check_view(self._checked).figure

    def __repr__(self) -> str:
        return f"<ModelCheck: {self._checked.sentence} {self._checked.drift_sentence}>"

    def _repr_html_(self) -> str:
        return check_html(self._checked, whole=False)


class Model(Viewed):
    """The result of `fit_model` or `load_model`. A notebook shows it as its card."""

    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved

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

    def save(self, file: str | Path) -> None:
        """Write the file that `load_model`, the commands and the dashboard open."""
        write_file(Path(file), model_bytes(self._saved))

    def save_card(self, file: str | Path) -> None:
        """Write its card as one HTML file."""
        write_file(Path(file), card_html(self._saved).encode())

    def predict(
        self,
        table: pd.DataFrame,
        *,
        student: str | None = None,
        threshold: float | None = None,
        capacity: float | None = None,
        lookups: Frames = (),
        outcomes: Frames = (),
        as_of: str | float | None = None,
    ) -> pd.DataFrame:
        """The list to act on, with the columns of `fsmetrics predict` and the index of the rows scored.

        Anything doubtful raises a warning. The result's `attrs` hold the `warnings`, the `notes`, and the
        names of the `drifted` columns.

        Args:
            table: The rows to score; a log, for a model with discovered features.
            student: The column of ids. Default: the model's own.
            threshold: Flag the rows above this probability, instead of as the model does.
            capacity: Flag this many rows, or this share if below 1, instead of as the model does.
            lookups: For a log: the tables that were joined to it in training.
            outcomes: For a log: the roster or gradebook, whose rows are then the ones scored.
            as_of: For a log: a time in place of the model's own, such as next year's date.
        """
        gradebooks = several(outcomes)
        tables, as_written = _tables(table, several(lookups), gradebooks)
        scored = predict_rows(
            self._saved,
            tables,
            _retiming(as_of),
            student,
            DecisionRule.if_given(threshold, capacity),
            as_written,
        )
        _warn(scored.warnings)
        index, rows = (gradebooks[0] if gradebooks else table).index, scored.table["row"]
        result = scored.table.set_axis(index[rows]) if rows.max() < len(index) else scored.table
        drifted = scored.drift["feature"][scored.drift["drifted"]].tolist()
        result.attrs.update(
            warnings=scored.warnings, notes=[scored.explanation, *scored.notes], drifted=drifted
        )
        return result

    def evaluate(
        self,
        table: pd.DataFrame,
        *,
        student: str | None = None,
        label: str | None = None,
        groups: Sequence[str] = (),
        lookups: Frames = (),
        outcomes: Frames = (),
        as_of: str | float | None = None,
        out: str | Path | None = None,
    ) -> ModelCheck:
        """Judge the model on new, labelled rows, as `fsmetrics evaluate` does. Anything doubtful raises a warning.

        Args:
            table: The rows with their results; a log, for a model with discovered features.
            student: The column of ids. Default: the model's own.
            label: The column of results. Default: the model's own. What is positive stays as in training.
            groups: Columns to slice the results by, such as "gender" or "age:18:21".
            lookups: For a log: the tables that were joined to it in training.
            outcomes: For a log: the gradebook that holds the results.
            as_of: For a log: a time in place of the model's own.
            out: A folder for the tables and the report.
        """
        gradebooks = several(outcomes)
        tables, as_written = _tables(table, several(lookups), gradebooks)
        by = [groups] if isinstance(groups, str) else groups
        found = evaluate_model(self._saved, tables, _retiming(as_of), student, label, by, as_written)
        _warn(found.warnings)
        if out is not None:
            write_files(Path(out), check_files(found), "check")
        sliced = found.by_group.get("groups"), found.by_group.get("gaps")
        return ModelCheck(
            found.scores, found.drift, *sliced, found.unscored, found.warnings, found.notes, found
        )


@taking(Settings, DiscoverySettings, but=_OF_A_STUDY)
def fit_model(
    table: pd.DataFrame,
    label: str,
    *,
    classifier: str | None = None,
    metric: str | None = None,
    averaging: Literal["macro", "micro"] | None = None,
    run: Run | None = None,
    student: str | None = None,
    positive: Any = None,
    split: str | float | None = None,
    exclude: Sequence[str] = (),
    include: Sequence[str] = (),
    threshold: float | None = None,
    capacity: float | None = None,
    groups: Sequence[str] | None = None,
    repeats: int | None = None,
    paper: bool | None = None,
    discover: bool = False,
    outcomes: Frames = (),
    lookups: Frames = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Model:
    """Select features on all the rows, fit one model, and find the scores to expect of it, as `fsmetrics fit` does.

    Args:
        table: One row for each case, such as `read_table` gives.
        label: The column to predict.
        classifier: A built-in classifier's name, such as "logreg".
        metric: The name of the metric to select features by, such as "mcc".
        averaging: Whether a score is the mean over folds (the default), or of their pooled predictions.
        run: A run of this table. The model takes its settings and, unless one is named, its recommendation.
            The expected scores are then corrected for choosing among the run's models.
        student: The column of ids, which keeps a student's rows together and names them in the list.
        positive: The label's positive value, or several. 0/1, true/false and yes/no need none.
        split: Positive means above this number, or above the "median".
        exclude: Columns that are no features.
        include: Id-like or text columns to keep as features.
        threshold: Flag the rows above this probability. Default: 0.5.
        capacity: Flag this many rows of a new table instead, or this share if below 1.
        groups: Columns to slice the expected results by, such as "gender" or "age:18:21".
        repeats: Of the nested cross-validation that gives the expected scores. Default: 1.
        paper: Tune over the paper's grid.
        discover: `table` is a log, in which the model's features are found. The options from `keys` on need it.
        outcomes: For a log: the gradebook or roster, or several with the same keys.
        lookups: For a log: tables to join many-to-one.
        jobs: Local workers. Default: every core, unless the fit is brief.
        scheduler: A Dask scheduler's address.
    """
    tables = GivenTables(table, lookups, outcomes)
    roles = roles_of(label, student, positive=positive, split=split, exclude=exclude, include=include)
    settings, levers = sorted_by_spec(options, Settings, DiscoverySettings)
    settings |= {"capacity": capacity, "groups": groups, "repeats": repeats, "paper": paper}
    given = {name: value for name, value in settings.items() if value is not None}
    if run is not None:
        recipe = tables.study(roles, make_settings(**given), discover, levers)
        names = ["grid" if name == "paper" else name for name in given]
        recipe = model_of_run(with_run_settings(recipe, run, names), run, classifier, metric, averaging)
    elif classifier is None or metric is None:
        raise InputError("No model is named. Give classifier and metric, or run for a run's recommendation.")
    else:
        choice: dict[str, Any] = {
            "classifiers": classifier,
            "metrics": metric,
            "averaging": averaging or "macro",
            "repeats": 1,
        }
        recipe = tables.study(roles, make_settings(**choice | given), discover, levers)
    recipe = replace(recipe, flagging=DecisionRule.asked(threshold, recipe.settings))
    with on_this_machine(tables.load, jobs, scheduler, WORTH_WORKERS_SECONDS) as local:
        return Model(fit.fit_model(recipe, replace(local, announce=warn_if_hopeless)))


def load_model(file: str | Path) -> Model:
    """Open a model that `Model.save`, `fsmetrics fit` or the dashboard saved, in this release or an earlier one."""
    return Model(read_model(Path(file).expanduser()))


def _tables(
    log: pd.DataFrame, lookups: Sequence[pd.DataFrame], gradebooks: Sequence[pd.DataFrame]
) -> tuple[LogTables, AsWritten]:
    read = tuple(map(table_from_frame, gradebooks))
    first = read[0] if read else None
    tables = LogTables(table_from_frame(log), tuple(map(table_from_frame, lookups)), first, read[1:])

    def as_written(name: str) -> pd.Series:
        frame, table = (log, tables.log) if first is None else (gradebooks[0], first)
        return texts_of(frame.iloc[:, list(table.kinds).index(name)].reset_index(drop=True))

    return tables, as_written


def _retiming(as_of: str | float | None) -> Retiming:
    return Retiming(None if as_of is None else value_text(as_of))


def _warn(texts: Sequence[str]) -> None:
    for text in texts:
        warnings.warn(text, stacklevel=3)
