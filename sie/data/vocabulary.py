"""Strings become integers once: a column is an id a token, and the distinct strings."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from sie.kernels.arrays import join_offsets, offsets_of
from sie.kernels.characters import code_points, to_text
from sie.kernels.codes import NEWLINE
from sie.kernels.hashing import KeyIndex, slice_keys
from sie.kernels.jit import Array, kernel
from sie.support import store

_USUAL_WORDS = 16_000
"""Room for the distinct words of a batch, at first."""


@dataclass(eq=False)
class Vocabulary:
    """Distinct strings. String `i` is `chars[offsets[i]:offsets[i + 1]]`, with hash `keys[i]`."""

    chars: Array
    offsets: Array
    keys: Array

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def strings(self) -> list[str]:
        text = to_text(self.chars)
        return [text[a:b] for a, b in pairwise(self.offsets.tolist())]


@dataclass(eq=False)
class Column:
    """A string a token, as int32 `ids` into a vocabulary in order of first appearance."""

    ids: Array
    vocabulary: Vocabulary

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def from_slices(cls, chars: Array, start: Array, end: Array) -> "Column":
        """The strings `chars[start[i]:end[i]]`; `start` and `end` are int64."""
        index = KeyIndex(room=min(len(start), _USUAL_WORDS))
        ids = index.add(slice_keys(chars, start, end))
        letters, offsets = _distinct(chars, start, end, ids, len(index))
        return cls(ids, Vocabulary(letters, offsets, index.keys))

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> "Column":
        chars = code_points("\n".join(strings))
        start, end, fits = _lines(chars, len(strings))
        if not fits:  # Some string holds a line break itself.
            offsets = offsets_of([len(string) + 1 for string in strings])
            start, end = offsets[:-1], offsets[1:] - 1
        return cls.from_slices(chars, start, end)

    @classmethod
    def concatenate(cls, columns: Sequence["Column"]) -> "Column":
        offsets = join_offsets([column.vocabulary.offsets for column in columns])
        chars = np.concatenate([column.vocabulary.chars for column in columns])
        bases = offsets_of([len(column.vocabulary) for column in columns])
        ids = np.concatenate([c.ids + base for c, base in zip(columns, bases, strict=False)])
        return cls.from_slices(chars, offsets[ids], offsets[ids + 1])

    def take(self, positions: Array) -> "Column":
        """Those tokens, with a vocabulary of their own."""
        ids, offsets = self.ids[positions], self.vocabulary.offsets
        return Column.from_slices(self.vocabulary.chars, offsets[ids], offsets[ids + 1])

    def strings(self) -> list[str]:
        return np.array(self.vocabulary.strings, object)[self.ids].tolist()

    def keys(self) -> Array:
        """Each token's hash, which is the same in every vocabulary."""
        return self.vocabulary.keys[self.ids]

    def state(self) -> store.State:
        return {"ids": self.ids, "chars": self.vocabulary.chars, "offsets": self.vocabulary.offsets}

    @classmethod
    def restore(cls, state: store.State) -> "Column":
        chars = store.array(state["chars"], np.uint32, None, within=(0, sys.maxunicode + 1))
        offsets = store.offsets(state["offsets"], len(chars))
        ids = store.array(state["ids"], np.int32, None, within=(0, len(offsets) - 1))
        return cls(ids, Vocabulary(chars, offsets, slice_keys(chars, offsets[:-1], offsets[1:])))


@kernel
def _lines(chars: Array, count: int) -> tuple[Array, Array, bool]:
    """The edges of `count` lines, and whether there are no more than that."""
    start, end = np.empty(count + 1, np.int64), np.empty(count + 1, np.int64)
    line = 0
    for i in range(len(chars)):
        end[line] = i
        line = min(line + (chars[i] == NEWLINE), count)
    end[line] = len(chars)
    start[0] = 0
    for i in range(count):
        start[i + 1] = end[i] + 1
    return start[:count], end[:count], line < count


@kernel
def _distinct(
    chars: Array, start: Array, end: Array, ids: Array, count: int
) -> tuple[Array, Array]:
    """The characters and offsets of the first slice with each of `count` ids, which rise from 0."""
    source, offsets = np.empty(count, np.int64), np.empty(count + 1, np.int64)
    offsets[0] = seen = 0
    for i in range(len(ids)):
        if ids[i] == seen:
            source[seen] = start[i]
            offsets[seen + 1] = offsets[seen] + end[i] - start[i]
            seen += 1
    distinct = np.empty(offsets[count], np.uint32)
    for word in range(count):
        for j in range(offsets[word + 1] - offsets[word]):
            distinct[offsets[word] + j] = chars[source[word] + j]
    return distinct, offsets
