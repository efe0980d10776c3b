"""The learner's input: which binary features each example has, by row and by column."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sie.kernels.arrays import join_offsets, offsets_of
from sie.kernels.hashing import START, mix
from sie.kernels.jit import Array, kernel


class Rows(NamedTuple):
    """Row `i` is `items[offsets[i]:offsets[i + 1]]`, without repeats: int64 and uint32."""

    offsets: Array
    items: Array

    @classmethod
    def of_table(cls, numbers: Array) -> "Rows":
        """From int32 [rows, columns], where -1 is no item."""
        return cls(*_of_table(numbers))

    @classmethod
    def of_pairs(cls, row: Array, numbers: Array, size: int, features: int) -> "Rows":
        """From int64 rows below `size`, each with an int32 number below `features`, or -1."""
        return cls(*_of_pairs(row, numbers, size, features))

    @classmethod
    def concatenate(cls, parts: Iterable["Rows"]) -> "Rows":
        offsets, items = zip(*parts, strict=True)
        return cls(join_offsets(offsets), np.concatenate(items))


class Matrix:
    """The features worth a split, numbered from the most frequent. `source` has their old numbers.

    Those seen fewer than `min_count` times are dropped, and so is one that is in exactly the same
    rows as an earlier one. It takes over the memory of `rows`.
    """

    def __init__(self, rows: Rows, features: int, min_count: int = 1) -> None:
        counts, prints = _fingerprints(rows, features)
        common = np.flatnonzero(counts >= max(min_count, 1))
        distinct = np.sort(common[np.unique(prints[common], return_index=True)[1]])
        self.source = distinct[np.argsort(-counts[distinct], kind="stable")]
        numbers = np.full(features, -1, np.int32)
        numbers[self.source] = np.arange(len(self.source))
        starts = offsets_of(counts[self.source])
        self.columns = Rows(starts, _renumber(rows, numbers, starts.copy()))
        self.rows = Rows(rows.offsets, rows.items[: starts[-1]])
        self.shape = len(rows.offsets) - 1, len(self.source)


@kernel
def _of_table(numbers: Array) -> tuple[Array, Array]:
    offsets, items = np.zeros(len(numbers) + 1, np.int64), np.empty(numbers.size, np.uint32)
    at = np.uint64(0)
    for row in range(len(numbers)):
        for column in range(numbers.shape[1]):
            items[at] = numbers[row, column]
            at += np.uint64(numbers[row, column] >= 0)
        offsets[row + 1] = at
    return offsets, items[:at].copy()


@kernel
def _of_pairs(row: Array, numbers: Array, size: int, features: int) -> tuple[Array, Array]:
    """Sorts the pairs by row, by counting, and then drops each row's repeats."""
    ends = np.zeros(size + 1, np.int64)
    for i in range(len(row)):
        ends[row[i] + 1] += numbers[i] >= 0
    for r in range(size):
        ends[r + 1] += ends[r]
    items = np.empty(ends[size], np.uint32)
    for i in range(len(row)):
        if numbers[i] >= 0:
            items[ends[row[i]]] = numbers[i]
            ends[row[i]] += 1
    offsets, last_row = np.zeros(size + 1, np.int64), np.zeros(features, np.int32)
    at = 0
    for r in range(size):
        for i in range(ends[r - 1] if r else 0, ends[r]):
            if last_row[items[i]] != r + 1:
                last_row[items[i]], items[at] = r + 1, items[i]
                at += 1
        offsets[r + 1] = at
    return offsets, items[:at]


@kernel
def _fingerprints(rows: Rows, features: int) -> tuple[Array, Array]:
    """Each feature's number of rows, and a hash of that set."""
    offsets, items = rows
    counts, prints = np.zeros(features, np.int64), np.zeros(features, np.uint64)
    for row in range(len(offsets) - 1):
        key = mix(START, row)
        for feature in items[offsets[row] : offsets[row + 1]]:
            counts[feature] += 1
            prints[feature] += key
    return counts, prints


@kernel
def _renumber(rows: Rows, numbers: Array, free: Array) -> Array:
    """Gives features their new `numbers` in place, or drops them at -1. Returns the columns' items.

    `free` starts as the columns' offsets, and is used up.
    """
    offsets, items = rows
    columns, at, first = np.empty(free[-1], np.uint32), 0, 0
    for row in range(len(offsets) - 1):
        for i in range(first, offsets[row + 1]):
            feature = numbers[items[i]]
            if feature >= 0:
                items[at], columns[free[feature]] = feature, row
                at += 1
                free[feature] += 1
        first, offsets[row + 1] = offsets[row + 1], at
    return columns
