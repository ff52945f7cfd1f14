"""Settings from options as users give them: None for the default, names as text or lists, their own objects."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from fsmetrics.engine.classifiers import GRIDS, own_classifier
from fsmetrics.engine.grids import tuning_from_file, tuning_of
from fsmetrics.engine.settings import PAPER, Settings, SettingsWithObjects
from fsmetrics.errors import InputError, require_known
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.decision_rule import AT_BASE_RATE
from fsmetrics.scoring.metrics import BUILT_IN_METRICS, Metric, make_metric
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
    if BUILT_IN_METRICS.get(own.name, own) is not own:
        raise InputError(
            f"'{own.name}' is the name of a built-in metric, and results would mix the two up. "
            "Pass your own as a pair: ('a new name', metric)."
        )
    return own
