"""Numba's compiler, less the work that kernels do not need.

Kernels are loops over arrays and tuples. The passes for closures, comprehensions, `with`, and
pruning branches by type are left out, so a kernel cannot use those.
"""

from functools import cache
from typing import Any

from numba.core import compiler, ir, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass

from sie.kernels.compiler.lowering import Lower
from sie.kernels.compiler.machine_code import KernelCode, StepCode
from sie.kernels.compiler.primitives import SUBSTITUTES
from sie.kernels.compiler.references import owns_memory

_steps: dict[Any, Any] = {}


class Compiler(compiler.CompilerBase):
    """Compiles a kernel, or a step if the option `forceinline` is set."""

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.typingctx = _typing(state.typingctx)
        if not state.flags.forceinline:
            state.library = KernelCode(state.targetctx.codegen(), function.__qualname__)
            state.library.enable_object_caching()
            return super().compile_extra(function)
        # Numba asks again for each set of its callers' options, of which only this one matters.
        key = function, state.args, bool(state.flags.fastmath)
        if key not in _steps:
            state.library = StepCode(state.targetctx.codegen(), function.__qualname__)
            state.targetctx = state.targetctx.subtarget(get_executable=state.library.entry_point)
            _steps[key] = super().compile_extra(function)
        return _steps[key]._replace(metadata={})

    def define_pipelines(self) -> list[PassManager]:
        passes = PassManager("sie")
        for stage in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            _Substitute,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.IRLegalization,
            _Lower,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(stage)
        passes.finalize()
        return [passes]


@register_pass(mutates_CFG=False, analysis_only=False)
class _Substitute(FunctionPass):
    """Puts `primitives` in the place of the functions that they stand for."""

    _name = "sie_substitute"

    def __init__(self) -> None:  # Abstract in Numba.
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        named = {}
        for block in state.func_ir.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                source, value = assignment.value, None
                if isinstance(source, ir.Global):
                    value = named[assignment.target.name] = source.value
                elif isinstance(source, ir.Expr) and source.op == "getattr":
                    value = getattr(named.get(source.value.name), source.attr, None)
                if substitute := SUBSTITUTES.get(id(value)):
                    assignment.value = ir.Global(substitute.__name__, substitute, source.loc)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lower(typed_passes.NativeLowering):
    _name = "sie_lower"
    lowering_class = Lower

    def run_pass(self, state: Any) -> bool:
        context = state.targetctx
        state.targetctx = context.subtarget(
            enable_nrt=owns_memory(state),
            get_abi_sizeof=cache(context.get_abi_sizeof),  # Each answer costs an LLVM module.
        )
        return bool(super().run_pass(state))


class _Typing:
    """A typing context that works out an operator's result once for each list of types."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._signatures: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        if keywords or getattr(function, "__module__", None) != "_operator":
            return self._context.resolve_function_type(function, args, keywords)
        key = function, *args
        if not self._signatures.get(key):
            self._signatures[key] = self._context.resolve_function_type(function, args, keywords)
        return self._signatures[key]


_typing = cache(_Typing)
