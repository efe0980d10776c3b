"""Kernels that make no arrays, and so need not count references to those that they are given."""

from sie.kernels.jit import Kernel, _compile


def in_place_kernel(function: Kernel) -> Kernel:
    """A kernel that fills its caller's arrays. One that makes or returns an array cannot compile.

    Numba counts references whenever a step of a loop is handed arrays, which can triple the loop's
    time. Its private option `_nrt` turns that off.
    """
    return _compile(function, _nrt=False)
