"""The kinds of kernel in this package.

None of them allocates: Python hands in the working arrays. That lets numba drop its reference counting,
which would cost more than the arithmetic in a small function.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import intrinsic

from fsmetrics.engine.backends.compiled.linking import HelperCompiler
from fsmetrics.jit import Function, kernel

_INTERNAL = {
    "_nrt": False,
    "cache": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": HelperCompiler,
}


def entry(function: Function) -> Function:
    """Called from Python."""
    return kernel(_nrt=False, no_cfunc_wrapper=True)(function)


def routine(function: Function) -> Function:
    """Called from other kernels only."""
    return kernel(**_INTERNAL)(function)


def inlined(function: Function) -> Function:
    """A routine that is called too often to pay for a call."""
    return kernel(**_INTERNAL, forceinline=True)(function)


def instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """Written in LLVM's terms: `define` maps the arguments' types to a signature and a code generator."""
    return intrinsic(define)


def plain(array: Any, dtype: Any) -> Any:
    """The array in the one form that kernels are compiled for; any other would compile them again."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()
