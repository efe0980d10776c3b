"""Builds output from columns of UTF-8 strings, with no Python object for a row."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import orjson

from sie.data.vocabulary import Column
from sie.formats.common import utf8
from sie.kernels.arrays import offsets_of
from sie.kernels.characters import code_points
from sie.kernels.jit import Array, kernel

_BLOCK = 8192
"""Rows that are filled together, so that they stay in the processor's cache from part to part."""


class Strings(NamedTuple):
    """String `i` is `data[start[i]:end[i]]`."""

    data: Array
    start: Array
    end: Array

    def take(self, which: Array) -> "Strings":
        return Strings(self.data, self.start[which], self.end[which])

    def grouped(self, offsets: Array, separator: bytes = b"") -> "Strings":
        """Joins each run `offsets[i]:offsets[i + 1]` of fresh `rows`, less its last `separator`."""
        edges = np.append(self.start, len(self.data))[offsets]
        return Strings(self.data, edges[:-1], np.maximum(edges[:-1], edges[1:] - len(separator)))

    def tobytes(self) -> bytes:
        """All of fresh `rows`."""
        return self.data.tobytes()


def slices(chars: Array, start: Array, end: Array, json: bool = True) -> Strings:
    """The code points `chars[start:end]`. With `json`, they are escaped to stand between quotes."""
    room = np.empty(utf8.MOST_BYTES * int((end - start).sum()), np.uint8)  # Mostly never touched.
    offsets = np.zeros(len(start) + 1, np.int64)
    edges = (np.ascontiguousarray(edge, np.int64) for edge in (start, end))
    utf8.encode(room, offsets, chars, *edges, utf8.ESCAPES if json else utf8.NO_ESCAPES)
    return Strings(room[: offsets[-1]], offsets[:-1], offsets[1:])


def listed(strings: Sequence[str], json: bool = True) -> Strings:
    offsets = offsets_of(np.fromiter(map(len, strings), np.int64, len(strings)))
    return slices(code_points("".join(strings)), offsets[:-1], offsets[1:], json)


def column(values: Column, json: bool = True) -> Strings:
    return listed(values.vocabulary.strings, json).take(values.ids)


def dumped(values: Sequence[bytes]) -> Strings:
    """Pieces of JSON that hold no line feed."""
    json = b"\n".join([b"", *values, b""])
    for line_end in () if json.isascii() else utf8.OTHER_LINE_ENDS:
        json = json.replace(chr(line_end).encode(), b"\\u%04x" % line_end)
    data = _array_of(json)
    breaks = np.flatnonzero(data == ord("\n"))
    return Strings(data, breaks[:-1] + 1, breaks[1:])


def numbers(values: Array, decimals: int = 0) -> Strings:
    """Numbers that are not negative."""
    if decimals:
        scale = 10**decimals
        whole, fraction = np.divmod(np.rint(values * scale).astype(np.int64).clip(0), scale)
        padded = numbers(scale + fraction)  # Its leading 1 keeps the fraction's zeros.
        return rows(numbers(whole), b".", padded._replace(start=padded.start + 1))
    integers = np.maximum(values, 0, dtype=np.int64)
    data = _array_of(orjson.dumps(integers, option=orjson.OPT_SERIALIZE_NUMPY))
    marks = np.flatnonzero((data < ord("0")) | (data > ord("9")))[: len(values) + 1]
    return Strings(data, marks[:-1] + 1, marks[1:])


def _array_of(data: bytes) -> Array:
    """A copy, because `place` would be compiled again for an array that is read-only."""
    return np.frombuffer(bytearray(data), np.uint8)


def rows(*parts: Strings | bytes) -> Strings:
    """The parts side by side. Bytes are repeated in every row."""
    columns = [part for part in parts if isinstance(part, Strings)]
    fixed = sum(len(part) for part in parts if isinstance(part, bytes))
    offsets = offsets_of(reduce(np.add, [part.end - part.start for part in columns]) + fixed)
    data = np.empty(offsets[-1], np.uint8)
    for first in range(0, len(offsets) - 1, _BLOCK):
        at = offsets[:-1][block := slice(first, first + _BLOCK)].copy()
        for part in parts:
            if isinstance(part, bytes):
                place(data, at, _array_of(part), np.zeros_like(at), np.full_like(at, len(part)))
            else:
                place(data, at, part.data, part.start[block], part.end[block])
    return Strings(data, offsets[:-1], offsets[1:])


def array(offsets: Array, *parts: Strings | bytes) -> Strings:
    """The insides of JSON arrays: `rows(*parts)` with commas, in runs that `offsets` mark."""
    return rows(*parts, b", ").grouped(offsets, b", ")


@kernel
def place(out: Array, at: Array, data: Array, start: Array, end: Array) -> None:
    """Copies each `data[start:end]` into `out` at `at`, which then points past it."""
    for row in range(len(at)):
        to, source, size = np.uint64(at[row]), np.uint64(start[row]), end[row] - start[row]
        for j in range(np.uint64(size)):
            out[to + j] = data[source + j]
        at[row] += size
