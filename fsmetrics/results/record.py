"""What a run says of itself, so that it reads the same whatever this program's registries hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from fsmetrics.engine.classifiers import CLASSIFIERS, REGRESSORS
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.learning_curve import LearningCurve
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.metrics import COST, METRICS, cost_metric
from fsmetrics.scoring.of_numbers import LEVEL_METRICS, MARK_METRICS
from fsmetrics.tables.participants import Participants


@dataclass(frozen=True)
class ClassifierRecord:
    title: str
    grid: tuple[dict[str, Any], ...]
    is_own: bool = False
    """It came from the user's program, so no command can repeat the run."""


@dataclass(frozen=True)
class MetricRecord:
    title: str
    lower_is_better: bool
    is_own: bool = False


@dataclass(frozen=True)
class UnsearchedRecord:
    """Of a rival or a reference model."""

    title: str
    grid: tuple[dict[str, Any], ...]
    n_features: float
    """The mean over its models."""
    usual: tuple[str, ...] = ()
    """For a small model: the features that it keeps most often."""
    subsets: tuple[tuple[str, ...], ...] = ()
    """For a reference model that chooses: each outer fold's features."""


@dataclass(frozen=True)
class RunRecord:
    recipe: Recipe
    classifiers: dict[str, ClassifierRecord]
    metrics: dict[str, MetricRecord]
    label_rule: str
    rows: int
    students: int
    """Like `rows`, of the whole study, whether tested or not."""
    features: tuple[str, ...]
    descriptions: dict[str, str]
    """The sentence of each discovered feature."""
    base_rate: float
    """Of the tested rows."""
    notes: tuple[str, ...]
    fits_requested: int
    fits_computed: int
    compute_seconds: float
    software: dict[str, str]
    rivals: dict[str, UnsearchedRecord] = field(default_factory=dict)
    references: dict[str, UnsearchedRecord] = field(default_factory=dict)
    binary_features: int | None = None
    split_method: str = ""
    """Empty for the usual nested cross-validation."""
    fold_names: tuple[str, ...] = ()
    """The values that each outer fold tested, unless the folds are random."""
    attrition: tuple[str, ...] = ()
    """In sentences: what was cut from a log, and who was left out or kept."""
    participants: Participants | None = None
    learning_curve: LearningCurve | None = None
    """Of the model that was recommended when it ran."""


class Titles(dict[str, str]):
    """What to call classifiers and metrics, by name. Any other name stands for itself."""

    def __missing__(self, name: str) -> str:
        return name

    def of(self, names: Iterable[str]) -> list[str]:
        return [self[name] for name in names]


def current_titles() -> Titles:
    """For what can be run now, as against what a stored run holds."""
    return Titles(
        AVERAGINGS
        | {
            name: item.title
            for known in (
                REGRESSORS,
                CLASSIFIERS,
                {COST: cost_metric(1)},
                MARK_METRICS,
                LEVEL_METRICS,
                METRICS,
            )
            for name, item in known.items()
        }
    )
