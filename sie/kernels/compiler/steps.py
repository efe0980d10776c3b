"""Lets kernels call a step, which is compiled once for each list of types.

Numba's `register_jitable` would build a dispatcher for each set of its callers' options, too.
"""

from functools import cache, wraps
from typing import Any

from numba import types
from numba.core import cgutils, compiler
from numba.core.callconv import RETCODE_OK
from numba.core.imputils import impl_ret_new_ref
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.extending import lower_builtin, type_callable

from sie.kernels.compiler.lowering import for_steps
from sie.kernels.compiler.machine_code import StepCode
from sie.kernels.compiler.pipeline import Compiler


def register(step: Any) -> None:
    """A step has no default arguments."""

    def compiled(kinds: Any) -> Any:
        fastmath = ConfigStack().top().fastmath
        return _compiled(step, tuple(map(types.unliteral, kinds)), frozenset(fastmath.flags))

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        code = compiled(signature.args)
        context.add_linking_libs([code.library])
        function = for_steps(context).declare_function(builder.module, code.fndesc)
        returned, (_, exception, *_) = function.args[0].type.pointee, builder.function.args
        place = cgutils.alloca_once(builder, returned)
        status = builder.call(function, [place, exception, *args])
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", status, RETCODE_OK)):
            builder.ret(status)  # Kernels have no `try`, so the exception is passed on.
        result = context.get_returned_value(builder, signature.return_type, builder.load(place))
        return impl_ret_new_ref(context, builder, signature.return_type, result)

    @wraps(step)  # Numba reads the names of the arguments.
    def typer(*kinds: Any) -> Any:
        return compiled(kinds).signature

    type_callable(step)(lambda context: typer)
    lower_builtin(step, types.VarArg(types.Any))(call)


@cache
def _compiled(step: Any, kinds: tuple[Any, ...], fastmath: frozenset[str]) -> Any:
    flags: Any = compiler.Flags()
    flags.nrt = flags.forceinline = flags.no_compile = True
    flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.fastmath, flags.error_model = set(fastmath), "numpy"
    target = cpu_target.target_context
    library = StepCode(target.codegen(), step.__qualname__)
    code = compiler.compile_extra(
        cpu_target.typing_context, target, step, kinds, None, flags, {}, library, Compiler
    )
    if isinstance(code.signature.return_type, types.Optional):
        raise TypeError(f"{step.__name__} must return a value on every path, or on none.")
    return code
