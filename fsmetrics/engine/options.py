"""Settings from options as users give them: None for the default, names as text or lists, their own objects."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from fsmetrics.engine.classifiers import CLASSIFIERS, own_classifier
from fsmetrics.engine.settings import PAPER, Settings, SettingsWithObjects
from fsmetrics.errors import InputError, require_known
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.metrics import METRICS, Metric, make_metric
from fsmetrics.spec import settings_of
from fsmetrics.tables.labels import value_texts


def make_settings(*, paper: bool = False, **options: Any) -> Settings:
    given, declared = dict(PAPER) if paper else {}, settings_of(Settings)
    given |= {name: value for name, value in options.items() if value is not None}
    passed: dict[str, Any] = {}
    for name, value in given.items():
        require_known(name, declared, "setting")
        item = declared[name]
        if name == "classifiers":
            given[name], passed["passed_classifiers"] = _named(value, CLASSIFIERS, own_classifier)
        elif name == "metrics":
            given[name], passed["passed_metrics"] = _named(value, METRICS, _own_metric)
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
    settings = SettingsWithObjects(**given, **passed) if any(passed.values()) else Settings(**given)
    settings.check()
    return settings


def _items(given: Any) -> list[Any]:
    if isinstance(given, str):
        return [name.strip().lower() for name in given.split(",") if name.strip()]
    if not isinstance(given, Iterable) or hasattr(given, "fit"):
        return [given]
    return [part for item in given for part in (_items(item) if isinstance(item, str) else [item])]


def _named(given: Any, built_in: Mapping[str, Any], adopt: Any) -> tuple[tuple[str, ...], dict[str, Any]]:
    """Names in order, and the user's own objects. Those come bare, as (name, object) pairs, or in a dict."""
    names, own = [], {}
    for item in given.items() if isinstance(given, Mapping) else _items(given):
        if isinstance(item, str):
            names.append(item)
            continue
        adopted = adopt(*item) if isinstance(item, tuple) else adopt(None, item)
        if adopted.name in built_in or adopted.name in own:
            raise InputError(
                f"The name '{adopted.name}' is taken. Pass your own as a pair: ('a new name', object)."
            )
        names.append(adopted.name)
        own[adopted.name] = adopted
    return tuple(dict.fromkeys(names)), own


def _own_metric(name: str | None, metric: Any) -> Metric:
    if isinstance(metric, Metric):
        return replace(metric, name=name, title=name) if name else metric
    if not callable(metric):
        raise InputError(
            f"{metric!r} is not a metric. Give a name, or a function of labels and probabilities."
        )
    return make_metric(name or getattr(metric, "__name__", "own metric"), metric)
