"""SciPy's special functions, imported at the first call. The import is slow, and most workers never need it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def _deferred(name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module("scipy.special"), name)(*arguments)


entr, expit, logit, stdtrit = map(_deferred, ("entr", "expit", "logit", "stdtrit"))
