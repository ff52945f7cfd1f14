"""The only file that uses numba's private interface, to compile faster and to keep the code in `store`.

That interface ties us to one release of numba. `tests/kernels/test_numba.py` names what another one changed.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core import cgutils as cgutils
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from fsmetrics.jit import store

_config: Any = numba.config


class _EntryCode(JITCodeLibrary):
    """Optimised once its routines are linked in. numba's extra round is for reference counts."""

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=2)
        # Hot loops spell their lanes out and are short, so more copies of them only cost time.
        tuning.loop_unrolling = tuning.loop_interleaving = False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _RoutineCode(_EntryCode):
    """numba would optimise it and make machine code of it, and again for every caller."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Set the code aside for callers to link. What numba goes on to load holds only the globals that it sets."""
        self._finalized = True
        code = self._get_module_for_linking()
        environments = (str(variable) for variable in code.global_variables if "NumbaEnv" in variable.name)
        self._final_module = binding.parse_assembly("\n".join(environments))
        super()._finalize_final_module()


class _EntryCompiler(Compiler):
    code_type = _EntryCode

    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = self.code_type(state.targetctx.codegen(), func.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(func)


class _RoutineCompiler(_EntryCompiler):
    code_type = _RoutineCode


# Reference counting would cost more than the arithmetic in a small function, and without it nothing can allocate.
ENTRY = {"_nrt": False, "no_cfunc_wrapper": True, "pipeline_class": _EntryCompiler}
ROUTINE = {**ENTRY, "no_cpython_wrapper": True, "pipeline_class": _RoutineCompiler}


class _Cache(NullCache):
    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher, self._function = dispatcher, dispatcher.py_func
        self._folder = store.folder_for(Path(self._function.__code__.co_filename))

    def path(self, sig: Any) -> Path:
        """Each kind of processor has files of its own, so machines can share the folder."""
        processor = self._dispatcher.targetctx.codegen().magic_tuple()
        versions = (numba.__version__, binding.llvm_version_info, sys.implementation.cache_tag)
        key = repr((self._function.__module__, self._function.__qualname__, sig, processor, versions))
        return self._folder / f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.bin"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        code = store.read(self.path(sig))
        if code is None:
            return None
        if self._dispatcher.targetoptions.get("_nrt", True):
            target_context.refresh()  # sets up the allocator, and imports much else
        return CompileResult._rebuild(target_context, *pickle.loads(code))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # those are addresses in this process
            store.write(self.path(sig), dumps(cres._reduce()))


def processor_has(feature: str) -> bool:
    """By LLVM's name for it, on the processor that kernels are compiled for."""
    return f"+{feature}" in cpu_target.target_context.codegen().magic_tuple()[-1].split(",")


def is_switched_off() -> bool:
    return bool(_config.DISABLE_JIT)


def declare(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    kind = options.get("pipeline_class")
    if is_switched_off() or kind is _RoutineCompiler:
        return dispatcher
    dispatcher._cache = cache = _Cache(dispatcher)
    compile_alone = dispatcher.compile

    def compile_in_turn(sig: Any) -> Any:
        with store.turn_to_compile(cache.path(sig)):
            return compile_alone(sig)

    if kind is _EntryCompiler:  # no kernel calls an entry, so a process never waits while it holds a turn
        dispatcher.compile = compile_in_turn
    return dispatcher
