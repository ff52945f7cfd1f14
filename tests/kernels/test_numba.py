"""What `fsmetrics.jit` takes from numba's private interface. After an upgrade, a failure here names the change."""

import pkgutil
import re

import numba
import numpy as np
import pytest

from fsmetrics import paths


@pytest.mark.parametrize(
    "name",
    [
        "caching:NullCache.load_overload",
        "caching:NullCache.save_overload",
        "cgutils:get_item_pointer",
        "cgutils:get_or_insert_function",
        "cgutils:unpack_tuple",
        "codegen:JITCPUCodegen.magic_tuple",
        "codegen:JITCodeLibrary._finalize_final_module",
        "codegen:JITCodeLibrary._finalized",
        "codegen:JITCodeLibrary._get_module_for_linking",
        "codegen:JITCodeLibrary._optimize_final_module",
        "codegen:JITCodeLibrary.enable_object_caching",
        "codegen:JITCodeLibrary.has_dynamic_globals",
        "compiler:CompileResult._rebuild",
        "compiler:CompileResult._reduce",
        "compiler:Compiler.compile_extra",
        "config:DISABLE_JIT",
        "cpu:CPUTargetOptions._nrt",
        "cpu:CPUTargetOptions.forceinline",
        "cpu:CPUTargetOptions.no_cfunc_wrapper",
        "cpu:CPUTargetOptions.no_cpython_wrapper",
        "dispatcher:Dispatcher.compile",
        "registry:cpu_target",
        "serialize:dumps",
    ],
)
def test_numba_still_has(name):
    assert pkgutil.resolve_name(f"numba.core.{name}") is not None


@pytest.fixture(scope="module")
def routine_code():
    """Imported late, so that the names above are still checked when the import fails."""
    from fsmetrics import jit

    @jit.routine
    def same(values):
        return values

    @jit.routine
    def first(values):
        return same(values)[0]

    def double_first(values):
        return 2 * first(values)

    assert numba.njit(double_first)(np.array([21.0])) == 42
    return same.overloads[same.signatures[0]].library


def test_a_custom_pipeline_still_keeps_a_routine_from_becoming_machine_code(routine_code):
    assert not list(routine_code.get_defined_functions())


def test_the_nrt_option_still_turns_reference_counting_off(routine_code):
    assert "NRT_incref" not in str(routine_code._get_module_for_linking())


def test_a_dispatcher_still_keeps_its_cache_where_we_replace_it():
    assert hasattr(numba.njit(lambda: 0)._cache, "load_overload")


def test_a_code_generator_still_keeps_its_target_machine_where_we_take_it():
    assert numba.njit(lambda: 0).targetctx.codegen()._tm.triple


def test_no_other_file_uses_the_private_interface():
    private = re.compile(r"numba\.core|numba\.config|\b_nrt\b|llvmlite import binding")
    users = [path.name for path in paths.PACKAGE.rglob("*.py") if private.search(path.read_text("utf-8"))]
    assert users == ["internals.py"]
