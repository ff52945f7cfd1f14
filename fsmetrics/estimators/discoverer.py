"""Feature discovery as a scikit-learn transformer."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.logs.joining import OutcomeTables, join_tables, listed_tables
from fsmetrics.discovery.search.discover import discover_in_fold
from fsmetrics.discovery.settings import DiscoveryOptions, DiscoverySettings
from fsmetrics.errors import InputError
from fsmetrics.files import json_bytes, write_whole
from fsmetrics.spec import settings_of, with_help
from fsmetrics.tables.options import value_text


@dataclass(eq=False, repr=False)
class FeatureDiscoverer(TransformerMixin, BaseEstimator):
    """Find readable aggregates of a log that predict its outcome, and compute them on other logs.

    `X` is a DataFrame with one row per event, and the output has one row per row of `X`. The outcome is
    the column of `X` that `outcome` names, or else `y`. Past-only mode can aggregate only a named column.
    `fit` searches all its rows, so evaluate with folds
    that keep each student on one side.

    With `outcomes` (one table or several), the outcome is a column of theirs, and the output has one row for
    each of their rows that is scored. Without them, rows of `X` that are later than `as_of` get missing values.

    After `fit`, `features_` ranks the features, and `warnings_` names likely leaks.

    Args:
        student: The column of ids.
        outcome: The column to predict. Default: `y`.
        positive: Its positive values.
        split: Positive means above this: "median", or a number.
        exclude: Columns to leave out.
    """

    student: str
    _: KW_ONLY
    outcome: str | None = None
    keys: Sequence[str] | None = None
    values: Sequence[str] | None = None
    filters: Sequence[str] | None = None
    buckets: Mapping[str, Sequence[str]] | None = None
    calculators: Sequence[str] | None = None
    calculator_weights: Mapping[str, float] | None = None
    key_weights: Mapping[str, float] | None = None
    filter_weights: Mapping[str, float] | None = None
    nesting_weight: float = DiscoverySettings.nesting_weight
    interpretability_power: float = DiscoverySettings.interpretability_power
    time: str | None = None
    past_only: bool = False
    own_rows_only: bool = False
    rounds: int = DiscoverySettings.rounds
    keep: int = DiscoverySettings.keep
    max_keys: int = DiscoverySettings.max_keys
    max_levels: int = DiscoverySettings.max_levels
    max_seconds: float = DiscoverySettings.max_seconds
    positive: Sequence[str] = ()
    split: str | float | None = None
    exclude: Sequence[str] = ()
    as_of: str | float | None = None
    start: str | None = None
    until: str | None = None
    keep_inactive: bool = False
    known: Sequence[str] = ()
    attempt: Sequence[str] = ()
    peers: Sequence[str] | None = None
    differences: Sequence[tuple[str, str]] | None = None
    winners: str = DiscoverySettings.winners
    names: Mapping[str, str] | None = None
    units: Mapping[str, str] | None = None
    row_name: str = DiscoverySettings.row_name

    def fit(
        self,
        X: pd.DataFrame,
        y: ArrayLike | None = None,
        *,
        lookups: Sequence[pd.DataFrame] = (),
        outcomes: OutcomeTables = None,
    ) -> Self:
        validate_data(self, _frame(X), y="no_validation", skip_check_array=True)
        if outcomes is not None and self.outcome is None:
            raise InputError("Name the outcome column of the outcome table.")
        log, settings = self._log_and_settings(X, y)
        data = join_tables(log, settings, lookups, outcomes)
        found = discover_in_fold(data, settings, data.labelled)
        self.fitted_, self.features_, self.warnings_ = found.fitted, found.features, found.warnings
        self.notes_ = (*data.notes, *found.notes)
        return self

    def transform(
        self, X: pd.DataFrame, *, lookups: Sequence[pd.DataFrame] = (), outcomes: OutcomeTables = None
    ) -> pd.DataFrame:
        check_is_fitted(self)
        timing = replace(self.fitted_.timing, until=None)
        # Next year's dates need next year's day, which `set_params` gives without a new search.
        if self.as_of is not None:
            timing = replace(timing, as_of=value_text(self.as_of), keep_inactive=True)
        joined = self.fitted_.join(_frame(X), lookups, outcomes, timing)
        values = self.fitted_.values(joined)
        if outcomes is not None:
            first = listed_tables(outcomes)[0]
            return values.set_axis(first.index[values.index]) if values.index.max() < len(first) else values
        # Features that were found with a gradebook have one value for each of its rows.
        by_row = values.reset_index(drop=True).reindex(joined.outcome_of_row).set_axis(joined.log.index)
        return by_row.reindex(range(len(X))).set_axis(X.index)

    def fit_transform(self, X: pd.DataFrame, y: ArrayLike | None = None, **tables: Any) -> pd.DataFrame:
        return self.fit(X, y, **tables).transform(X, **tables)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.fitted_.names, dtype=object)

    def save(self, file: str | Path) -> None:
        """Write the definitions as JSON, for `load_features`."""
        check_is_fitted(self)
        write_whole(Path(file), json_bytes(self.fitted_.to_json()))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.target_tags.required = self.outcome is None
        return tags

    def _log_and_settings(self, X: pd.DataFrame, y: Any) -> tuple[pd.DataFrame, DiscoverySettings]:
        given = {name: value for name, value in self.get_params().items() if value is not None}
        if self.outcome is not None:
            return X, DiscoverySettings(**given)
        if y is None or len(y) != len(X):
            raise InputError("Give one value of y for each row of X, or name the outcome column of X.")
        name = "y"
        while name in X.columns:
            name += "_"
        # New rows come without y, so no feature may read it.
        exclude = [self.exclude] if isinstance(self.exclude, str) else self.exclude
        settings = DiscoverySettings(**{**given, "outcome": name, "exclude": [*exclude, name]})
        return X.assign(**{name: pd.Series(column_or_1d(y), index=X.index).infer_objects()}), settings


FeatureDiscoverer.__doc__ = with_help(
    FeatureDiscoverer.__doc__,
    [item for item in settings_of(DiscoveryOptions).values() if hasattr(FeatureDiscoverer("-"), item.name)],
)


def load_features(file: str | Path) -> FeatureDiscoverer:
    """Saved definitions, ready to `transform` a new log.

    Args:
        file: A `definitions.json`, or a file that `FeatureDiscoverer.save` wrote.
    """
    try:
        saved = json.loads(Path(file).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"'{file}' can't be read as saved features. Choose a definitions.json.") from error
    fitted = FittedFeatures.from_json(saved)
    discoverer = FeatureDiscoverer(
        fitted.student, outcome=fitted.outcome, time=fitted.time, as_of=fitted.timing.as_of
    )
    discoverer.fitted_ = fitted
    return discoverer


def _frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        raise InputError("FeatureDiscoverer finds columns by name. Give it a pandas DataFrame.")
    return X
