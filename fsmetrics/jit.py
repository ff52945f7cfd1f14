"""The ways to declare a numba kernel, and the only file that uses numba's private interface.

That interface ties us to one release of numba. `tests/kernels/test_numba.py` names what another one changed.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import binding
from numba.core import cgutils as cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
_config: Any = numba.config


class _LinkedOnly(JITCodeLibrary):
    """A routine's code. numba would optimise it and make machine code of it, and again for every caller."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Set the code aside for callers to link. What numba goes on to load holds only the globals that it sets."""
        self._finalized = True
        code = self._get_module_for_linking()
        environments = (str(variable) for variable in code.global_variables if "NumbaEnv" in variable.name)
        self._final_module = binding.parse_assembly("\n".join(environments))
        super()._finalize_final_module()


class _RoutineCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = _LinkedOnly(state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


# Reference counting would cost more than the arithmetic in a small function, and without it nothing can allocate.
_ENTRY = {"_nrt": False, "no_cfunc_wrapper": True}
_ROUTINE = {**_ENTRY, "cache": False, "no_cpython_wrapper": True, "pipeline_class": _RoutineCompiler}


@cache
def _cache_folder(folder: Path) -> Path:
    # numba notices edits to a kernel's own file only, so key on every file that it may call into.
    digest = hashlib.sha256()
    for path in [Path(__file__), *sorted(folder.glob("*.py"))]:
        digest.update(path.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("fsmetrics") / "kernels"
    return Path(root) / digest.hexdigest()[:16]


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a serial function that releases the GIL. It may call kernels of its own folder only."""

    def declare(function: Function) -> Function:
        outside = _config.CACHE_DIR
        _config.CACHE_DIR = str(_cache_folder(Path(function.__code__.co_filename).parent))
        try:
            flags = {"nogil": True, "cache": True, "error_model": "numpy", **options}
            return cast(Function, numba.njit(**flags)(function))
        finally:
            _config.CACHE_DIR = outside

    return declare


def entry(function: Function) -> Function:
    """Called from Python, which hands in the working arrays."""
    return kernel(**_ENTRY)(function)


def routine(function: Function) -> Function:
    """Called from other kernels only."""
    return kernel(**_ROUTINE)(function)


def inlined(function: Function) -> Function:
    """A routine that is called too often to pay for a call."""
    return kernel(**_ROUTINE, forceinline=True)(function)


def instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """Written in LLVM's terms: `define` maps the arguments' types to a signature and a code generator."""
    return intrinsic(define)


def plain(array: Any, dtype: Any) -> Any:
    """The array in the one form that kernels are compiled for; any other would compile them again."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()
