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
from sie.kernels.hashing import probe, slice_key, slice_keys, slot_of, slots_for
from sie.kernels.jit import Array, inline, kernel
from sie.kernels.simd import prefetch
from sie.support import store

_USUAL_WORDS = 16_000
"""Room for the distinct words of a batch, at first."""
_AT_ONCE = 128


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
        ids, *distinct = _sliced(chars, start, end)
        return cls(ids, Vocabulary(*distinct))

    @classmethod
    def from_strings(cls, strings: Sequence[str]) -> "Column":
        if (column := cls.from_lines("\n".join(strings), len(strings))) is not None:
            return column
        offsets = offsets_of(list(map(len, strings)))
        return cls.from_slices(code_points("".join(strings)), offsets[:-1], offsets[1:])

    @classmethod
    def from_lines(cls, text: str, count: int) -> "Column | None":
        """None if the text has more than `count` lines."""
        ids, chars, offsets, keys = _lined(code_points(text), count)
        return cls(ids, Vocabulary(chars, offsets, keys)) if len(ids) == count else None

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


@inline
def _numbered(chars: Array, start: Array, end: Array) -> tuple[Array, Array, Array, Array]:
    """The slices' ids, and the arrays of their `Vocabulary`."""
    ids, count = np.empty(len(start), np.int32), 0
    keys, sources = np.empty(len(start), np.uint64), np.empty(len(start), np.int64)
    slots = slots_for(min(len(start), _USUAL_WORDS))
    for first in range(0, len(start), _AT_ONCE):
        last = min(first + _AT_ONCE, len(start))
        if 2 * (count + last - first) > len(slots):
            slots = slots_for(2 * (count + _AT_ONCE))
            for word in range(count):
                slots[probe(slots, keys[word])[0]] = slot_of(keys[word], word)
        # A block's keys wait behind those of the words so far, while their slots are fetched.
        waiting = count - first
        for i in range(first, last):
            keys[waiting + i] = key = slice_key(chars, start[i], end[i])
            prefetch(slots, key & np.uint64(len(slots) - 1))
        for i in range(first, last):
            keys[count], sources[count] = keys[waiting + i], i
            at, word = probe(slots, keys[count])
            ids[i] = word + (count + 1) * (word < 0)
            slots[at] = slot_of(keys[count], ids[i])
            count += word < 0
    offsets, distinct_keys = np.zeros(count + 1, np.int64), np.empty(count, np.uint64)
    for word in range(count):
        offsets[word + 1] = offsets[word] + end[sources[word]] - start[sources[word]]
        distinct_keys[word] = keys[word]
    letters = np.empty(offsets[count], np.uint32)
    for word in range(count):
        for j in range(offsets[word + 1] - offsets[word]):
            letters[offsets[word] + j] = chars[start[sources[word]] + j]
    return ids, letters, offsets, distinct_keys


_sliced = kernel(_numbered)


@kernel
def _lined(chars: Array, count: int) -> tuple[Array, Array, Array, Array]:
    """`_numbered` for the `count` lines of a text, or for none if it has more."""
    start, end = np.empty(count + 1, np.int64), np.empty(count + 1, np.int64)
    line = 0
    for i in range(len(chars)):
        end[np.uint64(line)] = i
        line = min(line + (chars[i] == NEWLINE), count)
    end[line], start[0] = len(chars), 0
    for i in range(count):
        start[i + 1] = end[i] + 1
    fitting = count * (line < count)
    return _numbered(chars, start[:fitting], end[:fitting])
