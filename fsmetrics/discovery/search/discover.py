"""The two ways to discover: with a held-out evaluation, or on training rows that the caller chose."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fsmetrics.arrays import Floats, Ints
from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.definitions import Relative, steps_in
from fsmetrics.discovery.features.examples import worked_example
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.features.sentences import Wording
from fsmetrics.discovery.logs.columns import level_codes
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.search.leaks import leak_warnings
from fsmetrics.discovery.search.rounds import FoundFeatures, OnProgress, search
from fsmetrics.discovery.search.scoring import (
    FEWEST_STUDENTS,
    Target,
    held_out_rows,
    on_pareto_front,
    rmse_decreases,
    target_of,
)
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError, counted


@dataclass(frozen=True)
class Discovery:
    features: pd.DataFrame
    """One row per feature, best first."""
    table: pd.DataFrame
    """The outcome rows, with one more column per feature. Its index is the input's row number."""
    points: pd.DataFrame
    """Each scored row's `outcome` as a number, whether it was `held_out`, and the features as their lines
    saw them, each with a column "NAME filled".
    Look-ups here come from the searched students alone, so plot these and not `table`."""
    binary: bool
    outcome_rule: str
    fitted: FittedFeatures
    """Fitted to all the rows, as the values in `table` are."""
    examples: Mapping[str, pd.DataFrame]
    """By feature name, a few log rows that show how it is computed."""
    settings: DiscoverySettings
    """With the roles that were used."""
    candidates: int
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    filled: pd.DataFrame | None = None
    """Which of the features' values in `table` are the median, standing in for a missing one."""


