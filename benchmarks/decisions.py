"""Whether verdicts, expected scores and intervals hold, on simulated classes whose truth is known.

    python -m benchmarks.decisions [DATA_SETS]

Each class has 400 students and 10 features, and is studied with naive Bayes and logistic regression. The truth is
what the same models do for 10,000 more students of the same kind. Everything is seeded.
"""

import sys
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from multiprocessing import Pool

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from fsmetrics.arrays import Floats
from fsmetrics.engine.backends import make_fitter
from fsmetrics.engine.baselines import OF_REFERENCES
from fsmetrics.engine.cv.study import Study, whole_fold
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search, make_task, reference_search, run_task
from fsmetrics.kernels.split import Split
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.outer_scores import decided_by_fold, evaluated, ranked
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.leaderboard import ModelRow
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import measured, measured_score, noise
from fsmetrics.scoring.calibration import cal_of_each
from fsmetrics.scoring.metrics import PAPER_METRICS
from fsmetrics.tables.dataset import Dataset, make_dataset
from fsmetrics.tables.features import feature_matrix
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from fsmetrics.tables.sources import DATA_FRAME
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study

ROLES = Roles("label", "student")
BASE_RATES, SIGNALS, YES_NO_SHARES = (0.2, 0.35, 0.5), (0.75, 1.5), (0.0, 0.5)
REPEATS = (1, 2, 3, 1, 3)


@dataclass(frozen=True)
class Trial:
    seed: int
    has_signal: bool
    students: int = 400
    fresh_students: int = 10_000
    metrics: tuple[str, ...] = PAPER_METRICS

    @cached_property
    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The class, and the fresh students. The seed goes through every kind of class in turn."""
        kinds = list(product(BASE_RATES, SIGNALS, YES_NO_SHARES))
        base_rate, signal, yes_no = kinds[self.seed % len(kinds)]
        design = SimulatedClass(
            students=self.students + self.fresh_students,
            features=10,
            useful=4 * self.has_signal,
            base_rate=base_rate,
            signal=signal,
            yes_no=yes_no,
            seed=self.seed,
        )
        table = simulate(design)
        return table[: self.students], table[self.students :]

    @cached_property
    def dataset(self) -> Dataset:
        return make_dataset(table_from_frame(self.tables[0]), ROLES)

    @cached_property
    def run(self) -> Run:
        settings = Settings(
            metrics=self.metrics,
            seed=self.seed,
            repeats=REPEATS[self.seed % len(REPEATS)],
        )
        return run_study(
            Recipe(DATA_FRAME, ROLES, settings), Resources(lambda _: table_from_frame(self.tables[0]))
        )

    def fresh_auc(self, row: ModelRow) -> float:
        """Of this choice, selected and fitted on the whole class."""
        settings, fresh, selects = self.run.recipe.settings, self.tables[1], row.kind == "search"
        fold = whole_fold(self.dataset, settings)
        arrays = fold.arrays()[0], feature_matrix(fresh, fold.candidates.features)
        search, name = Search(0, row.metric if selects else "auc", row.averaging, selects), row.classifier
        if row.is_reference:
            search, name = reference_search(name), OF_REFERENCES.name
        task = make_task(arrays, settings, name, [search])
        return roc_auc_score(fresh["label"], run_task(task, lambda share: None).results[0].probabilities)

    @cached_property
    def truths(self) -> dict[str, Floats]:
        """For each metric, the mean of what the run's own outer models would show in fresh classes of this size."""
        run, labels = self.run, self.tables[1]["label"].to_numpy(bool)
        probabilities, found = self._fresh_probabilities(), []
        folds = np.tile(np.arange(self.students) % run.fold_count, (len(probabilities), 1))
        judges = [run.metric(name) for name in run.scored]
        for rows in np.arange(self.fresh_students).reshape(-1, self.students):
            own = probabilities[..., rows]
            flags = decided_by_fold(run.outcome, own, run.arrays.thresholds, folds)
            scores = evaluated(labels[rows], own, flags, folds, run.averagings, judges)
            found.append(
                [
                    scores[..., run.scored.index("auc")],
                    ranked(run.by_scorers(scores), run.signs).mean(axis=-1),
                    cal_of_each(labels[rows], own, run.recipe.settings.window),
                    flags.mean(axis=-1),
                    np.abs(flags.mean(axis=-1) - labels[rows].mean()),
                ]
            )
        names = "auc", "mean_rank", "cal", "predicted_rate", "rate_gap"
        return dict(zip(names, np.mean(found, axis=(0, 2, 3, 4)), strict=True))

    def _fresh_probabilities(self) -> Floats:
        """With KEY's axes. The fresh students are dealt to the outer folds in turn."""
        run, settings = self.run, self.run.recipe.settings
        models = np.array(run.selected, dtype=object).reshape(run.sizes.shape)
        probabilities = np.empty((*models.shape[:4], self.fresh_students))
        for fold in Study(self.dataset, settings).folds():
            training, dealt = fold.arrays()[0], np.s_[fold.number :: run.fold_count]
            names = [feature.name for feature in fold.candidates.features]
            fresh = feature_matrix(self.tables[1][dealt], fold.candidates.features)
            split = Split.prepare(training.matrix, training.labels, fresh, settings.imbalance, training.seed)
            for position, name in enumerate(run.classifiers):
                fitter = make_fitter(
                    settings.backend, settings.classifier(name), settings.grid_of(name), split
                )
                for key in np.ndindex(models.shape[2:4]):
                    kept = sorted(map(names.index, models[fold.repeat, position, *key, fold.number].features))
                    fitted = fitter.probabilities(np.array([kept]), np.ones((1, 1), dtype=bool))
                    probabilities[fold.repeat, position, *key, dealt] = fitted[0]
        return probabilities


