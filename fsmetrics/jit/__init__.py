"""The ways to declare a numba kernel, so that all share their flags and a cache that can't go stale."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba.extending import intrinsic

from fsmetrics.errors import InputError
from fsmetrics.jit import internals

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a serial function that releases the GIL. It may call kernels of its own package only."""

    def declare(function: Function) -> Function:
        return cast(Function, internals.declare(function, options))

    return declare


def entry(function: Function) -> Function:
    """Called from Python, which hands in the working arrays."""
    return cast(Function, _refuse) if internals.is_switched_off() else kernel(**internals.ENTRY)(function)


def routine(function: Function) -> Function:
    """Called from other kernels only."""
    return kernel(**internals.ROUTINE)(function)


def inlined(function: Function) -> Function:
    """A routine that is called too often to pay for a call."""
    return kernel(**internals.ROUTINE, forceinline=True)(function)


def instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """Written in LLVM's terms: `define` maps the arguments' types to a signature and a code generator."""
    return intrinsic(define)


def plain(array: Any, dtype: Any) -> Any:
    """The array in the one form that kernels are compiled for; any other would compile them again."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()


def _refuse(*arguments: Any) -> None:
    raise InputError(
        "The compiled back end can't run while the environment variable NUMBA_DISABLE_JIT is set. "
        "Unset it, or choose the back end 'sklearn'."
    )
