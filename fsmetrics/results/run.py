"""A finished study. It keeps predictions and paths, and derives every table from them."""

import json
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats, Ints, Labels
from fsmetrics.engine.models.calibration import corrected
from fsmetrics.engine.selection import PathStep, Selected
from fsmetrics.engine.settings import CAUSE_IMBALANCES, CAUSE_RULES
from fsmetrics.recipe.options import options_of
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.groups.sliced import Sliced, gaps_table, groups_table
from fsmetrics.results.outer_scores import decided_by_fold, evaluated, ranked
from fsmetrics.results.record import RunRecord, Titles
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.calibration import cal_of_each
from fsmetrics.scoring.decision_rule import capacity_share
from fsmetrics.scoring.metrics import BUILT_IN_METRICS, METRICS, Metric, at_capacity
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.scoring.predictions import Predictions

KEY = ["repeat", "classifier", "averaging", "metric"]
CHOICE = KEY[1:]
_BRIER = BUILT_IN_METRICS["brier"]
TABLES = ("summary", "scores", "predictions", "models", "paths", "inner_folds")


def _no_models() -> Floats:
    return np.empty((0, 0, 0, 0))


@dataclass(frozen=True)
class RunArrays:
    """Of the tested rows. After KEY's four axes, probabilities have the rows, thresholds the outer folds, and scores
    `Run.scored`. For marks and levels, the probabilities are predicted numbers, and a threshold is `Outcome.rule_of`.
    """

    rows: Ints
    students: Ints
    labels: Labels
    folds: Ints
    """Repeats by rows."""
    study_rows: Ints
    """Like `rows`, with those that were only trained on."""
    inner_folds: Ints
    """Repeats by outer folds by the study's rows; -1 outside the fold's training set."""
    probabilities: Floats
    risks: Floats
    """The probabilities as a saved model would give them, after any recalibration."""
    thresholds: Floats
    scores: Floats
    all_features_probabilities: Floats
    all_features_risks: Floats
    all_features_thresholds: Floats
    all_features_scores: Floats
    base_rate_probabilities: Floats
    """Repeats by rows."""
    base_rate_thresholds: Floats
    """Repeats by outer folds. That model lies exactly at the base rate, so under that rule it says the
    commoner class."""
    base_rate_scores: Floats
    """Repeats by averagings by `Run.scored`."""
    unsearched_probabilities: Floats = field(default_factory=_no_models)
    """Of the rivals, then the reference models. This and the rest begin with the axes repeat, model and averaging."""
    unsearched_risks: Floats = field(default_factory=_no_models)
    unsearched_thresholds: Floats = field(default_factory=_no_models)
    unsearched_scores: Floats = field(default_factory=_no_models)


@dataclass(frozen=True)
class Resamples:
    """A bootstrap's draws. The axes are the draw, then KEY's without the repeat, which is averaged over."""

    mean_rank: Floats
    cal: Floats
    predicted_rate: Floats
    score: Floats
    """With a last axis for `Run.scored`."""
    left_out_score: Floats
    """The same, on the students that the draw left out."""
    rate_gap: Floats
    brier: Floats
    """Of the risks."""
    baseline_score: Floats
    """This and the next have the baselines in the classifiers' place, and one metric."""
    baseline_left_out_score: Floats
    baseline_cal: Floats
    baseline_rate_gap: Floats
    baseline_brier: Floats


