"""Compile a kernel's helpers only as part of the kernel.

numba optimises each helper and makes machine code of it, and then does both again for every function above
it. That would be most of a first start.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedOnly(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Set the code aside for callers to link. What numba goes on to load holds only the globals that it sets."""
        self._finalized = True
        code = self._get_module_for_linking()
        environments = (str(variable) for variable in code.global_variables if "NumbaEnv" in variable.name)
        self._final_module = binding.parse_assembly("\n".join(environments))
        super()._finalize_final_module()


class HelperCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        state.library = _LinkedOnly(state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)