@dataclass(frozen=True)
class FoldDiscovery:
    fitted: FittedFeatures
    values: pd.DataFrame
    """One column per feature, for every outcome row."""
    features: pd.DataFrame
    """One row per feature, best first, scored on the training rows."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def discover(
    data: Joined, settings: DiscoverySettings, progress: OnProgress | None = None, threads: int = 1
) -> Discovery:
    """Search on 80% of the students, and evaluate the winners on the rest.

    `progress` is called with the fraction done, and may raise to cancel.
    """
    labelled = data.labelled
    target, rule = target_of(data.outcome.iloc[labelled], settings)
    students = level_codes(data.students.iloc[labelled])[0]
    held_out = held_out_rows(students, settings.seed)
    training = Target(target.values[~held_out], target.binary)
    found = search(data.take(labelled[~held_out]), training, settings, progress, threads)
    if not found.winners:
        raise InputError("Every candidate feature is constant. Choose keys and values that vary.")

    trained, warnings = _fitted(found, found.computer), leak_warnings(found, training)
    seen = _measured(trained, found, data, labelled[~held_out]).iloc[labelled]
    values = trained.filled_in(seen)
    features = _ranked(found, trained).join(
        _evaluated(found, values[held_out], training, target.values[held_out], students[held_out])
    )
    computer = Computer(data, found.settings.time, attempt=found.settings.attempt)
    fitted = _fitted(found, computer)
    measured, wording = fitted.measured(data), Wording.of(data, found.settings)
    features = features[[*features.columns[:7], *features.columns[-3:], *features.columns[7:-3]]]
    result = Discovery(
        features=features.assign(filled_share=measured.isna().mean().to_numpy()),
        table=data.outcomes.drop(columns=fitted.names, errors="ignore").join(fitted.filled_in(measured)),
        points=values.assign(outcome=target.values, held_out=held_out).join(
            seen.isna().add_suffix(" filled")
        ),
        binary=target.binary,
        outcome_rule=rule,
        fitted=fitted,
        examples={feature.name: worked_example(feature, computer, wording) for feature in fitted.features},
        settings=found.settings,
        candidates=len(found.tried),
        notes=(*data.notes, *_notes(data, students, students[held_out]), *found.notes),
        warnings=tuple(warnings),
        filled=measured.isna(),
    )
    if progress:
        progress(1.0)
    return result


def discover_in_fold(
    data: Joined,
    settings: DiscoverySettings,
    train: ArrayLike,
    labels: ArrayLike | None = None,
    progress: OnProgress | None = None,
    threads: int = 1,
) -> FoldDiscovery:
    """Learn from the outcome rows at the positions `train` alone, and compute the features for all.

    `labels` are those rows' labels: 0 and 1, marks, or the places of levels. Without them, the settings make a
    target of their outcomes.
    """
    positions = np.asarray(train, dtype=np.int64)
    if labels is None:
        target, _ = target_of(data.outcome.iloc[positions], settings)
    else:
        target = Target(np.asarray(labels, np.float64), binary=bool(np.isin(labels, (0, 1)).all()))
    if len(target.values) != len(positions) or len(np.unique(positions)) != len(positions):
        raise ValueError("`train` must hold distinct positions, and `labels` one label for each.")
    found = search(data.take(positions), target, settings, progress, threads)
    fitted = _fitted(found, found.computer)
    warnings = tuple(leak_warnings(found, target))
    values = fitted.filled_in(_measured(fitted, found, data, positions))
    result = FoldDiscovery(fitted, values, _ranked(found, fitted), tuple(found.notes), warnings)
    if progress:
        progress(1.0)
    return result


def _fitted(found: FoundFeatures, computer: Computer) -> FittedFeatures:
    definitions = [item.definition for item in found.winners]
    return FittedFeatures.fit(definitions, computer, Wording.of(computer.data, found.settings))


def _measured(fitted: FittedFeatures, found: FoundFeatures, data: Joined, train: Ints) -> pd.DataFrame:
    """Training rows have only each other as peers, so that nothing learnt depends on another row."""
    values = fitted.measured(data)
    for position, feature in enumerate(fitted.features):
        if any(isinstance(step, Relative) for step in steps_in(feature.definition)):
            values.iloc[train, position] = found.computer.per_outcome(feature.definition)
    return values


def _ranked(found: FoundFeatures, fitted: FittedFeatures) -> pd.DataFrame:
    winners, wording = found.winners, Wording.of(found.computer.data, found.settings)
    predictiveness = np.array([item.line.predictiveness for item in winners])
    interpretability = np.array([item.interpretability for item in winners])
    return pd.DataFrame(
        {
            "name": fitted.names,
            "description": [feature.description for feature in fitted.features],
            "depth": [feature.depth for feature in fitted.features],
            "predictiveness": predictiveness,
            "interpretability": interpretability,
            "score": [item.score for item in winners],
            "slope": [item.line.slope for item in winners],
            "intercept": [item.line.intercept for item in winners],
            "pareto": on_pareto_front(predictiveness, interpretability),
            "aliases": [
                json.dumps([wording.sentence(alias) for alias in item.aliases], ensure_ascii=False)
                for item in winners
            ],
        }
    )


def _evaluated(
    found: FoundFeatures, tested: pd.DataFrame, training: Target, outcomes: Floats, students: Ints
) -> pd.DataFrame:
    errors = [
        outcomes - item.line.predict(tested[name].to_numpy(), training.binary)
        for item, name in zip(found.winners, tested.columns, strict=True)
    ]
    null_errors = outcomes - training.values.mean()
    return pd.DataFrame(
        rmse_decreases(np.column_stack(errors), null_errors, students, found.settings.seed),
        columns=["test_rmse_decrease", "test_rmse_decrease_low", "test_rmse_decrease_high"],
    )


def _notes(data: Joined, students: Ints, held_out: Ints) -> list[str]:
    notes = []
    if unscored := len(data.outcomes) - len(students):
        notes.append(
            f"Left out of the scores for lack of an outcome or a student: {counted(unscored, 'row')}."
        )
    tested = len(np.unique(held_out))
    if not tested:
        return [*notes, f"With fewer than {FEWEST_STUDENTS} students, none were held out for evaluation."]
    searched = counted(int(students.max()) + 1 - tested, "student")
    return [*notes, f"Searched on {searched}, and evaluated on the other {tested:,}."]
