"""Kernels that import numba when they are first used, since every command imports discovery and few run it."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class _DeferredKernel:
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        update_wrapper(self, function)

    @cached_property
    def _declared(self) -> Any:
        from fsmetrics import jit

        return jit.kernel(**self._options)(self._function)

    @property
    def _numba_type_(self) -> Any:
        """How numba sees that one kernel calls another."""
        return self._declared._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._declared(*arguments)

    def __reduce__(self) -> str:
        return self._function.__qualname__


def kernel(**options: Any) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        return cast(Function, _DeferredKernel(function, options))

    return declare
