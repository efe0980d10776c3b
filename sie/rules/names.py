"""Lists of names, found in text as whole words. They are kept as hashes."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sie.data.spans import CharSpans
from sie.features.name_index import LABEL_BITS, LABEL_MASK, NameIndex, first_entry
from sie.kernels.arrays import offsets_of
from sie.kernels.hashing import START, mix
from sie.kernels.jit import Array, inline, kernel
from sie.kernels.simd import prefetch
from sie.rules.pieces import HAS_LOWER, HAS_UPPER, Pieces
from sie.support import store

ACRONYM = 4
"""A name in capitals with at most so many characters is found only in capitals."""
_ANY_CASE, _A_CAPITAL, _ALL_CAPITALS = range(3)
"""What a name needs of the text. An entry has that in its lowest bits, below the label."""
_NEED_BITS = 2
_NEED_MASK = (1 << _NEED_BITS) - 1
MOST_LABELS = int(LABEL_MASK) >> _NEED_BITS
_BYTE_BITS, _BIT_MASK = np.uint64(3), np.uint64(7)
_START, _END, _LABEL, _STRETCH = _COLUMNS = (0, 1, 2, 3)
_AHEAD = 12  # pieces whose bits are on their way to the cache
_MARGIN = re.compile(r"(?:\W+[sS]\b)?\W*")


class Names(NamedTuple):
    """`beginnings` has a bit for each run of pieces that is a name or begins one.

    Most words get no further than that.
    """

    table: NameIndex
    beginnings: Array

    @classmethod
    def of(cls, lists: Sequence[Sequence[str]], any_case: bool = False) -> "Names":
        """`lists` has the names of each label, by its number."""
        names = list(chain.from_iterable(lists))
        edges = offsets_of(np.fromiter(map(len, names), np.int64, len(names)))
        pieces = Pieces.of("".join(names), edges[:-1], edges[1:])
        label = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        beginnings = np.zeros(1 << (len(pieces.key) // 2).bit_length(), np.uint8)
        return cls(NameIndex.of(_entries(pieces, label, any_case, beginnings)), beginnings)

    def __bool__(self) -> bool:
        return bool(len(self.table.entries))

    def found(self, pieces: Pieces, labels: tuple[str, ...]) -> tuple[CharSpans, Array]:
        """Every name in the pieces, however they overlap, and the stretch that each lies in."""
        rows = np.empty((len(_COLUMNS), len(pieces.key) // 4), np.int64)
        if (count := _find(self, pieces, rows)) > rows.shape[1]:
            _find(self, pieces, rows := np.empty((len(_COLUMNS), count), np.int64))
        start, end, label, stretch = rows[:, :count]
        return CharSpans(start, end, label.astype(np.int32), labels), stretch

    def listed(self, text: str, spans: CharSpans, labels: tuple[str, ...]) -> Array:
        """A mask: the spans that are a name of their label, but for signs or a possessive."""
        found, span = self.found(Pieces.of(text, spans.start, spans.end), labels)
        is_listed = np.zeros(len(spans), bool)
        for (start, end, label), row in zip(found, span.tolist(), strict=True):
            margins = text[spans.start[row] : start], text[end : spans.end[row]]
            if label == spans.labels[spans.label[row]] and all(map(_MARGIN.fullmatch, margins)):
                is_listed[row] = True
        return is_listed

    def state(self) -> store.State:
        return {"entries": self.table.entries, "beginnings": self.beginnings}

    @classmethod
    def restore(cls, state: store.State, labels: int) -> "Names":
        beginnings = store.array(state["beginnings"], np.uint8, None)
        store.require(len(beginnings).bit_count() == 1)
        return cls(NameIndex.restore(state["entries"], labels << _NEED_BITS), beginnings)


@inline
def _bit(beginnings: Array, key: np.uint64) -> tuple[np.uint64, np.uint8]:
    """The byte that has a key's bit, and the bit."""
    return key >> _BYTE_BITS & np.uint64(len(beginnings) - 1), np.uint8(1 << (key & _BIT_MASK))


@kernel
def _entries(names: Pieces, label: Array, any_case: bool, beginnings: Array) -> Array:
    """The entries of the names that are not blank. Fills `beginnings`."""
    entries, count = np.empty(len(label), np.uint64), 0
    for name in range(len(label)):
        first, last = names.offsets[name], names.offsets[name + 1]
        key, case, size = START, 0, 0
        for piece in range(first, last):
            key, case = mix(key, names.key[piece]), case | names.case[piece]
            size += names.end[piece] - names.start[piece] if names.case[piece] else 0
            byte, bit = _bit(beginnings, key)
            beginnings[byte] |= bit
        need = _ALL_CAPITALS if case == HAS_UPPER and size <= ACRONYM else _A_CAPITAL
        need = need if case & HAS_UPPER and not any_case else _ANY_CASE
        entries[count] = key << LABEL_BITS | np.uint64(label[name] << _NEED_BITS | need)
        count += first < last
    return entries[:count]


@kernel
def _find(names: Names, text: Pieces, rows: Array) -> int:
    """Counts the matches, and puts those that fit in `rows`, int64 [_COLUMNS, matches]."""
    entries, count = names.table.entries, 0
    for stretch in range(len(text.offsets) - 1):
        first, last = text.offsets[stretch], text.offsets[stretch + 1]
        capital = first
        while capital < last and not text.case[capital] & HAS_UPPER:
            capital += 1
        # Where nothing has a capital, the lack of one says nothing.
        least = _A_CAPITAL if capital == last else _ANY_CASE
        for start in range(first, last):
            ahead = text.key[np.uint64(min(start + _AHEAD, last - 1))]
            prefetch(names.beginnings, _bit(names.beginnings, mix(START, ahead))[0])
            key, case = START, 0
            for piece in range(np.uint64(start), np.uint64(last)):
                key, case = mix(key, text.key[piece]), case | text.case[piece]
                byte, bit = _bit(names.beginnings, key)
                if not names.beginnings[byte] & bit:
                    break
                at = first_entry(names.table, key)
                while 0 <= at < len(entries) and entries[at] ^ key << LABEL_BITS <= LABEL_MASK:
                    low = np.int64(entries[at] & LABEL_MASK)
                    has = _A_CAPITAL if case & HAS_LOWER else _ALL_CAPITALS
                    if low & _NEED_MASK <= (has if case & HAS_UPPER else least):
                        if count < rows.shape[1]:
                            rows[_START, count], rows[_END, count] = (
                                text.start[start],
                                text.end[piece],
                            )
                            rows[_LABEL, count], rows[_STRETCH, count] = low >> _NEED_BITS, stretch
                        count += 1
                    at += 1
    return count
