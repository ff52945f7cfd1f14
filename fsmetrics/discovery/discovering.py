"""The two ways to discover: with a held-out evaluation, or on training rows that the caller chose."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fsmetrics.arrays import Floats, Ints
from fsmetrics.discovery.columns import level_codes
from fsmetrics.discovery.computing import Computer
from fsmetrics.discovery.evaluation import FEWEST_STUDENTS, held_out_rows, on_pareto_front, rmse_decreases
from fsmetrics.discovery.examples import worked_example
from fsmetrics.discovery.fitted import FittedFeatures
from fsmetrics.discovery.joining import Joined
from fsmetrics.discovery.leaks import leak_warnings
from fsmetrics.discovery.search import OnProgress, Shortlist, search
from fsmetrics.discovery.sentences import sentence
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.targets import Target, target_of
from fsmetrics.errors import InputError, counted


@dataclass(frozen=True)
class Discovery:
    features: pd.DataFrame
    """One row per feature, best first."""
    table: pd.DataFrame
    """The outcome rows, with one more column per feature. Its index is the input's row number."""
    points: pd.DataFrame
    """Each scored row's `outcome` as a number, whether it was `held_out`, and the features as their lines
    saw them. Look-ups here come from the searched students alone, so plot these and not `table`."""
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


@dataclass(frozen=True)
class FoldDiscovery:
    fitted: FittedFeatures
    values: pd.DataFrame
    """One column per feature, for every outcome row."""
    features: pd.DataFrame
    """One row per feature, best first, scored on the training rows."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def discover(data: Joined, settings: DiscoverySettings, progress: OnProgress | None = None) -> Discovery:
    """Search on 80% of the students, and evaluate the winners on the rest.

    `progress` is called with the fraction done, and may raise to cancel.
    """
    labelled = data.labelled
    target, rule = target_of(data.outcome.iloc[labelled], settings)
    students = level_codes(data.students.iloc[labelled])[0]
    held_out = held_out_rows(students, settings.seed)
    training = Target(target.values[~held_out], target.binary)
    found = search(data.take(labelled[~held_out]), training, settings, progress)
    if not found.winners:
        raise InputError("Every candidate feature is constant. Choose keys and values that vary.")

    trained, warnings = _fitted(found, found.computer), leak_warnings(found, training)
    values = trained.values(data).iloc[labelled]
    features = _ranked(found, trained).join(
        _evaluated(found, values[held_out], training, target.values[held_out], students[held_out])
    )
    computer = Computer(data, found.settings.time)
    fitted = _fitted(found, computer)
    result = Discovery(
        features=features[[*features.columns[:7], *features.columns[-3:], *features.columns[7:-3]]],
        table=data.outcomes.drop(columns=fitted.names, errors="ignore").join(fitted.values(data)),
        points=values.assign(outcome=target.values, held_out=held_out),
        binary=target.binary,
        outcome_rule=rule,
        fitted=fitted,
        examples={feature.name: worked_example(feature, computer) for feature in fitted.features},
        settings=found.settings,
        candidates=len(found.tried),
        notes=(*data.notes, *_notes(data, students, students[held_out]), *found.notes),
        warnings=tuple(warnings),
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
) -> FoldDiscovery:
    """Learn from the outcome rows at the positions `train` alone, and compute the features for all.

    `labels` are those rows' binary labels. Without them, the settings make a target of their outcomes.
    """
    positions = np.asarray(train, dtype=np.int64)
    if labels is None:
        target, _ = target_of(data.outcome.iloc[positions], settings)
    else:
        target = Target(np.asarray(labels, dtype=bool).astype(np.float64), binary=True)
    if len(target.values) != len(positions) or len(np.unique(positions)) != len(positions):
        raise ValueError("`train` must hold distinct positions, and `labels` one label for each.")
    found = search(data.take(positions), target, settings, progress)
    fitted = _fitted(found, found.computer)
    warnings = tuple(leak_warnings(found, target))
    result = FoldDiscovery(fitted, fitted.values(data), _ranked(found, fitted), tuple(found.notes), warnings)
    if progress:
        progress(1.0)
    return result


def _fitted(found: Shortlist, computer: Computer) -> FittedFeatures:
    return FittedFeatures.fit([item.definition for item in found.winners], computer)


def _ranked(found: Shortlist, fitted: FittedFeatures) -> pd.DataFrame:
    winners = found.winners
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
                json.dumps([sentence(alias, fitted.student) for alias in item.aliases], ensure_ascii=False)
                for item in winners
            ],
        }
    )


def _evaluated(
    found: Shortlist, tested: pd.DataFrame, training: Target, outcomes: Floats, students: Ints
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
