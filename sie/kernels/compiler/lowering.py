"""Short cuts from Numba's code to LLVM's, for what kernels are made of: arithmetic and indexing.

They mean what Numba's own lowering means, and all else is left to it.
"""

import operator
from functools import partial, reduce
from typing import Any

from numba import types
from numba.core import cgutils, ir, ir_utils, lowering

from sie.kernels.compiler.references import assigned_once, borrowed, holds_memory

_NUMBERS = types.integer_domain | types.real_domain | {types.boolean}
_ARITHMETIC = {
    *(operator.add, operator.sub, operator.mul, operator.truediv),
    *(operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift),
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
}


class _Whole:
    """Passes each argument as one value. Numba would take tuples and arrays apart."""

    def __init__(self, context: Any, kinds: Any) -> None:
        self.argument_types = [context.get_value_type(kind) for kind in kinds]

    def as_arguments(self, builder: Any, values: Any) -> Any:
        return values

    from_arguments = as_arguments

    def assign_names(self, values: Any, names: Any) -> None:
        """They need none."""


def for_steps(context: Any) -> Any:
    """The `context` in which to declare and call a step."""
    return context.subtarget(get_arg_packer=partial(_Whole, context))


class Lower(lowering.Lower):
    def init(self) -> None:
        super().init()
        self._borrowed = borrowed(self.blocks, self.fndesc.typemap)
        # Numba gives a variable a slot on the stack as soon as two blocks use it.
        fixed = assigned_once(self.blocks)
        self._singly_assigned_vars |= {name for name in fixed if not self._is_counted(name)}

    def setup_function(self, fndesc: Any) -> None:
        usual = self.context  # Only a step has no machine code of its own.
        self._entry = self.context = for_steps(usual) if self.flags.no_compile else usual
        super().setup_function(fndesc)
        self.context = usual

    def extract_function_arguments(self) -> Any:
        kinds = self.fndesc.argtypes
        self.fnargs = self._entry.call_conv.decode_arguments(self.builder, kinds, self.function)
        return self.fnargs

    def lower_inst(self, inst: Any) -> None:
        counts = self.context.enable_nrt
        if isinstance(inst, ir.Del) and not self._is_counted(inst.value):
            return
        if isinstance(inst, ir.Assign) and inst.target.name in self._borrowed:
            self.context.enable_nrt = False
        super().lower_inst(inst)
        self.context.enable_nrt = counts

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        """Numba would count the turns of any loop by a division, with checks on its step."""
        if not (
            expr.op == "getiter" and resty == types.range_iter64_type and self._counts_up(expr)
        ):
            return super().lower_expr(resty, expr)
        builder = self.builder
        start, stop, step = cgutils.unpack_tuple(builder, self.loadvar(expr.value.name), 3)
        at, left = (
            cgutils.alloca_once_value(builder, v) for v in (start, builder.sub(stop, start))
        )
        return cgutils.make_anonymous_struct(builder, [at, stop, step, left])

    def _counts_up(self, loop: Any) -> bool:
        """Whether it runs over `range(stop)` or `range(start, stop)`."""
        call = ir_utils.guard(ir_utils.get_definition, self.func_ir, loop.value)
        if not (isinstance(call, ir.Expr) and call.op == "call"):
            return False
        return getattr(self.typeof(call.func.name), "typing_key", 0) is range and len(call.args) < 3

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        """Numba would infer the types again, four times over, and call a function for `in`."""
        signature = self.fndesc.calltypes[expr]
        left, right = signature.args
        if op is operator.contains and _are_integers(left) and isinstance(right, types.Integer):
            members = cgutils.unpack_tuple(self.builder, self._cast(expr.lhs, left))
            wanted = self._cast(expr.rhs, types.int64)
            members = [self.context.cast(self.builder, m, left.dtype, types.int64) for m in members]
            matches = (self.builder.icmp_signed("==", wanted, member) for member in members)
            return reduce(self.builder.or_, matches)
        if op not in _ARITHMETIC or not (left in _NUMBERS and right in _NUMBERS):
            return super().lower_binop(resty, expr, op)
        operands = self._cast(expr.lhs, left), self._cast(expr.rhs, right)
        result = self.context.get_function(op, signature)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, resty)

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if address := self._address(value, index):
            kind = self.typeof(value.name).dtype
            item = self.context.unpack_value(self.builder, kind, address)
            return self.context.cast(self.builder, item, kind, resty)
        return super().lower_getitem(resty, expr, value, index, signature)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if address := self._address(target_var, index_var):
            kind = self.typeof(target_var.name).dtype
            return self.context.pack_value(self.builder, kind, self._cast(value_var, kind), address)
        return super().lower_setitem(target_var, index_var, value_var, signature)

    def _is_counted(self, name: str) -> bool:
        """Whether the variable holds a reference of its own to some memory."""
        owned = self.context.enable_nrt and name not in self._borrowed
        return bool(owned and holds_memory(self.context, self.typeof(name)))

    def _cast(self, variable: Any, kind: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    def _address(self, array: Any, index: Any) -> Any:
        """Of one number in a C-contiguous array, or None. Numba would copy the array's header."""
        kind, index_kind, builder = self.typeof(array.name), self.typeof(index.name), self.builder
        several = isinstance(index_kind, types.BaseTuple)
        kinds = list(index_kind) if several else [index_kind]
        if self.context.enable_boundscheck or not (
            isinstance(kind, types.Array)
            and (kind.layout, kind.ndim, kind.aligned) == ("C", len(kinds), True)
            and kind.dtype in _NUMBERS
            and all(isinstance(part, types.Integer) for part in kinds)
        ):
            return None
        model, header = self.context.data_model_manager[kind], self.loadvar(array.name)
        given, shape = self.loadvar(index.name), model.get(builder, header, "shape")
        offset = None
        for axis, part in enumerate(kinds):
            value = builder.extract_value(given, axis) if several else given
            at = self.context.cast(builder, value, part, types.intp)
            size = builder.extract_value(shape, axis)
            if part.signed:  # A negative index counts from the end.
                at = builder.select(cgutils.is_neg_int(builder, at), builder.add(at, size), at)
            offset = at if offset is None else builder.add(builder.mul(offset, size), at)
        return builder.gep(model.get(builder, header, "data"), [offset])


def _are_integers(kind: Any) -> bool:
    return isinstance(kind, types.UniTuple) and isinstance(kind.dtype, types.Integer)
