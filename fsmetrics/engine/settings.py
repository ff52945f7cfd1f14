"""Everything about a study but its data. A new setting is one more field here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import product
from typing import Any, Self

import numpy as np

from fsmetrics.engine.backends import BACKENDS
from fsmetrics.engine.baselines import (
    ALL_FEATURES,
    FROM_NUMBER,
    OF_REFERENCES,
    REFERENCES,
    RIVALS,
    USUAL_SIZES,
    is_reference,
    registered,
    small,
)
from fsmetrics.engine.classifiers import (
    CLASSIFIERS,
    GRIDS,
    REGRESSORS,
    Classifier,
    is_built_in,
)
from fsmetrics.engine.grids import check_tuning, tuned_grid
from fsmetrics.engine.search.protocol import STOPS
from fsmetrics.engine.search.strategies import STRATEGIES
from fsmetrics.errors import InputError, Remedy
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.split import IMBALANCE
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.calibration import WINDOW
from fsmetrics.scoring.decision_rule import (
    AT_BASE_RATE,
    BY_COST,
    RULES,
    TUNED,
    capacity_share,
    check_capacity,
    checked_threshold,
    cost_threshold,
    own_base_rate,
)
from fsmetrics.scoring.metrics import (
    BUILT_IN_METRICS,
    COST,
    METRICS,
    OF_CAPACITY,
    Metric,
    cost_metric,
    defined_metric,
)
from fsmetrics.scoring.of_numbers import LEVEL_METRICS, MARK_METRICS
from fsmetrics.scoring.outcome import BINARY, Outcome
from fsmetrics.spec import check_choices, check_numbers, setting, settings_of

STUDY, SELECTION = "Study", "Selection"
"""A single model has the settings of selection alone."""
PAPER_PROTOCOL: dict[str, Any] = {"imbalance": "smote", "threshold": 0.5, "averaging": ("macro", "micro")}
PAPER: dict[str, Any] = {
    "classifiers": ("nb", "logreg", "svm", "rf"),
    "grid": "paper",
    "repeats": 1,
} | PAPER_PROTOCOL


CAUSE_IMBALANCES = ("none", "smote")
CAUSE_RULES: tuple[str | float, ...] = (0.5, AT_BASE_RATE, TUNED)


def _of_study(default: Any, help: str, **more: Any) -> Any:
    return setting(default, STUDY, help, shapes_search=False, **more)


def _of_fold(default: Any, help: str, **more: Any) -> Any:
    """A search sees this only through its fold's arrays, or its grid point."""
    return setting(default, SELECTION, help, shapes_search=False, **more)


