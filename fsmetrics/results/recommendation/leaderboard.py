"""A row for each selected model, and then for each baseline. Nothing is averaged over classifiers here."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.baselines import size_of_small
from fsmetrics.results.baseline_models import BASE_RATE, Baseline, baseline_flags, baselines, stacked
from fsmetrics.results.run import CHOICE, Run
from fsmetrics.results.subsets import narrowed
from fsmetrics.results.uncertainty.spread import (
    WIDENING,
    Measured,
    by_key,
    chance_limits,
    critical_value,
    usual_bounds,
)
from fsmetrics.scoring.calibration import cal_of_each
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.scoring.ranks import undefined_last

BINS = 10
ACCURATE, ALL_ROUND = "accurate", "all-round"


def brier_parts(labels: Flags, probabilities: Floats) -> tuple[Floats, Floats]:
    """The reliability (lower is better) and resolution (higher) of models whose rows lie along the last axis."""

    def parts(model: Floats) -> Floats:
        bins = np.minimum(model * BINS, BINS - 1).astype(np.int64)
        counts = np.bincount(bins)
        said, seen = (np.bincount(bins, values) / counts.clip(min=1) for values in (model, labels))
        return np.square([said - seen, seen - labels.mean()]) @ counts / len(labels)

    both = np.apply_along_axis(parts, -1, probabilities)
    return both[..., 0], both[..., 1]


class ModelRow(NamedTuple):
    classifier: str
    averaging: str
    metric: str
    kind: str
    title: str

    @classmethod
    def searched(cls, run: Run, classifier: str, averaging: str, metric: str) -> "ModelRow":
        title = f"{run.titles[classifier]}, selected by {run.titles[metric]}"
        return cls(classifier, averaging, metric, "search", title)

    @property
    def is_reference(self) -> bool:
        return self.kind in ("reference", "small")


@dataclass(frozen=True)
class Leaderboard:
    """Each quantity comes with its spread, if the run has its bootstrap."""

    run: Run

    @cached_property
    def baselines(self) -> list[Baseline]:
        return baselines(self.run)

    @cached_property
    def rows(self) -> list[ModelRow]:
        run = self.run
        choices = [
            ModelRow.searched(run, *names) for names in product(run.classifiers, run.averagings, run.metrics)
        ]
        return choices + [
            ModelRow(item.classifier, averaging, item.metric, item.kind, item.title)
            for item, averaging in product(self.baselines, run.averagings)
        ]

    @cached_property
    def is_choice(self) -> Flags:
        return np.array([row.kind == "search" for row in self.rows])

    @cached_property
    def is_reference(self) -> Flags:
        return np.array([row.is_reference for row in self.rows])

    @cached_property
    def averaging(self) -> str:
        """The one under which models are compared for use."""
        return "macro" if "macro" in self.run.averagings else "micro"

    @cached_property
    def brier(self) -> Measured:
        """The mean squared error of what a saved model would give."""
        risks = self.run.arrays.risks, stacked(self.baselines, "risks")
        return self._measured(_side_by_side(*map(self.run.brier, risks)), self._draws("brier"))

    @cached_property
    def skill(self) -> Floats:
        """The share of the base-rate model's Brier score that each row saves."""
        return (
            1 - self.brier.values / self.brier.values[[row.classifier for row in self.rows].index(BASE_RATE)]
        )

    def of_row(self, row: ModelRow) -> tuple[Floats, Floats]:
        """Its risks, as repeats by tested rows, and the share of the rows that it flags in each repeat."""
        model, averaging, metric = self.place_of(row)
        if row.kind == "search":
            own = self.run.arrays.risks[:, model, averaging, metric]
        else:
            own = self.baselines[model].risks[:, averaging]
        return own.astype(np.float64), self._rates[0][:, self.rows.index(row)]

    def place_of(self, row: ModelRow) -> tuple[int, ...]:
        """Along CHOICE's axes. A baseline's is among the baselines, with one metric."""
        number, searches, shape = (
            self.rows.index(row),
            int(self.is_choice.sum()),
            self.run.arrays.scores.shape[1:4],
        )
        if number >= searches:
            number, shape = number - searches, (len(self.baselines), shape[1], 1)
        return tuple(map(int, np.unravel_index(number, shape)))

    def predictions_of(self, row: ModelRow) -> Predictions:
        """With the repeats in the models' place."""
        run, (model, averaging, metric) = self.run, self.place_of(row)
        both = run.arrays.probabilities, run.predicted
        if row.kind != "search":
            own, model = [self.baselines[model]], 0
            both = stacked(own, "probabilities"), baseline_flags(run, own)
        return Predictions(run.arrays.labels, *(part[:, model, averaging, metric] for part in both))

    @property
    def size_scores(self) -> tuple[str, str]:
        return self.run.outcome.quality, "brier" if self.run.outcome.is_binary else "mse"

    @property
    def sizes(self) -> pd.DataFrame:
        """The small models, as in `sizes.csv`. The index is each one's position in `rows`."""
        own = [
            n for n, row in enumerate(self.rows) if row.kind == "small" and row.averaging == self.averaging
        ]
        names = [self.rows[number].classifier for number in own]
        table = pd.DataFrame({"n_features": list(map(size_of_small, names))}, own, dtype=np.int64)
        quality, error = self.size_scores
        scores = {quality: self.auc.table(quality), error: self.brier.table(error)}
        table = table.assign(**{name: figures[name].iloc[own] for name, figures in scores.items()})
        for (name, figures), end in product(scores.items(), ("low", "high")):
            table[f"{name}_{end}"] = figures[end].iloc[own] if end in figures else np.nan
        usual = (self.run.record.references[name].usual for name in names)
        return table.assign(features=[json.dumps(features, ensure_ascii=False) for features in usual])

    def of_choices(self, values: Floats, draws: Floats | None = None) -> Measured:
        """A quantity that the baselines lack. `values` has KEY's axes, and `draws` the draw in the repeat's place."""

        def padded(array: Floats) -> Floats:
            return _side_by_side(array, np.full((len(array), (~self.is_choice).sum()), np.nan))

        return self._measured(padded(values), None if draws is None else padded(draws))

    def score(self, scorer: str) -> Measured:
        position = self.run.scored.index(scorer)
        draws = None if self._score_draws is None else self._score_draws[..., position]
        return self._measured(self._scores[..., position], draws, self.run.metric(scorer).bounds)

    def left_out_scores(self, scorer: str) -> Floats:
        """Draws by rows, on the students that each draw left out."""
        draws = self._draws("left_out_score")
        assert draws is not None
        return draws[..., self.run.scored.index(scorer)]

    @cached_property
    def auc(self) -> Measured:
        """Or whatever stands for quality with this outcome."""
        return self.score(self.run.outcome.quality)

    @cached_property
    def cal(self) -> Measured:
        run, probabilities = self.run, stacked(self.baselines, "probabilities")
        others = cal_of_each(run.arrays.labels, probabilities, run.recipe.settings.window)
        measure = self._measured(_side_by_side(by_key(run, "cal"), others), self._draws("cal"))
        return replace(measure, widening=WIDENING)

    @cached_property
    def rate_gap(self) -> Measured:
        """Taken for each model before any mean, so that opposite errors don't cancel."""
        return self._measured(self._rates[1], self._draws("rate_gap"))

    @cached_property
    def n_features(self) -> Measured:
        sizes = np.moveaxis(self.run.sizes, -1, 1)
        others = np.repeat([item.n_features for item in self.baselines], len(self.run.averagings))
        shape = sizes.shape[:2]
        folds = np.concatenate([sizes.reshape(*shape, -1), np.tile(others, (*shape, 1))], axis=-1)
        return replace(self._measured(folds.mean(axis=1), None, (0, np.inf)), folds=folds)

    @cached_property
    def overall_rank(self) -> Measured:
        """The mean over the evaluation metrics of a row's rank, by its mean score. Reference models take no
        row's place."""
        scores = self._scores.mean(axis=0, keepdims=True)
        repeats, draws = self._ranked(self._scores), self._score_draws
        if draws is not None:  # an evaluation metric that a draw leaves undefined keeps its verdict
            draws = self._ranked(np.where(np.isnan(draws), scores, draws))
        centred = repeats - repeats.mean(axis=0) + self._ranked(scores)
        return self._measured(centred, draws, (0, len(self.rows) - 1))

    @cached_property
    def order(self) -> Ints:
        """Positions in `rows`: best first, by the Brier score or else all-round."""
        losses = -self.skill if self.run.recipe.settings.aim == ACCURATE else self.overall_rank.values
        return np.argsort(losses.round(12), kind="stable")

    @property
    def table(self) -> pd.DataFrame:
        """In `order`. The index is each row's position in `rows`."""
        run = self.run

        columns = {name: self.score(name).values for name in run.reported} | {
            "cal": self.cal.values,
            "predicted_rate": self._rates[0].mean(axis=0),
            "rate_gap": self.rate_gap.values,
            "n_features": self.n_features.values,
            **self._brier_parts,
            "overall_rank": self.overall_rank.values.round(12),
            run.outcome.skill: self.skill.round(12),
        }
        table = pd.DataFrame(self.rows)[[*CHOICE, "kind"]]
        return run.exported(table.assign(**columns).iloc[self.order])

    @cached_property
    def _brier_parts(self) -> dict[str, Floats]:
        if not self.run.outcome.is_binary:
            return {}
        both = self.run.arrays.probabilities, stacked(self.baselines, "probabilities")
        parts = zip(*(brier_parts(self.run.arrays.labels, models) for models in both), strict=True)
        return {
            name: _side_by_side(*part).mean(axis=0)
            for name, part in zip(("reliability", "resolution"), parts, strict=True)
        }

    @cached_property
    def _scores(self) -> Floats:
        return _side_by_side(self.run.arrays.scores, stacked(self.baselines, "scores"))

    @cached_property
    def _score_draws(self) -> Floats | None:
        return self._draws("score")

    @cached_property
    def _rates(self) -> list[Floats]:
        """The predicted rates, and their gaps."""
        run, others = self.run, self.baselines
        searched = run.rates(run.arrays.probabilities, run.predicted)
        unsearched = run.rates(stacked(others, "probabilities"), baseline_flags(run, others))
        return list(map(_side_by_side, searched, unsearched))

    def _draws(self, name: str) -> Floats | None:
        if (resamples := self.run.resamples) is None:
            return None
        return _side_by_side(getattr(resamples, name), getattr(resamples, f"baseline_{name}"))

    def _ranked(self, scores: Floats) -> Floats:
        merits = (self.run.by_scorers(scores) * self.run.signs).swapaxes(1, 2).round(12)
        merits = undefined_last(merits)
        ranks = np.zeros(merits.shape)
        for other in np.moveaxis(merits[..., ~self.is_reference, None], -2, 0):
            ranks += (other > merits) + (other == merits) / 2
        return (ranks - ~self.is_reference / 2).mean(axis=1)

    def _measured(
        self, repeats: Floats, draws: Floats | None, bounds: tuple[float, float] | None = None
    ) -> Measured:
        return Measured([row.metric for row in self.rows], repeats, draws, bounds or usual_bounds(self.run))

    def by_metric(self, measure: Measured) -> Measured:
        """A quantity of the rows, averaged over classifiers and averagings."""

        def averaged(array: Floats) -> Floats:
            choices = array[..., self.is_choice]
            return choices.reshape(*array.shape[:-1], -1, len(self.run.metrics)).mean(axis=-2)

        draws, folds = (
            None if array is None else averaged(array) for array in (measure.draws, measure.folds)
        )
        return Measured(self.run.metrics, averaged(measure.repeats), draws, measure.bounds, folds)


