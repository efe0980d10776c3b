"""Strings with a small number each, which kernels match against text without making strings.

Only whole entries are hashed. Hashes of their starts, as in a trie, would take room that grows
with the square of an entry's length, and would let a model's reader spell it out letter by letter.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sie.data.vocabulary import Column
from sie.kernels.codes import BLANK
from sie.kernels.hashing import START, KeyIndex, absorb, mix, probe
from sie.kernels.jit import Array, inline
from sie.support import store

FORWARDS, BACKWARDS = 1, -1
_HEAD = 2
"""The first characters of an entry, which say how far a search need read."""
_FAR = 255
"""A reach of this many characters or more."""


class Lexicon(NamedTuple):
    """Entry `i` has the hash `keys[i]` and the number `values[i]`, which is above 0.

    `slots` are those of a KeyIndex of the keys. `reach` has, by the low bits of a head's hash, the
    length of the longest entry with such a head.
    """

    keys: Array
    values: Array
    slots: Array
    reach: Array

    @classmethod
    def of(cls, entries: Mapping[str, int], backwards: bool = False) -> "Lexicon":
        """An affix that ends in a space, in the direction of reading, matches only a whole word."""
        strings = [entry[::-1] if backwards else entry for entry in entries]
        column = Column.from_strings(strings)
        keys, values = column.vocabulary.keys, np.zeros(len(column.vocabulary), np.int64)
        values[column.ids] = list(entries.values())
        reach = np.zeros(max(1024, 4 << len(strings).bit_length()), np.uint8)
        heads = Column.from_strings([string[:_HEAD] for string in strings]).keys()
        lengths = np.array([min(len(string), _FAR) for string in strings], np.uint8)
        np.maximum.at(reach, heads % np.uint64(len(reach)), lengths)
        return cls(keys, values, KeyIndex(keys).slots, reach)

    def state(self) -> store.State:
        return {"keys": self.keys, "values": self.values, "reach": self.reach}

    @classmethod
    def restore(cls, state: store.State) -> "Lexicon":
        index = KeyIndex(store.array(state["keys"], np.uint64, None))
        values = store.array(state["values"], np.int64, len(index), within=(1, 1 << 62))
        reach = store.array(state["reach"], np.uint8, None)
        store.require(len(reach).bit_count() == 1)
        return cls(index.keys, values, index.slots, reach)


@inline
def look_up(lexicon: Lexicon, chars: Array, start: int, end: int) -> int:
    """The value of the entry `chars[start:end]`, or 0."""
    state = START
    for at in range(start, end):
        state = absorb(state, chars[at])
    entry = probe(lexicon.slots, mix(state, end - start))[1]
    return lexicon.values[entry] if entry >= 0 else 0


@inline
def affix_cut(affixes: Lexicon, chars: Array, at: int, size: int, step: int) -> int:
    """The value of the longest entry in the `size` characters read from `at`, or 0.

    It is never more than `size`, whatever a file says.
    """
    state, cut = START, 0
    limit = size + 1
    for i in range(size + 1):
        state = absorb(state, np.int64(chars[at + i * step]) if i < size else BLANK)
        key = mix(state, i + 1)
        if i + 1 == _HEAD:
            reach = affixes.reach[key & np.uint64(len(affixes.reach) - 1)]
            limit = limit if reach == _FAR else reach
        if i >= limit:
            break
        entry = probe(affixes.slots, key)[1]
        if entry >= 0:
            cut = affixes.values[entry]
    return min(cut, size)