def decision_facts(trial: Trial) -> dict[str, float]:
    decision = decision_of(trial.run)
    expected, facts = decision.expected["auc"], {}
    for name, found in decision.verdicts.items():
        facts[f"winner: {name}"] = found.winner is not None
    parts = (part for found in decision.verdicts.values() for part in found.parts.values())
    facts["winner: any aim or classifier"] = any(facts.values()) or any(part.winner for part in parts)
    facts["a model is recommended"] = decision.recommended is not None
    facts["expected AUC"] = expected.score
    facts["best AUC of the leaderboard"] = decision.evidence.board.auc.values.max()
    if not trial.has_signal or decision.recommended:
        truth = trial.fresh_auc(decision.recommended.row) if trial.has_signal else 0.5
        facts["true AUC"] = truth
        facts["expected - true AUC"] = expected.score - truth
        facts["covered: expected AUC"] = expected.low <= truth <= expected.high
    return facts


def coverage_facts(trial: Trial) -> dict[str, float]:
    """The share of the metrics whose interval holds the truth."""
    run, facts = trial.run, {}
    auc, first = measured_score(run, "auc"), np.array([0])
    for name, truth in trial.truths.items():
        table = (auc if name == "auc" else measured(run, name)).table(name)
        facts[f"covered: {name}"] = np.mean((table["low"] <= truth + 1e-9) & (truth - 1e-9 <= table["high"]))
    errors = auc.values - trial.truths["auc"]
    facts["covered: difference in AUC"] = np.mean((np.abs(errors - errors[0]) <= noise(run, auc, first))[1:])
    return facts


def _facts(trial: Trial) -> dict[str, float]:
    return decision_facts(trial) | coverage_facts(trial)


def main(data_sets: int = 120) -> None:
    columns = {}
    for title, has_signal in (("pure noise", False), ("real signal", True)):
        with Pool(initializer=threadpool_limits, initargs=[1]) as workers:
            facts = workers.map(_facts, [Trial(seed, has_signal) for seed in range(data_sets)], 1)
        columns[title] = pd.DataFrame(facts).astype(float).mean()
    print(
        f"Means over {data_sets} data sets\n{pd.DataFrame(columns).to_string(float_format='{:.3f}'.format)}"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
