"""A digest of everything that decides a kernel's machine code.

It is taken from the objects in memory, not from source files: from the kernel's bytecode, and from
the constants and kernels that it names, wherever they were defined. So a comment costs no
compiling, and a process that outlives an upgrade cannot file its old code under the new name.
"""

import hashlib
import sys
from collections.abc import Iterator
from enum import EnumMeta
from importlib.util import find_spec
from types import CodeType, ModuleType
from typing import Any, cast

import llvmlite
import numba
import numpy as np
from numba import types
from numba.extending import is_jitted

COMPILER_MODULES = (
    *("cache", "fingerprint", "jit", "simd"),
    *("compiler.lowering", "compiler.machine_code", "compiler.pipeline"),
    *("compiler.primitives", "compiler.references", "compiler.steps"),
)
"""The modules here that import Numba. They shape kernels that never name them, as by operators."""

_NUMBA_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "DEBUG_NRT",
    "LLVM_REFPRUNE_FLAGS",
    "LLVM_REFPRUNE_PASS",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
)
_VERSIONED = {"numba", "numpy", *sys.stdlib_module_names}
_CONSTANTS = (int, float, complex, str, bytes, slice, np.dtype, type(None), type(...))


def fingerprint(kernel: Any, arguments: tuple[types.Type, ...], processor: object) -> str:
    """Names the machine code of `kernel` for these types of arguments on this `processor`."""
    settings = [getattr(numba.config, name) for name in _NUMBA_SETTINGS]
    return _digest(_TOOLS, settings, processor, _of_kernel(kernel), list(map(_type, arguments)))


def _digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def _code(code: CodeType) -> tuple[object, ...]:
    """All but its file and line numbers."""
    constants = [_code(c) if isinstance(c, CodeType) else _value(c, ()) for c in code.co_consts]
    shape = code.co_argcount, code.co_kwonlyargcount, code.co_flags, code.co_exceptiontable
    return code.co_code, constants, code.co_names, code.co_varnames, shape


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that it reads."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _of_kernel(kernel: Any, callers: tuple[object, ...] = ()) -> str:
    function = getattr(kernel, "py_func", kernel)
    if kernel in callers:
        return function.__qualname__
    names, within = tuple(_names(function.__code__)), (*callers, kernel)
    enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
    return _digest(
        function.__module__,
        function.__qualname__,
        _code(function.__code__),
        _members(function.__globals__, names, within),
        _value((enclosed, function.__defaults__), names, within),
        _value(tuple(sorted(getattr(kernel, "targetoptions", {}).items())), ()),
    )


def _members(space: dict[str, Any], names: tuple[str, ...], within: tuple[object, ...]) -> object:
    return [(name, _value(space[name], names, within)) for name in names if name in space]


def _value(value: Any, names: tuple[str, ...], within: tuple[object, ...] = ()) -> object:
    """What Numba builds into a kernel that reads `value`, and perhaps its attributes `names`."""
    if isinstance(value, np.generic):  # Its `repr` follows NumPy's print options.
        return str(value.dtype), value.tobytes()
    if isinstance(value, _CONSTANTS):
        return repr(value)
    if isinstance(value, np.ndarray):
        return (
            str(value.dtype),
            value.shape,
            value.strides,
            hashlib.sha256(value.tobytes()).digest(),
        )
    if isinstance(value, tuple):
        return _class(type(value)), [_value(item, names, within) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, type):
        return _class(value)
    if is_jitted(value) or hasattr(value, "is_step"):
        return _of_kernel(value, within)
    if isinstance(value, ModuleType):
        if value in within or value.__name__.partition(".")[0] in _VERSIONED:
            return value.__name__
        return _members(vars(value), names, (*within, value))
    if isinstance(type(value), EnumMeta):
        return repr(value)
    # A function of a library or of COMPILER_MODULES, or something that no kernel can read.
    return getattr(value, "__module__", None), getattr(value, "__name__", None)


def _class(kind: type) -> object:
    members: Any = list(kind.__members__.items()) if isinstance(kind, EnumMeta) else None
    fields = getattr(kind, "_fields", None), getattr(kind, "_field_defaults", None)
    return kind.__module__, kind.__qualname__, fields, members


def _type(kind: Any) -> object:
    """Numba's name for a type leaves out the fields of a named tuple and an enum's values."""
    parts = list(map(_type, cast(Any, kind))) if isinstance(kind, types.BaseTuple) else None
    return str(kind), parts, _class(getattr(kind, "instance_class", object))


def _module(name: str) -> object:
    spec: Any = find_spec(f"{__package__}.{name}")
    return _code(spec.loader.get_code(spec.name))


_TOOLS = _digest(
    sys.version,
    [library.__version__ for library in (llvmlite, numba, np)],
    list(map(_module, COMPILER_MODULES)),
)
