"""Compiles kernels with Numba: cached on disk, and free of the GIL."""

import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import is_jitted
from numpy.typing import NDArray

from sie.support import progress

Array = NDArray[Any]
Kernel = Callable[..., Any]

_stamps: dict[str, str] = {}


def kernel(function: Kernel) -> Kernel:
    """A function on arrays. It checks no bounds: validate what comes from a file first."""
    return _compile(function)


def float_kernel(function: Kernel) -> Kernel:
    """A kernel whose sums may be reordered, so that they run in vector registers."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inline(function: Kernel) -> Kernel:
    """A small step inside kernels. Import it by name, so that its callers notice an edit."""
    return _compile(function, inline="always")


def _compile(function: Kernel, **options: Any) -> Kernel:
    # Numba's cache watches only a kernel's own file. Its entries are named after the function,
    # so a stamp of the modules that lend it kernels keeps an edit there from being missed.
    lenders = {v.__module__ for v in function.__globals__.values() if is_jitted(v)}
    lent = "".join(_stamps[name] for name in sorted(lenders - {function.__module__}))
    if function.__module__ not in _stamps:
        source = Path(sys.modules[function.__module__].__file__ or "").read_bytes()
        _stamps[function.__module__] = f"{zlib.crc32(source + lent.encode()):x}"
    function.__qualname__ += f"_{zlib.crc32(lent.encode()):x}"
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # Neither the install nor the user's cache folder is writable.
        compiled._cache = _QuickCache(function)
    return compiled


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all of Numba's compiler, as its own cache does.

    That import is most of a small job's time. A kernel that has to be compiled makes it itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if loaded := self._load_overload(sig, target_context):
                return loaded
        progress.report("Compiling, on the first run only", 0)
        return None
