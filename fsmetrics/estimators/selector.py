"""Forward selection as a scikit-learn transformer."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fsmetrics.arrays import Flags, Ints
from fsmetrics.engine.cv.study import whole_fold
from fsmetrics.engine.selection import winner
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.suiting import for_outcome
from fsmetrics.engine.tasks import make_task, run_task, searches_of
from fsmetrics.errors import InputError, require_known
from fsmetrics.recipe.settings import make_settings
from fsmetrics.scoring.metrics import METRICS
from fsmetrics.scoring.of_numbers import MARK_METRICS
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.labels import Label, label_of
from fsmetrics.tables.options import Roles


@dataclass(eq=False, repr=False)
class ForwardSelector(SelectorMixin, BaseEstimator):
    """Choose features by forward selection, with folds that keep each group whole.

    Of two classes, the larger value is positive. With a regressor, or a metric that only numbers have, y is a number.

    Args:
        estimator: A model's name, such as 'logreg' or 'ridge', or any scikit-learn classifier or regressor.
        metric: A metric's name, or the result of `make_metric`.
        averaging: 'macro' for the mean of the folds' scores, or 'micro' for one score of their pooled predictions.
        grid: 'quick', 'paper', or a dict such as {"logreg": {"C": [0.1, 1]}}.
        imbalance: 'none', 'smote', 'smote-corrected' or 'weights'.
        folds: The number of folds that score a subset.
        patience: The search stops after this many steps in a row without a gain.
        force: Columns to start from, by name or position.
        blocks: Groups of columns that are added as one, by name or position.
        backend: 'compiled' or 'sklearn'.
        random_state: Fixes the folds and every other draw.
        search: 'forward', 'floating' or 'backward'.
        stop: Keep the 'best' subset, or with 'one-se' the smallest within one standard error of it.
        max_features: No larger subset is kept.
        screen: Offer the search only this many candidates, those most correlated with the label.
        threshold: A row counts as flagged above this probability, above the training 'base-rate', or at
            the threshold that is best for each subset ('tuned').

        levels: The ordered levels of y, lowest first, or cut points for a number.

    After `fit`, `selected_` holds the chosen columns' positions in the order chosen, `path_` every step,
    `hyperparameters_` the winning grid point and `inner_score_` its score.
    """

    estimator: Any = "logreg"
    metric: Any = "mcc"
    _: KW_ONLY
    averaging: str = "macro"
    grid: str | Mapping[str, Any] = "quick"
    imbalance: str = Settings.imbalance
    folds: int = 4
    patience: int = 3
    force: Any = None
    blocks: Any = None
    backend: str = "compiled"
    random_state: int = 0
    search: str = "forward"
    stop: str = "best"
    max_features: int | None = None
    screen: int | None = None
    threshold: str | float = Settings.threshold
    levels: Any = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> "ForwardSelector":
        """`groups` names each row's student. Without it, each row is a student."""
        X, y = validate_data(
            self, X, y, dtype=np.float64, ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        check_consistent_length(y, groups)
        columns, students = pd.DataFrame(X, columns=self._names()), _student_codes(groups, len(y))
        settings = self._settings()
        label = self._label(y, settings)
        dataset = Dataset(
            columns, np.arange(len(y)), label.values, students, (), Roles("y"), "y", levels=label.levels
        )
        settings = self._suited(settings, Outcome.of(dataset))
        (classifier,), (metric,), (averaging,) = settings.classifiers, settings.metrics, settings.averaging
        fold = whole_fold(dataset, settings)
        blocks = [[self._name(column) for column in block] for block in self.blocks or ()]
        fold = replace(fold, candidates=fold.candidates.grouped(blocks))
        fold.candidates.check_cap(settings.max_features)
        searches = [search for search in searches_of(settings, classifier) if search.selects]
        done = run_task(make_task(fold.arrays(), settings, classifier, searches), lambda share: None)
        results = dict(zip(searches, done.results, strict=True))
        selected = winner(results, settings, classifier, metric, averaging).described(fold.candidates)
        self.selected_ = np.array([self._names().index(name) for name in selected.features])
        self.path_ = pd.DataFrame(selected.path).drop(columns="candidates")
        self.hyperparameters_ = selected.hyperparameters
        self.inner_score_ = selected.inner_score
        return self

    def _label(self, y: np.ndarray, settings: Settings) -> Label:
        if self.levels is not None:
            return label_of(pd.Series(y, name="y"), Roles(levels=self.levels))
        (name,), (metric,) = settings.classifiers, settings.metrics
        is_number = settings.classifier(name).is_regressor or (
            metric in MARK_METRICS and (metric not in METRICS or len(np.unique(y)) > 2)
        )
        return (
            label_of(pd.Series(y, name="y"), Roles(as_number=True))
            if is_number
            else Label(_positives(y), "y")
        )

    def _suited(self, settings: Settings, outcome: Outcome) -> Settings:
        """An estimator or a metric that was left at its default becomes the outcome's own."""
        if not outcome.is_binary and settings.classifiers == (ForwardSelector.estimator,):
            settings = replace(settings, classifiers=("ridge",))
        if not outcome.is_binary and settings.metrics == (ForwardSelector.metric,):
            settings = replace(settings, metrics=("qwk" if outcome.levels else "rmse",))
        return for_outcome(settings, outcome)

    def _settings(self) -> Settings:
        return make_settings(
            classifiers=[self.estimator],
            metrics=[self.metric],
            averaging=[self.averaging],
            grid=self.grid,
            imbalance=self.imbalance,
            inner_folds=self.folds,
            patience=self.patience,
            force=[self._name(column) for column in (() if self.force is None else self.force)],
            backend=self.backend,
            seed=self.random_state,
            search=self.search,
            stop=self.stop,
            max_features=self.max_features,
            screen=self.screen,
            threshold=self.threshold,
        )

    def _names(self) -> list[str]:
        return list(
            getattr(self, "feature_names_in_", [f"x{column}" for column in range(self.n_features_in_)])
        )

    def _name(self, column: str | int) -> str:
        name = dict(enumerate(self._names())).get(column, column)  # type: ignore[arg-type]
        require_known(str(name), self._names(), "column")
        return str(name)

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self, "selected_")
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _positives(y: np.ndarray) -> Flags:
    check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) != 2:
        raise InputError(
            f"Only binary classification is supported, and y has {len(classes)} class(es). Give two, name "
            "their order as levels, or choose the estimator 'ridge' for a number."
        )
    return y == classes[1]


def _student_codes(groups: Any, rows: int) -> Ints:
    codes = np.arange(rows) if groups is None else pd.factorize(np.asarray(groups))[0]
    if (codes < 0).any():
        raise InputError("Some rows have no value in `groups`. Fill them in, or leave those rows out.")
    return codes.astype(np.int64)
