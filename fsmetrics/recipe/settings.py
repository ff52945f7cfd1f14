"""Settings from options as users give them: None for the default, names as text or lists, their own objects."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fsmetrics.engine.baselines import ALL_FEATURES, REFERENCES, RIVALS
from fsmetrics.engine.classifiers import CLASSIFIERS, GRIDS, own_classifier
from fsmetrics.engine.grids import tuning_from_file, tuning_of
from fsmetrics.engine.settings import PAPER, Settings, SettingsWithObjects
from fsmetrics.errors import InputError, require_known
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.decision_rule import AT_BASE_RATE, BY_COST
from fsmetrics.scoring.metrics import (
    BUILT_IN_METRICS,
    COST,
    METRICS,
    PAPER_METRICS,
    Metric,
    defined_metric,
    make_metric,
)
from fsmetrics.scoring.of_numbers import LEVEL_METRICS, MARK_METRICS
from fsmetrics.spec import settings_of
from fsmetrics.tables.options import value_texts


def make_settings(start: Settings | None = None, /, *, paper: bool = False, **options: Any) -> Settings:
    """The options take the place of those in `start`."""
    start, declared = start or Settings(), settings_of(Settings)
    given = (PAPER if paper else {}) | {name: value for name, value in options.items() if value is not None}
    if paper and given["imbalance"] == "smote-corrected" and options.get("threshold") is None:
        given["threshold"] = AT_BASE_RATE  # which is one half before the correction
    kept_tuning = {} if "grid" in given else start.tune
    usual_grid = PAPER["grid"] if paper else start.grid
    given |= _own_grid(given.get("grid", usual_grid), {**kept_tuning, **given.get("tune", {})}, usual_grid)
    if given.keys() & {"test_on", "leave_out"}:
        given = {"test_on": {}} | given | {"leave_out": given.get("leave_out") or None}
    if "cost_ratio" in given:
        start = start.without_objects().with_cost_ratio(given["cost_ratio"])
    if paper and start.cost_ratio is not None and options.get("threshold") is None:
        given["threshold"] = BY_COST
    if "define" in given:
        given["define"] = {**start.define, **checked_definitions(given["define"])}
    if (aim := str(given.get("aim")).lower()) in given.get("define", start.define):
        given["aim"] = aim
    passed: dict[str, Any] = {}
    for name, value in given.items():
        require_known(name, declared, "setting")
        item = declared[name]
        if name == "classifiers":
            given[name], passed["passed_classifiers"] = _named(value, own_classifier)
        elif name in ("metrics", "judges"):
            given[name], own = _named(value, _own_metric)
            passed["passed_metrics"] = passed.get("passed_metrics", {}) | own
        elif name == "test_on":
            if not isinstance(value, Mapping):
                raise InputError("Give test_on as a column with its values, such as {'year': [2024]}.")
            given[name] = {str(column): value_texts(values) for column, values in value.items()}
        elif item.holds_several and item.choices is not None:
            given[name] = tuple(dict.fromkeys(_items(value)))
        elif item.holds_several and not item.is_mapping:
            given[name] = (value,) if isinstance(value, str) else tuple(value)
    if given.get("averaging") == ("both",):
        given["averaging"] = tuple(AVERAGINGS)
    unnamed = [
        name for name in given.get("define", ()) if name not in (*start.define, *given.get("judges", ()))
    ]
    metrics = given.get("metrics", (*start.metrics, *unnamed))
    given["metrics"] = tuple(dict.fromkeys([*metrics, *[COST] * (start.cost_ratio is not None)]))
    given = vars(start.without_objects()) | given
    settings = SettingsWithObjects(**given, **passed) if any(passed.values()) else Settings(**given)
    settings.check()
    return settings


def _own_grid(grid: Any, tune: Mapping[str, Any], usual: str) -> dict[str, Any]:
    """A file or a dict becomes values that the run's record can hold. Other classifiers keep the usual grid."""
    tuning = {name: value_texts(values) for name, values in tune.items()}
    if isinstance(grid, Mapping):
        return {"grid": usual, "tune": {**tuning_of(grid), **tuning}}
    if grid not in GRIDS and (Path(grid).suffix or Path(grid).is_file()):
        return {"grid": usual, "tune": {**tuning_from_file(grid), **tuning}}
    return {"grid": grid, "tune": tuning}


