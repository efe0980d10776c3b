"""Reads and rewrites the capitals of words.

A word's pattern is a uint16 with a bit for each character that is a capital. The last bit stands
for all further characters.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.data.vocabulary import Column, Vocabulary
from sie.kernels.characters import KINDS, LOWER, LOWER_CASE, UPPER, UPPER_CASE, describe
from sie.kernels.hashing import START, KeyIndex, absorb, mix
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


def written(words: Vocabulary, ids: Array, patterns: Array) -> Column:
    """The words `ids`, with a new pattern each."""
    chars, offsets = _write(words.chars, words.offsets, ids, patterns, LOWER_CASE, UPPER_CASE)
    return Column.from_slices(chars, offsets[:-1], offsets[1:])


def rewritten(tokens: Tokens, patterns: Array) -> Tokens:
    describe(tokens.words.vocabulary.chars)
    return replace(tokens, words=written(tokens.words.vocabulary, tokens.words.ids, patterns))


def lowered(tokens: Tokens) -> Tokens:
    return rewritten(tokens, np.full(len(tokens), NO_CAPITAL, np.uint16))


def spliced(words: Column, at: Array, others: Column) -> Column:
    """With `others` for the tokens `at`. Nothing is hashed again, so words may go unused."""
    old, new, ids = words.vocabulary, others.vocabulary, words.ids.copy()
    twins = KeyIndex(new.keys).find(old.keys)
    chars, offsets = (
        np.concatenate((old.chars, new.chars)),
        np.concatenate((old.offsets, new.offsets)),
    )
    keys = np.concatenate((old.keys, new.keys))
    numbers, size = _appended(chars, offsets, keys, twins)
    ids[at] = numbers[others.ids]
    return Column(ids, Vocabulary(chars[: offsets[size]], offsets[: size + 1], keys[:size]))


@kernel
def _appended(chars: Array, offsets: Array, keys: Array, twins: Array) -> tuple[Array, int]:
    """Makes one vocabulary, in place, of two whose arrays lie end to end.

    `twins` has each first word's number among the second, or -1. Returns the second words' new
    numbers, and the size.
    """
    size = old = len(twins)
    numbers, base = np.zeros(len(keys) - old, np.int32), offsets[old]
    is_known = np.zeros(len(numbers), np.bool_)
    for word in range(old):
        if twins[word] >= 0:
            numbers[twins[word]], is_known[twins[word]] = word, True
    start = 0
    for word in range(len(numbers)):
        end = offsets[old + word + 2]
        if not is_known[word]:
            for i in range(end - start):
                chars[offsets[size] + i] = chars[base + start + i]
            numbers[word], keys[size] = size, keys[old + word]
            offsets[size + 1] = offsets[size] + end - start
            size += 1
        start = end
    return numbers, size


@kernel
def openers(ids: Array, sentences: Array, cased: Array) -> Array:
    """A mask of each sentence's first word with case, whose capital says nothing."""
    mask = np.zeros(len(ids), np.bool_)
    for sentence in range(len(sentences) - 1):
        for token in range(sentences[sentence], sentences[sentence + 1]):
            if cased[ids[token]]:
                mask[token] = True
                break
    return mask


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
    chars: Array, offsets: Array, ids: Array, patterns: Array, lower_case: Array, upper_case: Array
) -> tuple[Array, Array]:
    """The characters and offsets of a vocabulary's words `ids`, in those `patterns`."""
    edges = np.zeros(len(ids) + 1, np.int64)
    for row in range(len(ids)):
        edges[row + 1] = edges[row] + offsets[ids[row] + 1] - offsets[ids[row]]
    strings = np.empty(edges[-1], np.uint32)
    for row in range(len(ids)):
        for i in range(edges[row + 1] - edges[row]):
            character = chars[offsets[ids[row]] + i]
            is_capital = patterns[row] >> min(i, _LAST_BIT) & 1
            strings[edges[row] + i] = upper_case[character] if is_capital else lower_case[character]
    return strings, edges