@dataclass(frozen=True)
class CauseFigures:
    """Means over repeats and averagings. Both end in the classifier, the metric and then the figures: the predicted
    rate, the number of features and `Run.scored`.
    """

    searched: Floats
    """It begins with the imbalance setting, the rule that selects and the rule that flags."""
    all_features: Floats
    """Without resampling, at a threshold of 0.5."""


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Each exported table is a DataFrame attribute."""

    record: RunRecord
    arrays: RunArrays
    selected: list[Selected]
    """One for each KEY and fold."""
    student_ids: Sequence[str] | None = None
    """None where the ids were left out, and codes stand in for them."""
    resamples: Resamples | None = None
    """None until `with_bootstrap` has drawn them."""
    sliced: tuple[Sliced, ...] = ()
    """The results by group, for each column."""
    cause_figures: CauseFigures | None = None
    """For a run that explains its differences."""
    focus: tuple[str, str, str] | None = None
    """The classifier, averaging and metric of the model that views describe, if not the recommended one. Not stored."""

    def __repr__(self) -> str:
        return f"<Run: {self.record.label_rule}, {self.record.rows:,} rows, {', '.join(self.classifiers)}>"

    @property
    def recipe(self) -> Recipe:
        return self.record.recipe

    @property
    def settings(self) -> dict[str, Any]:
        """The recipe as plain values, for users."""
        return options_of(self.recipe)

    @property
    def outcome(self) -> Outcome:
        return self.recipe.settings.outcome

    @property
    def notes(self) -> list[str]:
        return list(self.record.notes)

    @property
    def features(self) -> list[str]:
        return list(self.record.features)

    @property
    def base_rate(self) -> float:
        return self.record.base_rate

    @property
    def classifiers(self) -> list[str]:
        return list(self.recipe.settings.classifiers)

    @property
    def averagings(self) -> list[str]:
        return list(self.recipe.settings.averaging)

    @property
    def metrics(self) -> list[str]:
        return list(self.recipe.settings.metrics)

    @property
    def judges(self) -> list[str]:
        """The metrics that mean rank goes by."""
        return list(self.recipe.settings.judges or self.metrics)

    @property
    def scored(self) -> list[str]:
        return list(self.recipe.settings.scored)

    @property
    def reported(self) -> list[str]:
        """The scores that the leaderboard shows."""
        return list(
            dict.fromkeys([*self.judges, *self.outcome.reported, *self.recipe.settings.formula_metrics])
        )

    def by_scorers(self, scores: Floats) -> Floats:
        """Of scores whose last axis is `scored`, the evaluation metrics' alone."""
        return scores[..., [self.scored.index(name) for name in self.judges]]

    @cached_property
    def titles(self) -> Titles:
        described = (self.record.classifiers, self.record.metrics)
        titles = {name: item.title for known in described for name, item in known.items()}
        others = {name: item.title for name, item in (self.record.rivals | self.record.references).items()}
        return Titles(AVERAGINGS | others | titles)

    @cached_property
    def feature_titles(self) -> Titles:
        """A discovered feature is known by its description."""
        return Titles({name: text.removesuffix(".") for name, text in self.record.descriptions.items()})

    @property
    def tested_rows(self) -> int:
        return len(self.arrays.labels)

    @property
    def tested_students(self) -> int:
        return int(self.arrays.students.max()) + 1

    @property
    def capacity_share(self) -> float:
        return capacity_share(self.recipe.settings.capacity, self.tested_rows)

    @property
    def fold_count(self) -> int:
        return self.arrays.inner_folds.shape[1]

    @property
    def unit(self) -> str:
        """What to call the rows in a sentence."""
        return "students" if self.tested_rows == self.tested_students else "rows"

    @property
    def usual_scorer(self) -> str:
        """The evaluation metric to show when there is room for one."""
        return self.outcome.quality if self.outcome.quality in self.judges else self.judges[0]

    @property
    def own_objects(self) -> list[str]:
        """The names of any classifiers and metrics that the user passed from Python."""
        described = (self.record.classifiers, self.record.metrics)
        return [name for known in described for name, item in known.items() if item.is_own]

    def path(self, **key: Any) -> pd.DataFrame:
        """One model's rows of `paths`."""
        paths = self._paths
        return paths[(paths[list(key)] == list(key.values())).all(axis=1)].reset_index(drop=True)

    def steps(
        self, repeat: int, classifier: str, averaging: str, metric: str, fold: int
    ) -> tuple[PathStep, ...]:
        """The same, as they are stored."""
        key = self.classifiers.index(classifier), self.averagings.index(averaging), self.metrics.index(metric)
        return self.selected[np.ravel_multi_index((repeat, *key, fold), self.sizes.shape)].path

    def can_score(self, name: str) -> bool:
        """Whether this program has the metric that the run meant by this name."""
        if name in self.recipe.settings.formula_metrics:
            return True
        if not self.outcome.is_binary:
            return not self.record.metrics[name].is_own
        is_built_in = METRICS.get(name) is BUILT_IN_METRICS.get(name)
        return name in METRICS and self.record.metrics[name].is_own != is_built_in

    def metric(self, name: str) -> Metric:
        """A user's own metric can't be stored, so it keeps its name and direction but scores nothing new."""
        stored = self.record.metrics[name]
        known = self.recipe.settings.metric(name) if self.can_score(name) else Metric(name, name, _unscored)
        known = at_capacity(known, self.capacity_share)
        return replace(known, title=stored.title, lower_is_better=stored.lower_is_better)

    @property
    def signs(self) -> Floats:
        """Of the evaluation metrics."""
        return np.array([self.metric(name).sign for name in self.judges], dtype=np.float64)

    def keyed(self, **more: Any) -> pd.DataFrame:
        """One row for each KEY, in the arrays' order, times the values of any further axes."""
        axes = [range(self.recipe.settings.repeats), self.classifiers, self.averagings, self.metrics]
        return pd.MultiIndex.from_product([*axes, *more.values()], names=[*KEY, *more]).to_frame(index=False)

    @cached_property
    def predicted(self) -> Any:
        """Who is flagged, shaped like the probabilities; see `Outcome`."""
        return decided_by_fold(
            self.outcome, self.arrays.probabilities, self.arrays.thresholds, self.arrays.folds
        )

    def rates(self, probabilities: Floats, predicted: Any) -> tuple[Floats, Floats]:
        """Each model's predicted rate and its gap, as in `Outcome.rates`."""
        if self.outcome.is_binary:
            return (rates := predicted.mean(axis=-1)), np.abs(rates - self.base_rate)
        rates, gaps = self.outcome.rates(
            self.arrays.labels, probabilities, predicted, np.ones((self.tested_rows, 1))
        )
        return rates[..., 0], gaps[..., 0]

    def exported(self, table: pd.DataFrame) -> pd.DataFrame:
        """With the names that these figures have for its outcome."""
        gap = "share_gap" if self.outcome.levels else "spread_gap"
        return (
            table
            if self.outcome.is_binary
            else table.rename(columns={"predicted_rate": "spread", "rate_gap": gap})
        )

    def brier(self, risks: Floats, copies: Floats | None = None, repeats: slice = slice(None)) -> Floats:
        """With KEY's axes, and then any draws. Where schools are left out in turn, it is the mean of theirs."""
        averagings = ["macro" if self.recipe.settings.leave_out else "micro"] * risks.shape[2]
        unread, arrays = np.broadcast_to(False, risks.shape), self.arrays
        return evaluated(arrays.labels, risks, unread, arrays.folds[repeats], averagings, [_BRIER], copies)[
            :, :, :, :, 0
        ]

    def uncorrected(self, probabilities: Floats, repeats: slice | int = slice(None)) -> Floats:
        """As they were before `smote-corrected` shifted them to the training base rate."""
        if self.recipe.settings.imbalance != "smote-corrected":
            return probabilities
        rates = self.arrays.base_rate_probabilities[repeats]
        return corrected(
            probabilities, (1 / rates - 1)[:, None, None, None] if rates.ndim > 1 else 1 / rates - 1
        )

    @cached_property
    def ranks(self) -> Floats:
        """KEY's four axes, and then the evaluation metrics."""
        return ranked(self.by_scorers(self.arrays.scores), self.signs)

    @cached_property
    def sizes(self) -> Ints:
        """The number of features for each KEY and outer fold."""
        return np.array([len(model.features) for model in self.selected]).reshape(*self.ranks.shape[:4], -1)

    def cal(self, window: int) -> Floats:
        """One for each KEY."""
        return cal_of_each(self.arrays.labels, self.arrays.probabilities, window)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The four questions' answers for each KEY. Summaries are plain means of these."""
        rates, gaps = self.rates(self.arrays.probabilities, self.predicted)
        return self.keyed().assign(
            mean_rank=self.ranks.mean(axis=-1).ravel(),
            cal=self.cal(self.recipe.settings.window).ravel(),
            predicted_rate=rates.ravel(),
            n_features=self.sizes.mean(axis=-1).ravel(),
            rate_gap=gaps.ravel(),
        )

    @property
    def summary(self) -> pd.DataFrame:
        answers = self.answers.drop(columns=[*KEY[:-1], "rate_gap"])
        return self.exported(answers.groupby("metric", sort=False).mean().reset_index())

    @property
    def scores(self) -> pd.DataFrame:
        return self.keyed(judged_by=self.judges).assign(
            score=self.by_scorers(self.arrays.scores).ravel(), rank=self.ranks.ravel()
        )

    @property
    def predictions(self) -> pd.DataFrame:
        return pd.concat(map(self.predictions_of, range(len(self.keyed()))), ignore_index=True)

    def predictions_of(self, number: int) -> pd.DataFrame:
        """For one row of `keyed`."""
        arrays, outcome = self.arrays, self.outcome
        key = np.unravel_index(number, arrays.probabilities.shape[:4])
        own, predicted = arrays.probabilities[key], self.predicted[key]
        columns = {
            **self.keyed().iloc[number],
            "row": arrays.rows,
            "student": arrays.students
            if self.student_ids is None
            else pd.Index(self.student_ids).take(arrays.students),
            "fold": arrays.folds[key[0]],
            "label": outcome.named(arrays.labels),
        }
        if not outcome.is_binary:
            return pd.DataFrame(columns | outcome.columns(own, predicted))
        before = self.uncorrected(own, int(key[0]))
        return pd.DataFrame(
            columns
            | {"probability": own, "predicted": predicted.astype(np.int64), "uncorrected_probability": before}
        )

    @property
    def groups(self) -> pd.DataFrame:
        return groups_table(self.sliced, self.keyed())

    @property
    def gaps(self) -> pd.DataFrame:
        return gaps_table(self.sliced, self.keyed()[CHOICE].drop_duplicates())

    @property
    def causes(self) -> pd.DataFrame:
        """What `causes.csv` holds. It is empty unless the run was made with `explain`."""
        rules = list(map(str, CAUSE_RULES))
        axes = {"imbalance": CAUSE_IMBALANCES, "selected_at": rules, "flagged_at": rules}
        axes |= {"classifier": self.classifiers, "metric": self.metrics}
        index, columns = (
            pd.MultiIndex.from_product(list(axes.values()), names=list(axes)),
            self.cause_quantities,
        )
        if self.cause_figures is None:
            return pd.DataFrame(columns=[*axes, *columns])
        return pd.DataFrame(self.cause_figures.searched.reshape(len(index), -1), index, columns).reset_index()

    @property
    def cause_quantities(self) -> list[str]:
        return ["predicted_rate", "n_features", *self.scored]

    @property
    def models(self) -> pd.DataFrame:
        return self.keyed(fold=range(self.fold_count)).assign(
            hyperparameters=[json.dumps(model.hyperparameters) for model in self.selected],
            features=[json.dumps(model.features, ensure_ascii=False) for model in self.selected],
            inner_score=np.array([model.inner_score for model in self.selected], dtype=np.float64),
            **({"threshold": self.arrays.thresholds.ravel()} if self.outcome.is_binary else {}),
        )

    @property
    def paths(self) -> pd.DataFrame:
        return self._paths.copy()

    @cached_property
    def _paths(self) -> pd.DataFrame:
        steps = pd.DataFrame([vars(step) for model in self.selected for step in model.path]).drop(
            columns="candidates"
        )
        places = self.keyed(fold=range(self.fold_count))
        places = places.loc[places.index.repeat([len(model.path) for model in self.selected])]
        steps = steps.astype({"inner_score": np.float64, "runner_up": "str", "runner_up_score": np.float64})
        return pd.concat([places.reset_index(drop=True), steps], axis=1)

    @property
    def inner_folds(self) -> pd.DataFrame:
        repeat, fold, position = training = np.nonzero(self.arrays.inner_folds >= 0)
        inner = self.arrays.inner_folds[training]
        return pd.DataFrame(
            {"repeat": repeat, "fold": fold, "row": self.arrays.study_rows[position], "inner_fold": inner}
        )


