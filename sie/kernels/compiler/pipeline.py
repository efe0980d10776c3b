"""Numba's compiler, less the work that kernels do not need.

Kernels are loops over arrays and tuples. The passes for closures, comprehensions, `with`, and
pruning branches by type are left out, so a kernel cannot use those.
"""

from functools import cache
from typing import Any

from numba.core import compiler, ir, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass

from sie.kernels.compiler.lowering import Lower
from sie.kernels.compiler.machine_code import KernelCode
from sie.kernels.compiler.primitives import SUBSTITUTES
from sie.kernels.compiler.references import owns_memory


def _with_room_for_frames(work: Any, argument: Any) -> Any:
    """CPython maps and unmaps a chunk of its stack whenever a call crosses the end of one.

    A compiler's recursion does that all the time. A frame of just over 512 KiB gets a chunk of
    1 MiB, whose other half holds all the frames above it.
    """
    return work(argument)


_with_room_for_frames.__code__ = _with_room_for_frames.__code__.replace(co_stacksize=1 << 16)


class Compiler(compiler.CompilerBase):
    """Compiles a kernel, or a step if it is given that step's library."""

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.typingctx = _typing(state.typingctx)
        if state.library is not None:
            return super().compile_extra(function)
        state.library = KernelCode(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        return _with_room_for_frames(super().compile_extra, function)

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
    """A typing context that types an operator or a built-in once for each list of types."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._signatures: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        called = getattr(function, "typing_key", function)
        if keywords or getattr(called, "__module__", None) not in ("_operator", "builtins"):
            return self._context.resolve_function_type(function, args, keywords)
        key = function, *args
        if not self._signatures.get(key):
            self._signatures[key] = self._context.resolve_function_type(function, args, keywords)
        return self._signatures[key]


_typing = cache(_Typing)
