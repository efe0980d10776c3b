"""Builds output from columns of UTF-8 strings, with no Python object for a row."""

import re
from collections.abc import Sequence
from functools import reduce
from json import dumps
from typing import NamedTuple

import numpy as np
import orjson

from sie.data.vocabulary import Column
from sie.kernels.arrays import offsets_of
from sie.kernels.jit import Array, kernel

_OTHER_LINE_ENDS = "\x85\u2028\u2029"
"""JSON allows these in a string, but some readers of JSONL would cut the line there."""
_SURROGATE = re.compile("[\ud800-\udfff]")
_BLOCK = 8192
"""Rows that are filled together, so that they stay in the processor's cache from part to part."""
_CONTINUATION_BITS = 0b10
"""How every byte of a UTF-8 character begins, but its first."""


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


def slices(text: str, start: Array, end: Array) -> Strings:
    """The strings `text[start:end]`, escaped to stand between JSON's quotes."""
    return listed([text[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True)])


def listed(strings: Sequence[str], json: bool = True) -> Strings:
    """With `json`, the strings are escaped to stand between quotes."""
    return _escaped(list(strings)) if json else _plain(strings)


def column(values: Column, json: bool = True) -> Strings:
    return listed(values.vocabulary.strings, json).take(values.ids)


def _escaped(strings: list[str]) -> Strings:
    # Indented, the array has a string a line, and no string holds a line break.
    try:
        json = orjson.dumps(strings, option=orjson.OPT_INDENT_2)
    except orjson.JSONEncodeError:  # It refuses half a surrogate pair, which JSON can hold.
        json = dumps(strings, indent=2, ensure_ascii=False).encode(errors="backslashreplace")
    data = _array_of(_on_one_line(json))
    breaks = np.flatnonzero(data == ord("\n"))
    end = breaks[1:] - len('",')
    end[-1:] += len(",")
    return Strings(data, breaks[:-1] + len('\n  "'), end)


def dumped(values: Sequence[bytes]) -> Strings:
    """Pieces of JSON that hold no line break."""
    data = _array_of(_on_one_line(b"\n".join([b"", *values, b""])))
    breaks = np.flatnonzero(data == ord("\n"))
    return Strings(data, breaks[:-1] + 1, breaks[1:])


def _on_one_line(json: bytes) -> bytes:
    if not json.isascii():
        for line_end in _OTHER_LINE_ENDS:
            json = json.replace(line_end.encode(), b"\\u%04x" % ord(line_end))
    return json


def _plain(strings: Sequence[str]) -> Strings:
    text = "".join(strings)
    offsets = offsets_of(np.fromiter(map(len, strings), np.int64, len(strings)))
    if text.isascii():
        return Strings(_array_of(text.encode()), offsets[:-1], offsets[1:])
    data = _array_of(_SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text).encode())
    character_starts = np.flatnonzero(data >> 6 != _CONTINUATION_BITS)
    offsets = np.append(character_starts, len(data))[offsets]
    return Strings(data, offsets[:-1], offsets[1:])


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
