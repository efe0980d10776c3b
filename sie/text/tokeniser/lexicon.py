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
from sie.kernels.matching import DEAD_END, NO_MATCH, longest_match
from sie.support import store

FORWARDS, BACKWARDS = 1, -1
_HEAD = 2
"""The first characters of an entry, which say how far a search need read."""
_FAR = 255
"""A reach of this many characters or more."""
_LEAST_SLOTS, _SLOTS_AN_ENTRY = 1024, 4
"""In `reach`, where a slot that a word shares by chance only makes its search longer."""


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
        reach = np.zeros(max(_LEAST_SLOTS, _SLOTS_AN_ENTRY << len(strings).bit_length()), np.uint8)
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


class _Word(NamedTuple):
    """The `size` characters that are read from `at`, FORWARDS or BACKWARDS, and what to find."""

    chars: Array
    at: np.int64
    size: np.int64
    step: np.int64
    slots: Array
    reach: Array


@inline
def affix_cut(affixes: Lexicon, chars: Array, at: int, size: int, step: int) -> int:
    """The value of the longest entry in the `size` characters read from `at`, or 0.

    It is never more than `size`, whatever a file says.
    """
    # The casts keep Numba from compiling the search again for each constant.
    word = _Word(chars, np.int64(at), np.int64(size), np.int64(step), affixes.slots, affixes.reach)
    entry = _longest_affix(word)
    return 0 if entry == NO_MATCH else min(int(affixes.values[entry]), size)


@inline
def _longest_affix(word: _Word) -> int:
    with_space = word.size + 1
    return longest_match(_extend, word, (START, with_space), 0, with_space)[1]


@inline
def _extend(word: _Word, state: tuple, place: int) -> tuple[tuple, int]:
    """Reads one more character, or a space after the last. The state is a hash and a reach."""
    running, reach = state
    c = np.int64(word.chars[word.at + place * word.step]) if place < word.size else BLANK
    running = absorb(running, c)
    key = mix(running, place + 1)
    if place + 1 == _HEAD:
        listed = np.int64(word.reach[key & np.uint64(len(word.reach) - 1)])
        reach = reach if listed == _FAR else listed
    return (running, reach), probe(word.slots, key)[1] if place < reach else DEAD_END
