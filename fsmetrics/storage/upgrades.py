"""The steps that bring each stored format from one version to the next. They must never change once released."""

import re
from itertools import product
from typing import Any

from fsmetrics.records import Document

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
# What version 2 did where a request was silent.
_SETTINGS_2 = {"imbalance": "smote", "averaging": ["macro", "micro"], "aim": "all-round"}


def run_from_1(run: Document) -> Document:
    """Version 1 had one flat dict of roles and settings."""
    flat = run["settings"]
    source, discovery = _elsewhere(run["source"]) | {"reading": flat.get("reading", {})}, None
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


def model_from_1(model: Document) -> Document:
    about = model["about"]
    titles = {
        "classifier_title": _classifier_1(model["classifier"], "quick")["title"],
        "metric_title": _METRICS_1.get(about["metric"], about["metric"]),
    }
    return model | {"about": about | titles | {"legacy_reading": True}}


def content_from_1(document: Document) -> Document:
    """Version 1 of the small files kept their fields one level down."""
    return document["content"]


def entry_from_1(document: Document) -> Document:
    entry = content_from_1(document)
    return entry | {
        "discovery" if entry["kind"] == "discovery" else "study": _request_from_1(entry["request"])
    }


def _request_from_1(request: Any) -> Any:
    if request and request.get("discovery"):
        return request | {"discovery": discovery_from_1(request["discovery"])}
    return discovery_from_1(request) if request and "tables" in request else request


def discovery_from_1(discovery: Document) -> Document:
    """A discovery's file and its spec both have `settings`."""
    return discovery | {"settings": discovery["settings"] | _SEARCH_1}


def draft_from_1(document: Document) -> Document:
    return _request_from_1(content_from_1(document))


def _elsewhere(name: str) -> Document:
    return {"kind": "elsewhere", "address": "", "name": name}


def _classifier_1(name: str, grid: str) -> Document:
    title, quick, paper = _CLASSIFIERS_1.get(name, (name, {}, {}))
    values = paper if grid == "paper" else quick
    points = [dict(zip(values, point, strict=True)) for point in product(*values.values())]
    return {"title": title, "grid": points, "is_own": name not in _CLASSIFIERS_1}


def run_from_2(run: Document) -> Document:
    """Only its notes said which rows were left out."""
    found = (re.match(r"(?:Left out|Skipped) ([\d,]+ rows? with.*)", note) for note in run["notes"])
    attrition = [*run.get("attrition", ()), *(f"We left out {match[1]}" for match in found if match)]
    recipe = _recipe_from_2(run["spec"])
    recipe["settings"]["references"] = False
    return run | {"recipe": recipe, "attrition": attrition}


def entry_from_2(entry: Document) -> Document:
    request = entry.get("study") or entry.get("discovery")
    return entry | {"recipe": request and _recipe_from_2(request)}


def draft_from_2(draft: Document) -> Document:
    """Of a source, a study, a discovery, or the earlier studies."""
    if "studies" in draft:
        return draft | {"studies": list(map(_recipe_from_2, draft["studies"]))}
    return draft if "address" in draft else _recipe_from_2(draft)


def _recipe_from_2(request: Document) -> Document:
    """A discovery was a request of its own, which repeated its study's log and roles."""
    if "tables" in request:
        search = request["settings"]
        roles = search | {
            "label": search["outcome"],
            "split": None if search["split"] is None else str(search["split"]),
        }
        seed = {"seed": min(search["seed"], 2**32 - 1)}
        return _with_discovery(
            {"source": request["tables"]["log"], "roles": roles, "settings": seed}, request
        )
    recipe = request | {"settings": _settings_from_2(request["settings"])}
    return _with_discovery(recipe, request["discovery"]) if request.get("discovery") else recipe


def _settings_from_2(settings: Document) -> Document:
    """It cut at one half before any correction. After the correction, that is the base rate."""
    return (
        _SETTINGS_2
        | {"threshold": 0.5 if settings.get("imbalance") != "smote-corrected" else "base-rate"}
        | settings
    )


def _with_discovery(recipe: Document, discovery: Document) -> Document:
    tables, search = discovery["tables"], discovery["settings"]
    unsearched = search.get("exclude", [])
    return recipe | {
        "roles": recipe["roles"] | {"exclude": unsearched},
        "discovery": search | {"search_only": [n for n in recipe["roles"]["exclude"] if n not in unsearched]},
        "lookups": tables["lookups"],
        "gradebooks": list(filter(None, [tables["outcomes"], *tables.get("more_outcomes", ())])),
    }


def model_from_2(model: Document) -> Document:
    """It kept only part of its recipe, and nothing of how its file was read."""
    about, training = model["about"], model["about"].get("training") or {}
    label = training.get("label") or _label_of(about["label_rule"])
    source = _elsewhere(training.get("source", "a table"))
    if about.get("legacy_reading"):  # version 1 took '2/3' or '45 min' for words, and its levels say so
        levels = model["levels"]
        source["reading"] = {"learnt": {"kinds": dict.fromkeys(levels, "category"), "levels": levels}}
    discovered, flagging = model["discovered"], about.get("flagging", {})
    student = discovered["student"] if discovered else training.get("student")
    choice = {
        "classifiers": [model["classifier"]],
        "metrics": [about["metric"]],
        "averaging": [about["averaging"]],
    }
    recipe = {
        "source": source,
        "roles": {"label": label["column"], "student": student},
        "settings": _settings_from_2(choice | {"imbalance": about["imbalance"]}),
        "discovery": discovered and discovered.get("timing", {}),
        "flagging": flagging | {"threshold": None},
    }
    # Its threshold was on the probabilities before their correction.
    cut, odds = 0.5 if flagging.get("threshold") is None else flagging["threshold"], model["odds"]
    threshold = cut * odds / (cut * odds + 1 - cut)
    return model | {"about": about | {"recipe": recipe, "label": label}, "threshold": threshold}


def _label_of(rule: str) -> Document:
    """Version 1 kept only the rule's sentence."""
    if found := re.fullmatch(r"(.*) above (?:its median of )?(-?[\d.]+(?:e[+-]\d+)?)", rule, re.DOTALL):
        return {"column": found[1], "cut": float(found[2])}
    column, _, values = rule.rpartition(" is ")
    return {"column": column, "positive": values.split(" or ")}
