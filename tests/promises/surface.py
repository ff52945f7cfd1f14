"""What programs can rely on, as plain data. `python -m tests.promises.surface` prints it for a release."""

import inspect
import json
from importlib import import_module

from typer.main import get_command

import fsmetrics
from fsmetrics.cli import app
from fsmetrics.dashboard.shell.navigation import PAGES

DOCUMENTED_IMPORTS = {
    "fsmetrics.discovery": ["CALCULATORS", "Calculator"],
    "fsmetrics.discovery.running": ["running_max", "running_min"],
    "fsmetrics.engine.classifiers": ["CLASSIFIERS", "Classifier", "grid_of"],
    "fsmetrics.scoring.metrics": ["METRICS", "Metric"],
}


def flags(command, name="fsmetrics"):
    found = {name: sorted(flag for item in command.params for flag in item.opts if flag.startswith("--"))}
    for word, child in getattr(command, "commands", {}).items():
        found |= flags(child, f"{name} {word}")
    return found


def python_names():
    """A function's or class's parameters, with '*' before those that are keywords only; a registry's entries."""
    found = {}
    for module, names in {"fsmetrics": fsmetrics.__all__, **DOCUMENTED_IMPORTS}.items():
        for name in names:
            item = getattr(import_module(module), name)
            if isinstance(item, dict):
                found[f"{module}.{name}"] = [f"*{entry}" for entry in item]
            elif name == "InputError":
                found[f"{module}.{name}"] = []
            else:
                parameters = inspect.signature(item).parameters.values()
                found[f"{module}.{name}"] = [
                    "*" * (p.kind is p.KEYWORD_ONLY) + p.name
                    for p in parameters
                    if p.kind is not p.VAR_KEYWORD
                ]
    return found


def surface():
    return {"flags": flags(get_command(app)), "python": python_names(), "pages": list(PAGES)}


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1))
