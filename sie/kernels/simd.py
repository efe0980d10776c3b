"""Eight float32 lanes as one value inside kernels.

The compiler vectorises only long loops, and a row of weights is 8 to 24 numbers. Positions count
elements of a C-contiguous array of any shape, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from sie.kernels.jit import Array

LANES = 8
WORDS = 4
intrinsic: Callable[..., Any] = extending.intrinsic  # Callers leave out the first argument.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_SHORTS = ir.VectorType(ir.IntType(16), LANES)
_WORDS = ir.VectorType(ir.IntType(64), WORDS)
_CACHE_LINE = 64


class _Lanes(types.Type):
    pass


_lanes = _Lanes("sie.Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def aligned_zeros(rows: int, width: int, dtype: type = np.float32) -> Array:
    """A matrix that starts on a cache line, so that a row lies in as few as it can."""
    raw: Array = np.zeros(rows * width + _CACHE_LINE, dtype)
    skip = -raw.ctypes.data % _CACHE_LINE // raw.itemsize
    return raw[skip : skip + rows * width].reshape(rows, width)


def _address(context: Any, builder: Any, signature: Any, args: Any, kind: Any = _VECTOR) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    position = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [position]), kind.as_pointer())


@intrinsic
def load(typing: Any, array: Any, position: Any) -> Any:
    """From an array of float32 or int16."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if array.dtype == types.float32:
            return builder.load(_address(context, builder, signature, args), align=4)
        address = _address(context, builder, signature, args, _SHORTS)
        return builder.sitofp(builder.load(address, align=2), _VECTOR)

    return (_lanes(array, position), build) if array.dtype in (types.float32, types.int16) else None


@intrinsic
def save(typing: Any, array: Any, position: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return (types.void(array, position, _lanes), build) if array.dtype == types.float32 else None


@intrinsic
def first_alike(typing: Any, array: Any, position: Any, value: Any, ignored_bits: Any) -> Any:
    """Which of the WORDS uint64 from `position` on is the first that is 0, or that is `value` but
    for its lowest bits. WORDS if none is."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = builder.load(_address(context, builder, signature, args, _WORDS), align=8)
        wanted, shift = (_repeated(builder, _WORDS, number) for number in args[2:])
        difference = builder.lshr(builder.xor(words, wanted), shift)
        stops = builder.or_(
            *(builder.icmp_unsigned("==", x, _WORDS(None)) for x in (words, difference))
        )
        bits = builder.zext(builder.bitcast(stops, ir.IntType(WORDS)), _WORDS.element)
        return builder.cttz(builder.or_(bits, bits.type(1 << WORDS)), cgutils.true_bit)

    result = types.uint64(array, position, types.uint64, types.uint64)
    return (result, build) if array.dtype == types.uint64 else None


def _repeated(builder: Any, kind: Any, value: Any) -> Any:
    first = builder.insert_element(kind(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, kind.count)(None))


@intrinsic
def prefetch(typing: Any, array: Any, position: Any) -> Any:
    """Starts to bring an element into the cache."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, position), build


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = context.cast(builder, args[0], signature.args[0], types.float32)
        return _repeated(builder, _VECTOR, value)

    return _lanes(number), build


@intrinsic
def total(typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, half = args[0], LANES // 2
        while half:
            swapped = ir.VectorType(cgutils.int32_t, LANES)([i ^ half for i in range(LANES)])
            sums, half = builder.fadd(sums, builder.shuffle_vector(sums, sums, swapped)), half // 2
        return builder.extract_element(sums, cgutils.int32_t(0))

    return types.float32(_lanes), build


def _operator(symbol: Any, instruction: str) -> None:
    @type_callable(symbol)
    def typing(context: Any) -> Any:
        return lambda left, right: _lanes if left == right == _lanes else None

    @lower_builtin(symbol, _Lanes, _Lanes)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=["contract"])


_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")


def _choice(comparison: str) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, *args), *args)

    return _lanes(_lanes, _lanes), build


@intrinsic
def greater(typing: Any, left: Any, right: Any) -> Any:
    return _choice(">")


@intrinsic
def lesser(typing: Any, left: Any, right: Any) -> Any:
    return _choice("<")
