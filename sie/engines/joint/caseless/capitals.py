"""Reads and rewrites the capitals of words.

A word's pattern is a uint16 with a bit for each character that is a capital. The last bit stands
for all further characters.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.data.vocabulary import Column, Vocabulary
from sie.kernels.arrays import join_offsets, offsets_of
from sie.kernels.characters import KINDS, LOWER, LOWER_CASE, UPPER, UPPER_CASE, describe
from sie.kernels.hashing import START, absorb, mix
from sie.kernels.jit import Array, inline, kernel

NO_CAPITAL, INITIAL, ALL_CAPITALS = 0, 1, 0xFFFF
_LAST_BIT = 15


class Words(NamedTuple):
    """For each word: a key that ignores case, its pattern, and whether it has letters with case."""

    keys: Array
    patterns: Array
    cased: Array

    @classmethod
    def of(cls, words: Vocabulary) -> "Words":
        describe(words.chars)
        return cls(*_read(words.chars, words.offsets, KINDS, LOWER_CASE))


def openers(tokens: Tokens, words: Words) -> Array:
    """A mask of each sentence's first word with case, whose capital says nothing."""
    cased, mask = np.flatnonzero(words.cased[tokens.words.ids]), np.zeros(len(tokens), bool)
    first = np.searchsorted(cased, tokens.sentences)
    mask[cased[first[first < len(cased)]]] = True
    return mask


def written(tokens: Tokens, patterns: Array) -> Tokens:
    """The tokens with a new pattern each."""
    words, ids = tokens.words.vocabulary, tokens.words.ids
    offsets = offsets_of(np.diff(words.offsets)[ids])
    chars = _write(words.chars, words.offsets[ids], offsets, patterns, LOWER_CASE, UPPER_CASE)
    return replace(tokens, words=Column.from_slices(chars, offsets[:-1], offsets[1:]))


def lowered(tokens: Tokens) -> Tokens:
    return written(tokens, np.full(len(tokens), NO_CAPITAL, np.uint16))


def spliced(tokens: Tokens, at: Array, words: Column) -> Tokens:
    """With other `words` for the tokens `at`. Only the vocabulary is hashed again, and it grows."""
    old, new, ids = tokens.words.vocabulary, words.vocabulary, tokens.words.ids.copy()
    chars, offsets = np.append(old.chars, new.chars), join_offsets([old.offsets, new.offsets])
    both = Column.from_slices(chars, offsets[:-1], offsets[1:])
    ids[at] = both.ids[len(old) :][words.ids]
    return replace(tokens, words=Column(ids, both.vocabulary))


@inline
def key_of(chars: Array, start: int, end: int, lower_case: Array) -> np.uint64:
    key = START
    for i in range(start, end):
        key = absorb(key, lower_case[chars[i]])
    return mix(key, end - start)


@kernel
def _read(
    chars: Array, offsets: Array, kinds: Array, lower_case: Array
) -> tuple[Array, Array, Array]:
    size = len(offsets) - 1
    keys, patterns = np.empty(size, np.uint64), np.empty(size, np.uint16)
    cased = np.empty(size, np.bool_)
    for word in range(size):
        start, end = offsets[word], offsets[word + 1]
        pattern = capitals = small = 0
        for i in range(start, end):
            kind = kinds[chars[i]]
            pattern |= 1 << min(i - start, _LAST_BIT) if kind == UPPER else 0
            capitals += kind == UPPER
            small += kind == LOWER
        keys[word], cased[word] = key_of(chars, start, end, lower_case), capitals + small > 0
        patterns[word] = ALL_CAPITALS if capitals > 1 and not small else pattern
    return keys, patterns, cased


@kernel
def _write(
    chars: Array,
    start: Array,
    offsets: Array,
    patterns: Array,
    lower_case: Array,
    upper_case: Array,
) -> Array:
    """The strings of `chars` from each `start` on, in their `patterns` and at those `offsets`."""
    strings = np.empty(offsets[-1], np.uint32)
    for row in range(len(start)):
        for i in range(offsets[row + 1] - offsets[row]):
            character, is_capital = chars[start[row] + i], patterns[row] >> min(i, _LAST_BIT) & 1
            strings[offsets[row] + i] = (
                upper_case[character] if is_capital else lower_case[character]
            )
    return strings
