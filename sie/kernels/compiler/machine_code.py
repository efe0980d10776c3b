"""From LLVM's code to the machine's, with each instruction optimised once.

Numba optimises a function three times, assembles it, and does it all again in each caller.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary

_LEVEL = 2  # Training and tagging are as fast as at Numba's 3, even with no loops unrolled.


class _Code(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Left to the passes over the whole kernel."""


class StepCode(_Code):
    """A step is optimised and assembled only as a part of the kernels that call it."""

    def finalize(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = llvm.Linkage.linkonce_odr
        self._shared_module, self._finalized = self._final_module, True


class KernelCode(_Code):
    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":  # It only unpacks Python's objects, yet is often the larger.
            for function in module.functions:
                if not function.is_declaration:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def finalize(self) -> None:
        """Links each step once. LLVM takes only what is called so far, so callers go first."""
        callees_first: dict[Any, None] = {}

        def visit(caller: Any) -> None:
            for library in caller._linking_libraries:
                if library not in callees_first:
                    if isinstance(library, StepCode):
                        visit(library)
                    callees_first[library] = None

        visit(self)
        self._linking_libraries = list(reversed(callees_first))
        super().finalize()

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=_LEVEL)
        tuning.loop_vectorization = True
        tuning.slp_vectorization = tuning.loop_unrolling = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)
