"""Strings with a small number each, which kernels match against text without making strings."""

from collections.abc import Mapping

import numpy as np

from sie.data.vocabulary import Column
from sie.kernels.hashing import START, KeyIndex, absorb, mix, probe
from sie.kernels.jit import Array, inline

Lexicon = tuple[Array, Array]
"""A KeyIndex's slots, and each key's value. Every start of an entry is a key, as in a trie."""


def lexicon(entries: Mapping[str, int], backwards: bool = False) -> Lexicon:
    """An entry that ends in a space, in the direction of reading, matches only a whole word."""
    given = {entry[::-1] if backwards else entry: value for entry, value in entries.items()}
    nodes = {entry[:size]: 0 for entry in given for size in range(1, len(entry))} | given
    column = Column.from_strings(list(nodes))
    values = np.zeros(len(column.vocabulary), np.int64)
    values[column.ids] = list(nodes.values())
    return KeyIndex(column.vocabulary.keys, room=2 * len(nodes)).slots, values


@inline
def match(slots: Array, values: Array, chars: Array, at: int, size: int, step: int) -> int:
    """The value of the longest entry in the `size` characters read from `at`, or 0."""
    state, found = START, 0
    for i in range(size + 1):
        state = absorb(state, np.int64(chars[at + i * step]) if i < size else 32)
        number = probe(slots, mix(state, i + 1))[1]
        if number < 0:
            break
        if values[number]:
            found = values[number]
    return found
