"""Ragged arrays: one flat array, and offsets that say where each row begins."""

from collections.abc import Sequence

import numpy as np

from sie.kernels.jit import Array


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def row_numbers(offsets: Array) -> Array:
    """The row of each item."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def row_of(offsets: Array, positions: Array) -> Array:
    """The row that holds each position."""
    return np.searchsorted(offsets, positions, "right") - 1


def ranges(start: Array, end: Array) -> Array:
    """All of `range(start[i], end[i])`, one after another."""
    offsets = offsets_of(end - start)
    return np.arange(offsets[-1]) + np.repeat(start - offsets[:-1], end - start)


def join_offsets(parts: Sequence[Array]) -> Array:
    return offsets_of(np.concatenate([np.diff(part) for part in parts]))