def _side_by_side(*arrays: Floats) -> Floats:
    """The classifier, averaging and metric become one axis of rows."""
    return np.concatenate([array.reshape(len(array), -1, *array.shape[4:]) for array in arrays], axis=1)


def left_out_of_best(board: Leaderboard, scorer: str, among: Flags | bool = True) -> Floats:
    """For each draw: the row that this evaluation metric likes best on the drawn students, scored on those left out."""
    merits = np.nan_to_num(board.score(scorer).draws * board.run.metric(scorer).sign, nan=-np.inf)  # type: ignore[operator]
    scores = board.left_out_scores(scorer)[
        np.arange(len(merits)), np.where(among, merits, -np.inf).argmax(axis=1)
    ]
    return scores[np.isfinite(scores)]


def beats_chance(board: Leaderboard, among: Flags | bool = True) -> bool:
    """Whether the best row is above chance, once the optimism of picking it is taken off."""
    scores = left_out_of_best(board, board.run.outcome.quality, among)
    aucs = np.where(among, board.auc.values, np.nan)
    if not len(scores) or np.isnan(aucs).all():
        return False
    return bool(scores.mean() > chance_limits(board.run, board.auc)[np.nanargmax(aucs)])


def rival_table(board: Leaderboard) -> pd.DataFrame:
    """A rival's rows for the averagings are averaged. The run must have its bootstrap."""
    aucs, left_out = board.auc, board.left_out_scores(board.run.outcome.quality).astype(np.float64)
    assert aucs.draws is not None
    picks = np.where(board.is_choice & np.isfinite(aucs.draws), aucs.draws, -np.inf).argmax(axis=1)
    picked = pd.Series(left_out[np.arange(len(picks)), picks])
    search_auc, rows = min(picked.mean(), aucs.values[board.is_choice].max()), []
    for title in dict.fromkeys(row.title for row in board.rows if row.kind == "rival"):
        own = np.array([row.kind == "rival" and row.title == title for row in board.rows])
        lead = search_auc - aucs.values[own].mean()
        reach = critical_value(board.run) * (picked - left_out[:, own].mean(axis=1)).std()
        rows.append(
            {
                "rival": title,
                "auc": aucs.values[own].mean(),
                "n_features": board.n_features.values[own].mean(),
                "search_auc": search_auc,
                "search_leads_by": lead,
                "low": lead - reach,
                "high": lead + reach,
                "the_rival_is": "behind" if lead > reach else "ahead" if lead < -reach else "undecided",
            }
        )
    return pd.DataFrame(rows)


def subsets_of(run: Run, row: ModelRow) -> list[Collection[str]]:
    """One model's features in each outer fold. Empty for one that doesn't choose."""
    if row.kind == "search":
        return [
            model.features
            for model in narrowed(run, [row.classifier], [row.averaging], [row.metric]).selected
        ]
    return list(run.record.references[row.classifier].subsets) if row.is_reference else []
