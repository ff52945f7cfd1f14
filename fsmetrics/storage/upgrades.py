"""The steps that bring each stored format from one version to the next. They must never change once released."""

from itertools import product
from typing import Any

from fsmetrics.records import Document

_LEGACY = {"legacy_reading": True}
_STRENGTHS = (0.001, 0.01, 0.1, 1.0, 10.0)
# Version 1 stored names alone. These are the titles, and the quick and paper grids, that they stood for.
_CLASSIFIERS_1: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "nb": ("Naive Bayes", {}, {}),
    "logreg": ("Logistic regression", {"C": [1.0]}, {"C": _STRENGTHS}),
    "svm": ("Support vector machine", {"gamma": [0.1], "C": [1.0]}, {"gamma": _STRENGTHS, "C": _STRENGTHS}),
    "rf": (
        "Random forest",
        {"min_samples_split": [8], "max_features": ["sqrt"]},
        {"min_samples_split": [2, 4, 8, 16, 32], "max_features": [0.25, 0.5, 0.75, "sqrt"]},
    ),
}
_METRICS_1 = {
    **{name: name.upper() for name in ("auc", "f1", "mcc", "mpauc", "rmse", "auprc")},
    **{name: name.capitalize() for name in ("accuracy", "kappa", "precision", "recall", "markedness")},
    "logloss": "Log loss",
}
# Discovery kept the best scores, and compared nobody with their peers.
_SEARCH_1 = {"winners": "k-best", "peers": []}


def run_from_1(run: Document) -> Document:
    """Version 1 had one flat dict of roles and settings."""
    flat = run["settings"]
    source, discovery = _elsewhere(run["source"]) | {"reading": flat.get("reading", {}) | _LEGACY}, None
    if found := flat.get("discover"):
        outcomes = found["outcomes"] and _elsewhere(found["outcomes"])
        tables = {"log": source, "lookups": list(map(_elsewhere, found["lookups"])), "outcomes": outcomes}
        discovery = {"tables": tables, "settings": found | _SEARCH_1}
    return run | {
        "spec": {"source": source, "roles": flat, "settings": flat, "discovery": discovery},
        "classifiers": {name: _classifier_1(name, flat["grid"]) for name in flat["classifiers"]},
        "metrics": {
            name: {
                "title": _METRICS_1.get(name, name),
                "lower_is_better": name in run["lower_is_better"],
                "is_own": name not in _METRICS_1,
            }
            for name in flat["metrics"]
        }
        | {
            name: {"title": _METRICS_1[name], "lower_is_better": name == "rmse"}
            for name in ("auc", "rmse")
            if name not in flat["metrics"]
        },
    }


def run_from_2(run: Document) -> Document:
    return run | {"recipe": run["spec"]}


def model_from_1(model: Document) -> Document:
    about = model["about"]
    titles = {
        "classifier_title": _classifier_1(model["classifier"], "quick")["title"],
        "metric_title": _METRICS_1.get(about["metric"], about["metric"]),
    }
    return model | {"about": about | titles | _LEGACY}


def content_from_1(document: Document) -> Document:
    """Version 1 of the small files kept their fields one level down."""
    return document["content"]


def entry_from_1(document: Document) -> Document:
    entry = content_from_1(document)
    return entry | {
        "discovery" if entry["kind"] == "discovery" else "study": _request_from_1(entry["request"])
    }


def _request_from_1(request: Any) -> Any:
    request = _read_as_1(request)
    if request and request.get("discovery"):
        return request | {"discovery": discovery_from_1(request["discovery"])}
    return discovery_from_1(request) if request and "tables" in request else request


def discovery_from_1(discovery: Document) -> Document:
    """A discovery's file and its spec both have `settings`."""
    return discovery | {"settings": discovery["settings"] | _SEARCH_1}


def draft_from_1(document: Document) -> Document:
    return _request_from_1(content_from_1(document))


def _read_as_1(part: Any) -> Any:
    """Every source in a request keeps the rules that gave its features."""
    if isinstance(part, dict):
        return {
            key: value | _LEGACY if key == "reading" and "address" in part else _read_as_1(value)
            for key, value in part.items()
        }
    return list(map(_read_as_1, part)) if isinstance(part, list) else part


def _elsewhere(name: str) -> Document:
    return {"kind": "elsewhere", "address": "", "name": name, "reading": _LEGACY}


def _classifier_1(name: str, grid: str) -> Document:
    title, quick, paper = _CLASSIFIERS_1.get(name, (name, {}, {}))
    values = paper if grid == "paper" else quick
    points = [dict(zip(values, point, strict=True)) for point in product(*values.values())]
    return {"title": title, "grid": points, "is_own": name not in _CLASSIFIERS_1}
