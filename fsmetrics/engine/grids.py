"""A user's own grid: for each classifier, the values to try of its hyperparameters."""

import json
import re
import tomllib
import warnings
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from fsmetrics.engine.classifiers import Classifier, grid_of
from fsmetrics.errors import InputError, listed, require_known
from fsmetrics.kernels.protocol import GridPoint

Tuning: TypeAlias = Mapping[str, tuple[str, ...]]
"""From 'logreg.C' to its values, each written as in JSON, or as a bare word."""

MOST_POINTS = 1000
_EXAMPLE = "Give each classifier a section, such as [logreg], with lines such as C = [0.1, 1, 10]."


def tuning_from_file(file: str | PathLike[str]) -> Tuning:
    try:
        return tuning_from_text(Path(file).expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError):
        raise InputError(
            f"The grid '{file}' is not quick, paper, or a UTF-8 TOML file that can be read."
        ) from None


def tuning_from_text(text: str) -> Tuning:
    try:
        return tuning_of(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The grid is not valid TOML: {error}. {_EXAMPLE}") from None


def tuning_of(sections: Mapping[str, Any]) -> Tuning:
    tuning = {}
    for classifier, section in sections.items():
        if not isinstance(section, Mapping):
            raise InputError(f"The grid's '{classifier}' is not in a classifier's section. {_EXAMPLE}")
        for name, given in section.items():
            values = given if isinstance(given, list | tuple | range | np.ndarray) else [given]
            tuning[f"{classifier}.{name}"] = tuple(map(_written, values))
    return tuning


def tuning_as_text(tuning: Tuning) -> str:
    """What `tuning_from_text` reads."""
    lines = (
        f"{name} = {json.dumps([_toml(_value(text)) for text in texts])}" for name, texts in tuning.items()
    )
    return "\n".join(lines)


def tuned_grid(classifier: Classifier, size: str, tuning: Tuning) -> tuple[GridPoint, ...]:
    """The named grid, with the user's values in place of its own for each hyperparameter that they give."""
    grid, prefix = classifier.grid(size), f"{classifier.name}."
    own = {name.removeprefix(prefix): texts for name, texts in tuning.items() if name.startswith(prefix)}
    if not own:
        return grid
    values = {name: list(dict.fromkeys(point[name] for point in grid)) for name in grid[0]}
    for name, texts in own.items():
        usual = [point.get(name) for point in classifier.paper_grid]
        is_real = all(isinstance(value, float) for value in usual)
        values[name] = [
            float(v) if is_real and type(v) is int else v for v in map(_value, dict.fromkeys(texts))
        ]
    points = int(np.prod([len(tried) for tried in values.values()], dtype=float))
    if not 0 < points <= MOST_POINTS:
        raise InputError(f"The grid of '{classifier.name}' has {points:,} points. Give 1 to {MOST_POINTS:,}.")
    return grid_of(**values)


def check_tuning(classifiers: Mapping[str, Classifier], tuning: Tuning) -> None:
    """Try each value on a few made-up rows, so that scikit-learn refuses it now and not in a worker."""
    rows, labels = np.random.default_rng(0).normal(size=(200, 8)), np.arange(200) % 2
    for name in tuning:
        require_known(name.partition(".")[0], classifiers, "classifier")
    for classifier in (classifiers[name] for name in dict.fromkeys(n.partition(".")[0] for n in tuning)):
        known, grid = (
            classifier.build(classifier.quick_grid[0], 0).get_params(),
            tuned_grid(classifier, "quick", tuning),
        )
        for name in grid[0]:
            require_known(name, known, f"hyperparameter of {classifier.name}")
        for point in {repr((name, p[name])): p for name in grid[0] for p in reversed(grid)}.values():
            try:
                with warnings.catch_warnings(action="ignore"):
                    classifier.build(point, 0).fit(rows, labels)
            except (ValueError, TypeError) as error:
                shown = listed(f"{name} = {value}" for name, value in point.items())
                raise InputError(
                    f"The grid of '{classifier.name}' can't be fitted at {shown}. {error}"
                ) from None


def _written(value: Any) -> str:
    if isinstance(value, list | tuple):  # a flag's commas separate values, so these use an x: 16x8
        return "x".join(map(_written, value))
    return value if isinstance(value, str) else json.dumps(np.asarray(value).item())


def _value(text: str) -> Any:
    if re.fullmatch(r"\d+(x\d+)+", text):
        return [int(size) for size in text.split("x")]
    try:
        return None if text.casefold() == "none" else json.loads(text)
    except ValueError:
        return text


def _toml(value: Any) -> Any:
    return "none" if value is None else value
