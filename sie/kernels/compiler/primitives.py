"""`np.empty`, `np.zeros`, `min`, `max` and `int`, as a few instructions where they are called.

Numba compiles each as a function of its own, anew for every type.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

SUBSTITUTES: dict[int, Any] = {}
"""By the `id` of the function that each stands for, since not all that a kernel names can hash."""


def _substitute(function: Any, result_type: Any, build: Any) -> None:
    """`result_type` takes the types of the arguments, and gives None if it refuses them."""

    def substitute() -> None:
        """Only a name, for Numba's tables."""

    substitute.__name__ = function.__name__
    type_callable(substitute)(lambda context: result_type)
    lower_builtin(substitute, types.VarArg(types.Any))(build)
    SUBSTITUTES[id(function)] = substitute


def _array_type(shape: Any, dtype: Any = None) -> Any:
    from numba.core.typing.npydecl import parse_dtype, parse_shape

    item, dimensions = types.float64 if dtype is None else parse_dtype(dtype), parse_shape(shape)
    return types.Array(item, dimensions, "C") if item and dimensions else None


def _allocation(zeroed: bool) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        from numba.np.arrayobj import _empty_nd_impl, _parse_shape

        shape = _parse_shape(context, builder, signature.args[0], args[0])
        array = _empty_nd_impl(context, builder, signature.return_type, shape)
        if zeroed:
            cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
        return array._getvalue()

    return build


def _common_type(left: Any, right: Any) -> Any:
    from numba.core.registry import cpu_target

    if isinstance(left, types.Number | types.Boolean):
        return cpu_target.typing_context.unify_types(types.unliteral(left), types.unliteral(right))
    return None


def _choice(comparison: str) -> Any:
    """As in Python, the first number unless the second beats it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = signature.return_type
        left, right = (
            context.cast(builder, value, given, kind)
            for value, given in zip(args, signature.args, strict=True)
        )
        if isinstance(kind, types.Float):
            compare = builder.fcmp_ordered
        else:
            compare = builder.icmp_signed if getattr(kind, "signed", 0) else builder.icmp_unsigned
        return builder.select(compare(comparison, right, left), right, left)

    return build


def _integer_type(number: Any) -> Any:
    return types.unliteral(number) if isinstance(number, types.Integer) else types.intp


def _cast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.cast(builder, args[0], signature.args[0], signature.return_type)


_substitute(np.empty, _array_type, _allocation(zeroed=False))
_substitute(np.zeros, _array_type, _allocation(zeroed=True))
_substitute(min, _common_type, _choice("<"))
_substitute(max, _common_type, _choice(">"))
_substitute(int, _integer_type, _cast)
