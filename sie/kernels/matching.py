"""The longest match, for any table that can be searched one item at a time.

The caller gives an inline function `extend(table, state, item)`. It appends the item at that
position to the run that `state` stands for, and returns the new state and the run's entry in the
table: a number from 0, NO_MATCH, or DEAD_END if no longer run can match either.
"""

from typing import Any, NamedTuple

import numpy as np

from sie.kernels.jit import Array, Kernel, inline

NO_MATCH, DEAD_END = -1, -2


class Matches(NamedTuple):
    """Runs of items `start:end`, each with its entry in the table. All are int64."""

    start: Array
    end: Array
    entry: Array

    @classmethod
    def found_by(cls, search: Kernel, table: Any, sentences: Array) -> "Matches":
        """`search(table, sentences, room)` is a kernel around `longest_matches`."""
        size = int(sentences[-1])
        start, end, entry = (
            np.empty(size, np.int64),
            np.empty(size, np.int64),
            np.empty(size, np.int64),
        )
        count = search(table, sentences, cls(start, end, entry))
        return cls(start[:count], end[:count], entry[:count])


@inline
def longest_match(extend: Kernel, table: Any, empty: Any, first: int, last: int) -> tuple[int, int]:
    """The end and entry of the longest match that starts `first:last`, or `first + 1` and NO_MATCH.

    `empty` is the state of a run of no items.
    """
    state, end, longest = empty, first + 1, NO_MATCH
    for item in range(first, last):
        state, entry = extend(table, state, item)
        if entry == DEAD_END:
            break
        if entry != NO_MATCH:
            end, longest = item + 1, entry
    return end, longest


@inline
def longest_matches(extend: Kernel, table: Any, empty: Any, sentences: Array, room: Matches) -> int:
    """Puts each sentence's longest matches in `room`, from left to right. Returns how many."""
    count = 0
    for sentence in range(len(sentences) - 1):
        start, last = sentences[sentence], sentences[sentence + 1]
        while start < last:
            end, entry = longest_match(extend, table, empty, start, last)
            if entry != NO_MATCH:
                room.start[count], room.end[count], room.entry[count] = start, end, entry
                count += 1
            start = end
    return count
