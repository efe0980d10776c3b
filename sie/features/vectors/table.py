"""Gives any word a vector, from the pieces that a pretrained model has vectors for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sie.data.vocabulary import Vocabulary
from sie.kernels.characters import KINDS, LOWER_CASE, UNCASED, describe
from sie.kernels.codes import BLANK
from sie.kernels.hashing import START, KeyIndex, absorb, mix, probe
from sie.kernels.jit import Array, float_kernel, inline
from sie.support import store

LONGEST = 64
"""Characters of a word that are read."""


@dataclass(eq=False)
class Vectors:
    """`index` numbers the int8 `rows` by the keys of the pieces' strings.

    A piece that starts a word has a space in front. `letters` maps the first code points as the
    pretrained model normalises them. Without `split`, the pieces are whole words.
    """

    index: KeyIndex
    rows: Array
    letters: Array
    split: bool

    @property
    def width(self) -> int:
        return self.rows.shape[1]

    def of(self, words: Vocabulary) -> Array:
        """float32 [words + 1, width]. Unknown words get 0, and so does the last row.

        A word's vector points along the sum of its n pieces, and has length 1 / √n: the more
        pieces, the less the pretrained model knows of it.
        """
        describe(words.chars)
        table = _Table(self.index.slots, self.rows, self.letters, self.split)
        return _vectors(words.chars, words.offsets, KINDS, LOWER_CASE, table)

    def state(self) -> store.State:
        return {**vars(self), "index": self.index.keys}

    @classmethod
    def restore(cls, state: store.State) -> "Vectors":
        store.expect(state, split=bool)
        index = KeyIndex(store.array(state["index"], np.uint64, None))
        rows = store.array(state["rows"], np.int8, len(index), None)
        return cls(
            index, rows, store.array(state["letters"], np.uint32, None), bool(state["split"])
        )


class _Table(NamedTuple):
    """A `Vectors` as a kernel takes it."""

    slots: Array
    rows: Array
    letters: Array
    split: bool


@inline
def _longest_piece(
    slots: Array, word: Array, first: int, last: int, starts: bool, states: Array
) -> tuple[int, int]:
    """The row and length of the longest piece that `word[first:last]` begins with, or -1 and 1."""
    states[0] = absorb(START, BLANK) if starts else START
    for i in range(last - first):
        states[i + 1] = absorb(states[i], word[first + i])
    row, length = -1, last - first + 1
    while row < 0 and length > 1:
        length -= 1
        row = probe(slots, mix(states[length], length + starts))[1]
    return row, length


@float_kernel
def _vectors(chars: Array, offsets: Array, kinds: Array, lower_case: Array, table: _Table) -> Array:
    slots, rows, letters, split = table
    vectors = np.zeros((len(offsets), rows.shape[1]), np.float32)
    word, states = np.empty(LONGEST, np.uint32), np.empty(LONGEST + 1, np.uint64)
    for number in range(len(offsets) - 1):
        first, vector = offsets[number], vectors[number]
        size, pieces = min(offsets[number + 1] - first, LONGEST), 0
        for lowered in range(2):  # A word that is unknown as it stands is tried in lower case.
            for i in range(size):
                c = lower_case[chars[first + i]] if lowered else chars[first + i]
                word[i] = letters[c] if c < len(letters) else c
            at = 0
            while at < size:
                # Punctuation parts words, as it does in the pretrained models' tokenisers.
                starts = (
                    at == 0 or max(kinds[chars[first + at - 1]], kinds[chars[first + at]]) > UNCASED
                )
                row, length = _longest_piece(slots, word, at, size, starts, states)
                if row < 0 and split:
                    row, length = _longest_piece(slots, word, at, size, not starts, states)
                if row >= 0 and (split or length == size):
                    pieces += 1
                    for j in range(len(vector)):
                        vector[j] += rows[row, j]
                at += length if split else size
            if pieces:
                break
        square = np.float32(0)
        for j in range(len(vector)):
            square += vector[j] * vector[j]
        scale = np.float32(1 / np.sqrt(max(float(square * pieces), 1.0)))
        for j in range(len(vector)):
            vector[j] *= scale
    return vectors