@dataclass(frozen=True)
class Settings:
    classifiers: tuple[str, ...] = _of_study(
        ("nb", "logreg"),
        "The kinds of model to fit. For marks and levels: ridge (the default), tree, rf.",
        choices=CLASSIFIERS,
        form="A,B",
    )
    metrics: tuple[str, ...] = _of_study(
        BINARY.usual_metrics,
        f"The features are selected once by each. For marks: {', '.join(MARK_METRICS)}. For levels: "
        f"{', '.join(LEVEL_METRICS)}.",
        title="Metrics to select features by",
        choices=METRICS,
        form="A,B",
    )
    averaging: tuple[str, ...] = _of_study(
        ("macro",),
        "Fold-averaged (macro) is the mean of the folds' scores. Pooled (micro) is one score of all their predictions.",
        choices=AVERAGINGS,
        form="A,B",
    )
    grid: str = _of_fold("quick", "The hyperparameters to try.", title="Hyperparameter grid", choices=GRIDS)
    imbalance: str = setting(
        "none", SELECTION, "What to do about a rare class.", title="Class imbalance", choices=IMBALANCE
    )
    threshold: str | float = setting(
        AT_BASE_RATE,
        SELECTION,
        "A row is flagged when its probability is above this: the training base rate, a number, or the best for each "
        "metric on the inner folds (tuned).",
        form="base-rate|tuned|P",
        titles={
            AT_BASE_RATE: "The base rate",
            TUNED: "Tuned for each metric",
            BY_COST: "From the cost ratio",
        },
    )
    cost_ratio: float | None = setting(
        None,
        SELECTION,
        "A miss costs this many false alarms. It adds the metric 'cost', and sets the aim and the threshold.",
        title="False alarms that one miss costs",
        bounds=(0.001, 1000),
        form="R",
    )
    define: Mapping[str, str] = _of_fold(
        dict,
        "A metric of your own, such as f3=10*TP/(10*TP+9*FN+FP). Higher is better.",
        title="Your own metrics",
        form="NAME=FORMULA",
    )
    repeats: int = _of_study(3, "How often the whole study is done, with fresh folds.", bounds=(1, 100))
    seed: int = _of_fold(0, "Fixes every random choice, so that the numbers repeat.", bounds=(0, 2**32 - 1))
    outer_folds: int = _of_study(
        4, "The groups of students that are held out in turn, to test the models.", bounds=(2, 100)
    )
    inner_folds: int = _of_fold(4, "The parts of a training set, for choosing features.", bounds=(2, 100))
    patience: int = setting(
        3, SELECTION, "A search stops after this many steps in a row without a gain.", bounds=(1, 10_000)
    )
    backend: str = setting(
        "compiled", SELECTION, "Both fit the same models.", title="Back end", choices=BACKENDS
    )
    force: tuple[str, ...] = _of_fold(
        (), "Columns or features that every subset holds.", title="Features to force in", form="A,B"
    )
    blocks: bool = _of_fold(
        False,
        "A category's levels are taken or left together.",
        title="Select a category's levels as one block",
    )
    window: int = _of_study(WINDOW, "The rows in one calibration window.", bounds=(2, 1_000_000))
    search: str = setting("forward", SELECTION, "How subsets of features are tried.", choices=STRATEGIES)
    stop: str = setting(
        "best", SELECTION, "Which subset of a search to keep.", title="Subset to keep", choices=STOPS
    )
    max_features: int | None = setting(
        None, SELECTION, "Forced features count.", title="Most features", bounds=(1, 1_000_000)
    )
    screen: int | None = setting(
        None,
        SELECTION,
        "For wide tables: search only this many candidates, those most correlated with the label in training.",
        title="Screen the candidates to",
        bounds=(1, 1_000_000),
    )
    tune: Mapping[str, tuple[str, ...]] = _of_fold(
        dict, "Your own values of a hyperparameter, such as logreg.C=0.1,1.", form="CLASSIFIER.NAME=A,B"
    )
    test_on: Mapping[str, tuple[str, ...]] = _of_study(
        dict,
        "Test on the rows with these values, such as a later year, and train on the rest.",
        form="COLUMN=A,B",
    )
    leave_out: str | None = _of_study(
        None, "Test on each value of this column in turn, such as each school.", form="COLUMN"
    )
    groups: tuple[str, ...] = _of_study(
        (),
        "Columns to slice the results by. A number is cut into bands: age:18:21 starts them at 18 and 21.",
        form="A,B",
    )
    capacity: float | None = setting(
        None,
        SELECTION,
        "How many rows staff can contact: a count, or a share below 1. Without it, the metrics at capacity take 10%.",
        title="Contacts that staff can make",
        bounds=(0, 1_000_000_000),
        shapes_search=False,
    )
    rivals: tuple[str, ...] = _of_study(
        (),
        "More baseline models, to see whether the search was worth it.",
        title="Extra baselines",
        choices=RIVALS,
        form="A,B",
    )
    judges: tuple[str, ...] = _of_study(
        (),
        "They rank the finished models. Default: the selection metrics.",
        title="Evaluation metrics",
        choices=METRICS,
        form="A,B",
    )
    aim: str = _of_study(
        "accurate",
        "What to recommend a model for: accurate, all-round, calibrated, base-rate, few-features, fair, or a metric.",
    )
    margin: float = _of_study(
        0.02, "Models whose AUC differs by less than this are as good as each other.", bounds=(0, 0.5)
    )

    explain: bool = _of_study(
        False,
        "Also select under other thresholds, with and without SMOTE, to show why the metrics differ.",
        title="Explain the differences",
    )
    outcome: Outcome = BINARY
    """Worked out from the label, once it has been read."""
    references: bool = True
    """False for a study that is only about the metrics, such as a lesson's, and for one of an earlier format."""
    only: str | None = None
    """For one model that no search makes: a reference model, a rival's model, or `ALL_FEATURES`."""

    def __post_init__(self) -> None:
        check_numbers(self)
        check_capacity(self.capacity)
        object.__setattr__(self, "threshold", checked_threshold(self.threshold, *RULES))
        if self.threshold == BY_COST and self.cost_ratio is None:
            raise InputError(
                "A threshold by cost needs to know what a miss costs. Give the cost ratio.",
                Remedy("cost_ratio"),
            )
        if len(self.test_on) + (self.leave_out is not None) > 1:
            raise InputError(
                "Only one column can decide which rows are tested. Test on one, or leave one out."
            )
        if not all(self.test_on.values()):
            raise InputError(f"No value of '{self.split_column}' is chosen to test on. Choose one or more.")

    @property
    def split_column(self) -> str | None:
        return next(iter(self.test_on), self.leave_out)

    @property
    def candidate(self) -> str:
        """What a search adds or removes, in a word."""
        return "column" if self.blocks else "feature"

    def threshold_at(self, base_rate: float) -> float:
        """For a model of a training set with this base rate, where nothing is tuned."""
        if isinstance(self.threshold, float):
            return self.threshold
        if self.cost_ratio is not None and self.threshold != AT_BASE_RATE:
            return cost_threshold(self.cost_ratio)
        return own_base_rate(self.imbalance, base_rate)

    def with_cost_ratio(self, ratio: float | None) -> Self:
        """A first ratio brings its metric, threshold and aim, and they go with the last."""
        if (ratio is None) == (self.cost_ratio is None):
            return replace(self, cost_ratio=ratio)
        if ratio is not None:
            aim = COST if self.aim == Settings.aim else self.aim
            return replace(self, cost_ratio=ratio, metrics=(*self.metrics, COST), threshold=BY_COST, aim=aim)
        return replace(
            self,
            cost_ratio=None,
            metrics=tuple(name for name in self.metrics if name != COST) or Settings.metrics,
            judges=tuple(name for name in self.judges if name != COST),
            threshold=AT_BASE_RATE if self.threshold == BY_COST else self.threshold,
            aim=Settings.aim if self.aim == COST else self.aim,
        )

    @property
    def formula_metrics(self) -> dict[str, Metric]:
        """Those that these settings define, and the cost."""
        defined = {name: defined_metric(name, formula) for name, formula in self.define.items()}
        return defined | ({} if self.cost_ratio is None else {COST: cost_metric(self.cost_ratio)})

    def check(self) -> None:
        self._check_with({}, {})

    def _check_with(self, classifiers: Mapping[str, Classifier], metrics: Mapping[str, Metric]) -> None:
        known = {**MARK_METRICS, **LEVEL_METRICS, **self.formula_metrics, **metrics}
        if COST in (*self.metrics, *self.judges) and COST not in known | METRICS:
            raise InputError(
                "The metric 'cost' needs to know what a miss costs. Give the cost ratio.",
                Remedy("cost_ratio"),
            )
        check_choices(self, classifiers={**REGRESSORS, **classifiers}, metrics=known, judges=known)
        check_tuning(
            REGRESSORS | CLASSIFIERS if self.outcome.is_binary else CLASSIFIERS | REGRESSORS, self.tune
        )
        for metric in map(self.metric, self.metrics if self.threshold == TUNED or self.explain else ()):
            if metric.uses_threshold and metric.of_counts is None:
                raise InputError(
                    f"No threshold can be tuned for '{metric.name}', a Python function. Define it by a formula.",
                    Remedy("define"),
                )

    def classifier(self, name: str) -> Classifier:
        return registered(name, self.outcome)

    def metric(self, name: str) -> Metric:
        return self.known_metrics.get(name) or (METRICS | LEVEL_METRICS | MARK_METRICS)[name]

    @property
    def known_metrics(self) -> dict[str, Metric]:
        return {**self.outcome.metrics, **self.formula_metrics}

    @property
    def scored(self) -> tuple[str, ...]:
        """Every metric that the outer predictions are scored by."""
        return tuple(
            dict.fromkeys((*self.metrics, *self.judges, *self.outcome.reported, *self.formula_metrics))
        )

    @property
    def reference_models(self) -> tuple[str, ...]:
        if self.only is not None:
            return (self.only,) * is_reference(self.only)
        most = self.max_features or USUAL_SIZES
        sizes = dict.fromkeys([*range(1, min(most, USUAL_SIZES) + 1), most])
        whole = (name for name in REFERENCES if name != FROM_NUMBER or self.outcome.is_cut)
        return (*whole, *map(small, sizes)) * self.references

    @property
    def fitted(self) -> tuple[str, ...]:
        """The classifiers, then the rivals' models, then what stands for the reference models."""
        references = (OF_REFERENCES.name,) * bool(self.reference_models)
        if self.only not in (None, ALL_FEATURES):
            return references or (str(self.only),)
        return (*self.classifiers, *(RIVALS[name].classifier.name for name in self.rivals), *references)

    def grid_of(self, classifier: str) -> tuple[GridPoint, ...]:
        return tuned_grid(self.classifier(classifier), self.grid, self.tune)

    @property
    def own_classifiers(self) -> dict[str, Classifier]:
        """Those that were passed in, or registered by the user's program."""
        chosen = map(self.classifier, self.classifiers)
        return {item.name: item for item in chosen if not is_built_in(item)}

    @property
    def own_metrics(self) -> dict[str, Metric]:
        chosen = map(self.metric, (*self.metrics, *self.judges))
        stored = BUILT_IN_METRICS | self.formula_metrics if self.outcome.is_binary else self.outcome.metrics
        return {item.name: item for item in chosen if stored.get(item.name) is not item}

    @property
    def is_built_in(self) -> bool:
        """A user's own objects don't exist in a worker, and can't be told apart in the cache."""
        return not (self.own_classifiers or self.own_metrics)

    def without_objects(self) -> "Settings":
        return Settings(**{item.name: getattr(self, item.name) for item in fields(Settings)})

    def for_rows(self, rows: int) -> "Settings":
        """With the capacity as a share of these rows, so that every fold takes the same share."""
        return replace(self, capacity=capacity_share(self.capacity, rows))

    @property
    def variants(self) -> list[Self]:
        """The searches that `explain` adds: for each imbalance setting, one under each rule."""
        alone = replace(self, rivals=(), references=False, explain=False)
        ways = product(CAUSE_IMBALANCES, CAUSE_RULES) if self.explain else ()
        return [replace(alone, imbalance=imbalance, threshold=rule) for imbalance, rule in ways]

    def for_other_data(self) -> "Settings":
        """Without what names columns."""
        return replace(self, force=(), test_on={}, leave_out=None, groups=())

    def for_task(self) -> "Settings":
        """All that a task may read."""
        shaping = (name for name, item in settings_of(Settings).items() if item.shapes_search)
        unnamed = Outcome(self.outcome.kind, tuple(map(str, range(len(self.outcome.levels)))))
        return Settings(
            **{name: getattr(self, name) for name in (*shaping, "capacity", "define")}, outcome=unnamed
        )

    def for_search(self, metric: str) -> "Settings":
        """All that one search can depend on, and so all that its cache key must hold."""
        known = self.formula_metrics.get(metric) or BUILT_IN_METRICS.get(metric)
        threshold = self.threshold if known and known.uses_threshold else 0.5
        if threshold == AT_BASE_RATE and own_base_rate(self.imbalance, np.nan) == 0.5:
            threshold = 0.5
        return replace(
            self.for_task(),
            threshold=threshold,
            cost_ratio=self.cost_ratio if threshold == BY_COST or metric == COST else None,
            capacity=self.capacity if metric in OF_CAPACITY else None,
            define={name: formula for name, formula in self.define.items() if name == metric},
        )


def of_metrics_alone(settings: Settings) -> Settings:
    """For a study that hands over no model."""
    return replace(settings, references=False, aim="all-round")


@dataclass(frozen=True)
class SettingsWithObjects(Settings):
    """With classifiers and metrics that came from Python, by name."""

    passed_classifiers: Mapping[str, Classifier] = field(default_factory=dict, compare=False)
    passed_metrics: Mapping[str, Metric] = field(default_factory=dict, compare=False)

    def check(self) -> None:
        self._check_with(self.passed_classifiers, self.passed_metrics)

    def classifier(self, name: str) -> Classifier:
        return self.passed_classifiers.get(name) or super().classifier(name)

    def metric(self, name: str) -> Metric:
        return self.passed_metrics.get(name) or super().metric(name)
