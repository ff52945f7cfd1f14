"""Special functions. SciPy is slow to import and to call, so workers get theirs from NumPy."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np


def expit(log_odds: Any) -> Any:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(np.negative(log_odds)))


def logit(probabilities: Any) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(np.divide(probabilities, np.subtract(1, probabilities)))


def cross_entropy(log_odds: Any, targets: Any) -> Any:
    """Of each row."""
    return np.maximum(log_odds, 0) - targets * log_odds + np.log1p(np.exp(-np.abs(log_odds)))


def _deferred(name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module("scipy.special"), name)(*arguments)


entr, stdtrit = map(_deferred, ("entr", "stdtrit"))
