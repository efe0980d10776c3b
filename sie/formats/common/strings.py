"""Builds output from columns of UTF-8 strings, in kernels that leave the GIL to other threads."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from sie.data.vocabulary import Column
from sie.kernels.arrays import offsets_of
from sie.kernels.characters import code_points
from sie.kernels.jit import Array, inline, kernel

_PLAIN = np.array([32 <= c < 127 and chr(c) not in '"\\' for c in range(129)])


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
    """The strings `chars[start:end]`; with `json`, escaped to stand between quotes."""
    data, offsets = _encode(chars, np.ascontiguousarray(start), np.ascontiguousarray(end), json)
    return Strings(data, offsets[:-1], offsets[1:])


def listed(strings: Sequence[str], json: bool = True) -> Strings:
    offsets = offsets_of(np.fromiter(map(len, strings), np.int64, len(strings)))
    return slices(code_points("".join(strings) + "\n"), offsets[:-1], offsets[1:], json)


def column(values: Column, json: bool = True) -> Strings:
    offsets = values.vocabulary.offsets
    return slices(values.vocabulary.chars, offsets[:-1], offsets[1:], json).take(values.ids)


def numbers(values: Array, decimals: int = 0) -> Strings:
    """Numbers that are not negative."""
    scaled = np.rint(values * 10**decimals) if decimals else values
    return Strings(*_digits(scaled.astype(np.int64), decimals))


def rows(*parts: Strings | bytes) -> Strings:
    """The parts side by side. Bytes are repeated in every row."""
    columns = [part for part in parts if isinstance(part, Strings)]
    fixed = sum(len(part) for part in parts if isinstance(part, bytes))
    offsets = offsets_of(reduce(np.add, [part.end - part.start for part in columns]) + fixed)
    data, at = np.empty(offsets[-1], np.uint8), offsets[:-1].copy()
    for part in parts:
        if isinstance(part, Strings):
            place(data, at, *part)
        else:
            _repeat(data, at, np.frombuffer(part, np.uint8))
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


@kernel
def _repeat(out: Array, at: Array, data: Array) -> None:
    for row in range(len(at)):
        to = np.uint64(at[row])
        for j in range(np.uint64(len(data))):
            out[to + j] = data[j]
        at[row] += len(data)


@kernel
def _digits(values: Array, decimals: int) -> tuple[Array, Array, Array]:
    """Each value's digits, filled in from the right of a slot of its own."""
    largest, width = 0, decimals + 2
    for value in values:
        largest = max(largest, value)
    while largest:
        largest, width = largest // 10, width + 1
    data = np.empty(len(values) * width, np.uint8)
    start, end = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    for i in range(len(values)):
        value, places = max(values[i], 0), 0
        end[i] = at = (i + 1) * width
        while value or places <= decimals:
            if decimals and places == decimals:
                at -= 1
                data[at] = 46
            at -= 1
            data[at] = 48 + value % 10
            value, places = value // 10, places + 1
        start[i] = at
    return data, start, end


@inline
def _size(c: int, json: bool) -> int:
    """Bytes for a character. JSON escapes whatever some readers take for a line's end."""
    if json and (c == 34 or c == 92 or c == 9 or c == 10 or c == 13):
        return 2
    if json and (c < 32 or c == 0x85 or 0x2028 <= c <= 0x2029 or 0xD800 <= c <= 0xDFFF):
        return 6
    return 1 + (c > 0x7F) + (c > 0x7FF) + (c > 0xFFFF)


@kernel
def _encode(chars: Array, start: Array, end: Array, json: bool) -> tuple[Array, Array]:
    room = 0
    for i in range(len(start)):
        for j in range(np.uint64(start[i]), np.uint64(end[i])):
            room += 1 + 5 * (
                (chars[j] < 32) | (chars[j] > 126) | (chars[j] == 34) | (chars[j] == 92)
            )
    data, offsets = np.empty(room, np.uint8), np.empty(len(start) + 1, np.int64)
    offsets[0] = at = 0
    for i in range(len(start)):
        for j in range(np.uint64(start[i]), np.uint64(end[i])):
            c: Any = np.int64(chars[j])
            data[np.uint64(at)] = c
            if _PLAIN[min(c, 128)]:
                at += 1
                continue
            size = _size(c, json)
            if size == 6:
                data[at], data[at + 1] = 92, 117
                for k in range(4):
                    digit = (c >> (12 - 4 * k)) & 15
                    data[at + 2 + k] = digit + (48 if digit < 10 else 87)
            elif size == 2 and c < 128:
                data[at] = 92
                data[at + 1] = 116 if c == 9 else 110 if c == 10 else 114 if c == 13 else c
            elif size > 1:
                c = 0xFFFD if 0xD800 <= c <= 0xDFFF else c
                data[at] = (0xF00 >> size) & 0xFF | c >> (6 * size - 6)
                for k in range(1, size):
                    data[at + k] = 0x80 | (c >> (6 * (size - 1 - k))) & 0x3F
            at += size
        offsets[i + 1] = at
    return data[:at], offsets