SomeRun = TypeVar("SomeRun", bound=Run)


def _unscored(batch: Predictions) -> Floats:
    return np.full(len(batch.probabilities), np.nan)


def with_sliced(run: SomeRun, sliced: Sequence[Sliced]) -> SomeRun:
    """With just these columns' groups, which the run's command then names too."""
    recipe = run.recipe.with_settings(groups=tuple(column.record.by for column in sliced))
    if not sliced and recipe.settings.aim == "fair":
        recipe = recipe.with_settings(aim="accurate" if recipe.settings.references else "all-round")
    return replace(run, record=replace(run.record, recipe=recipe), sliced=tuple(sliced))


def with_causes(run: SomeRun, figures: CauseFigures | None) -> SomeRun:
    record = replace(run.record, recipe=run.recipe.with_settings(explain=figures is not None))
    return replace(run, record=record, cause_figures=figures)


def as_viewed(run: SomeRun, aim: str, margin: float, focus: tuple[str, str, str] | None) -> SomeRun:
    """With another aim, margin or model in focus. The tables that it has worked out are kept."""
    viewed = copy(run)
    vars(viewed)["focus"] = focus
    if (aim, margin) != (run.recipe.settings.aim, run.recipe.settings.margin):
        vars(viewed)["record"] = replace(run.record, recipe=run.recipe.with_settings(aim=aim, margin=margin))
        vars(viewed).pop("_verdicts", None)
    return viewed
