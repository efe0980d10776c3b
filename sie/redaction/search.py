"""Finds the runs of words that spell a name's key, whatever parts them.

Rules match a name as it was listed. This goes further, because a miss here is a leak.
"""

from collections.abc import Collection

import numpy as np

from sie.kernels import codes
from sie.kernels.characters import code_points
from sie.kernels.hashing import BASE, mix, probe, slot_of, slots_for
from sie.kernels.jit import Array, inline, kernel
from sie.redaction.words import CAPITAL, KINDS, POWER, SIZE, SUMS, VALUE, described, next_word

_SHORTEST_WITH_S = 4
"""Letters from which a capitalised name may take an s, as in "Annas Buch" and "the Smiths"."""
_SMALL_S, _CAPITAL_S = codes.codes("sS")
_KEY_END = ord("\n")
_BEGINNING = 0
"""The number of what only begins a key. Keys have theirs from 1."""
_START, _END, _KEY = _COLUMNS = (0, 1, 2)
_NO_ROWS = np.empty((0, len(_COLUMNS)), np.int64)
_FIELD, _USUAL_GAP = 32, 4
"""Characters of a text that seldom has a match, and from one match to the next at least."""


def index_of(keys: Collection[str]) -> Array:
    """A table of the keys and all their beginnings."""
    joined = "\n".join(keys) + "\n"
    if joined.count("\n") > len(keys):  # A name without letters is its own key, and never found.
        joined = "".join(key.replace("\n", "\t") + "\n" for key in keys)
    return _index(code_points(joined))


def search(index: Array, text: str) -> list[list[int]]:
    """Each match's start, end and key's position: in order of start, and then longest first."""
    chars, rows = described(text), _NO_ROWS
    if len(text) > _FIELD:
        rows = np.empty((len(text) // _USUAL_GAP, len(_COLUMNS)), np.int64)
    if (count := _search(index, chars, KINDS, SUMS, rows)) > len(rows):
        _search(index, chars, KINDS, SUMS, rows := np.empty((count, len(_COLUMNS)), np.int64))
    return rows[:count].tolist() if count else []


@kernel
def _index(keys: Array) -> Array:
    slots, total, size, number = slots_for(len(keys)), np.uint64(0), 0, 1
    for at in range(len(keys)):
        if keys[at] == _KEY_END:
            total, size, number = np.uint64(0), 0, number + 1
            continue
        total, size = total * BASE + np.uint64(keys[at]), size + 1
        slot, known = probe(slots, mix(total, size))
        is_whole = keys[at + 1] == _KEY_END
        if is_whole or known < 0:
            slots[slot] = slot_of(mix(total, size), number if is_whole else _BEGINNING)
    return slots


@kernel
def _search(index: Array, chars: Array, kinds: Array, sums: Array, rows: Array) -> int:
    """Counts the matches, and puts them in `rows`, int64 [matches, _COLUMNS], if all fit."""
    count = 0
    first, first_end = next_word(chars, kinds, 0)
    while first < first_end:
        start, end, earlier = first, first_end, count
        total, before, size, number = np.uint64(0), np.uint64(0), 0, _BEGINNING
        while start < end and number >= _BEGINNING:
            for at in range(start, end):
                before, size = total, size + int(np.int64(sums[chars[at], SIZE]))
                total = total * sums[chars[at], POWER] + sums[chars[at], VALUE]
            found = number = probe(index, mix(total, size))[1]
            has_s = end - start > 1 and (chars[end - 1] == _SMALL_S or chars[end - 1] == _CAPITAL_S)
            may_take_s = has_s and size > _SHORTEST_WITH_S and kinds[chars[first]] == CAPITAL
            if number <= _BEGINNING and may_take_s:
                found = probe(index, mix(before, size - 1))[1]
            if found > _BEGINNING:
                if count < len(rows):
                    rows[count, _START], rows[count, _KEY] = first, found - 1
                    rows[count, _END] = end if found == number else end - 1
                count += 1
            if number >= _BEGINNING:
                start, end = next_word(chars, kinds, end)
        _reverse(rows, earlier, min(count, len(rows)))
        first, first_end = next_word(chars, kinds, first_end)
    return count


@inline
def _reverse(rows: Array, start: int, end: int) -> None:
    for step in range((end - start) // 2):
        one, other = start + step, end - 1 - step
        for column in range(len(_COLUMNS)):
            rows[one, column], rows[other, column] = rows[other, column], rows[one, column]
