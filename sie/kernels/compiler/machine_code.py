"""From LLVM's code to the machine's, with each instruction optimised once.

Numba optimises a function three times, assembles it, and does it all again in each caller.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.runtime import rtsys

_LEVEL = 2  # Training and tagging are as fast as at Numba's 3, even with no loops unrolled.


class _Code(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Left to the passes over the whole kernel."""


class StepCode(_Code):
    """A step is optimised and assembled only as a part of the kernels that call it."""

    def finalize(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            if library is not rtsys.library:  # The kernel links that itself.
                self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._finalized = True

    def entry_point(self, *description: Any) -> Any:
        """There is none. Numba only needs some built-in function to file the step under."""
        return self.__sizeof__


class KernelCode(_Code):
    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":  # It only unpacks Python's objects, yet is often the larger.
            for function in module.functions:
                if not function.is_declaration:
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=_LEVEL)
        tuning.loop_vectorization = True
        tuning.slp_vectorization = tuning.loop_unrolling = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)
