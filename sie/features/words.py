"""Features that read one word each, so that they are looked up once per distinct word."""

from collections.abc import Sequence

import numpy as np

from sie.features.templates import EDGE
from sie.kernels.hashing import mix, name_key
from sie.kernels.jit import Array, inline, kernel

_NO_SHIFT = 1 << 20
"""Unlike any template's distance."""


class WordTemplates:
    """Single attributes at a distance, such as `("suffix3", -1)`, over a table of word attributes.

    Several columns of the table may have one name. They are then a bag: their order is ignored.
    """

    def __init__(self, parts: Sequence[tuple[str, int]], attributes: Sequence[str]) -> None:
        found = [
            (i, part) for part in parts for i, name in enumerate(attributes) if name == part[0]
        ]
        self.columns = np.array([column for column, _ in found], np.int64)
        self.shifts = np.array([shift for _, (_, shift) in found], np.int64)
        self.seeds = np.array([name_key(repr((part,))) for _, part in found], np.uint64)

    def keys(self, table: Array) -> Array:
        """uint64 [words + 1, templates]; 0 for none. The last row lies outside the sentence."""
        return _keys(table, self.columns, self.seeds)


@inline
def word_at(ids: Array, token: int, first: int, last: int, outside: int) -> np.uint64:
    """The row of `WordTemplates.keys` for a token of, or just off, the sentence `first:last`."""
    return np.uint64(ids[np.uint64(token)] if first <= token < last else outside)


@inline
def add_features(
    rows: Array, shifts: Array, ids: Array, place: tuple[int, int, int], out: Array, count: int
) -> np.int64:
    """Appends a token's features to `out[:count]`, which has a slot to spare. Returns the count.

    `rows` are the numbers of `WordTemplates.keys`, or -1, and `shifts` the templates' distances.
    `place` is the token, and the first and the end of its sentence.
    """
    token, first, last = place
    at, word, shift = np.uint64(count), np.uint64(0), _NO_SHIFT
    for i in range(np.uint64(len(shifts))):
        if shifts[i] != shift:
            shift = shifts[i]
            word = word_at(ids, token + shift, first, last, len(rows) - 1)
        feature = rows[word, i]
        out[at] = feature
        at += np.uint64(feature >= 0)
    return np.int64(at)


@kernel
def _keys(table: Array, columns: Array, seeds: Array) -> Array:
    """Template `i` joins `table[word, columns[i]]` to the key `seeds[i]`."""
    keys = np.empty((len(table) + 1, len(seeds)), np.uint64)
    for word in range(len(table) + 1):
        for i in range(len(seeds)):
            value = table[word, np.uint64(columns[i])] if word < len(table) else EDGE
            keys[word, i] = mix(seeds[i], value) * np.uint64(value != 0)
    return keys
