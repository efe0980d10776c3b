"""Compiles kernels with Numba: cached on disk, and free of the GIL."""

from collections.abc import Callable
from typing import Any

import numba
from numpy.typing import NDArray

from sie.kernels.cache import KernelCache

Array = NDArray[Any]
Kernel = Callable[..., Any]


def kernel(function: Kernel) -> Kernel:
    """A function on arrays. It checks no bounds: validate what comes from a file first."""
    return _compile(function)


def float_kernel(function: Kernel) -> Kernel:
    """A kernel whose sums may be reordered, so that they run in vector registers."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def inline(function: Kernel) -> Kernel:
    """A small step inside kernels."""
    return _compile(function, inline="always")


def _compile(function: Kernel, **options: Any) -> Kernel:
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    compiled = numba.njit(**options)(function)
    compiled._cache = KernelCache(compiled)
    return compiled