def _items(given: Any) -> list[Any]:
    if isinstance(given, str):
        return [name.strip().lower() for name in given.split(",") if name.strip()]
    if not isinstance(given, Iterable) or hasattr(given, "fit"):
        return [given]
    return [part for item in given for part in (_items(item) if isinstance(item, str) else [item])]


def _named(given: Any, adopt: Any) -> tuple[tuple[str, ...], dict[str, Any]]:
    """Names in order, and the user's own objects. Those come bare, as (name, object) pairs, or in a dict."""
    items = list(given.items() if isinstance(given, Mapping) else _items(given))
    names, own = [], {}
    for item in items:
        if isinstance(item, str):
            names.append(item)
            continue
        adopted = adopt(*item) if isinstance(item, tuple) else adopt(None, item)
        if adopted.name in own or adopted.name in items:
            raise InputError(
                f"The name '{adopted.name}' is taken. Pass your own as a pair: ('a new name', object)."
            )
        names.append(adopted.name)
        own[adopted.name] = adopted
    return tuple(dict.fromkeys(names)), own


def _own_metric(name: str | None, metric: Any) -> Metric:
    if isinstance(metric, Metric):
        own = replace(metric, name=name, title=name) if name else metric
    elif callable(metric):
        own = make_metric(name or getattr(metric, "__name__", "own metric"), metric)
    else:
        raise InputError(
            f"{metric!r} is not a metric. Give a name, or a function of labels and probabilities."
        )
    if own.name in PAPER_METRICS and BUILT_IN_METRICS[own.name] is not own:
        raise InputError(
            f"'{own.name}' is the name of a built-in metric, and results would mix the two up. "
            "Pass your own as a pair: ('a new name', metric)."
        )
    return own


_NAME = re.compile(r"[a-z][a-z0-9_-]{0,29}")
_HEADINGS = (
    *(
        "repeat",
        "classifier",
        "averaging",
        "metric",
        "kind",
        "cal",
        "predicted_rate",
        "rate_gap",
        "n_features",
    ),
    *(
        "reliability",
        "resolution",
        "overall_rank",
        "mean_rank",
        "brier_skill",
        "imbalance",
        "selected_at",
        "flagged_at",
    ),
    *("threshold", "score", "low", "high", "chance", "none", "as_of", "value", "standing"),
)
_AIMS = ("accurate", "all-round", "calibrated", "base-rate", "few-features", "fair")
_TAKEN = (COST, ALL_FEATURES, *REFERENCES, *RIVALS, *_AIMS, *_HEADINGS)


def checked_definitions(given: Any) -> dict[str, str]:
    """Names are in lower case, as every metric's is."""
    if not isinstance(given, Mapping) or not all(isinstance(formula, str) for formula in given.values()):
        raise InputError(
            "Give define as names with their formulas, such as {'f3': '10*TP / (10*TP + 9*FN + FP)'}."
        )
    defined = {str(name).strip().lower(): formula.strip() for name, formula in given.items()}
    for name, formula in defined.items():
        if not _NAME.fullmatch(name):
            raise InputError(
                f"'{name}' can't name a metric. Start with a letter, and use up to 30 letters, digits, - and _."
            )
        if name in METRICS | MARK_METRICS | LEVEL_METRICS:
            raise InputError(
                f"'{name}' is a built-in metric. Choose it as it is, or give yours another name."
            )
        if name in _TAKEN or name in CLASSIFIERS:
            raise InputError(
                f"Results use the name '{name}' for something else. Give your metric another, such as 'my_{name}'."
            )
        defined_metric(name, formula)
    return defined
