"""Compiles kernels with Numba: cached on disk, and free of the GIL."""

from collections.abc import Callable
from typing import Any

import numba
from numpy.typing import NDArray

from sie.kernels.cache import KernelCache
from sie.kernels.compiler import steps
from sie.kernels.compiler.pipeline import Compiler

Array = NDArray[Any]
Kernel = Callable[..., Any]

_OPTIONS: dict[str, Any] = {
    "pipeline_class": Compiler,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Kernel) -> Kernel:
    """A function on arrays. It checks no bounds: validate what comes from a file first."""
    return _compile(function)


def float_kernel(function: Kernel) -> Kernel:
    """A kernel whose sums may be reordered, so that they run in vector registers."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inline(function: Kernel) -> Kernel:
    """A step inside kernels, whose sums may be reordered if theirs may. It is not cached alone."""
    vars(function)["is_step"] = True  # For `fingerprint`.
    steps.register(function)
    return function


def _compile(function: Kernel, **options: Any) -> Kernel:
    compiled = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    compiled._cache = KernelCache(compiled)
    return compiled
