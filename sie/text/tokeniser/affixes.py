"""Turns cuts that were seen in some words into rules for the beginnings or endings of others."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import accumulate

_CONTEXT = 4
"""A rule reads fewer characters than this beyond its cut, or else the whole word."""
_DEEPEST = 200
"""A deeper cut is a rule for its word alone, or each span in a huge token would copy most of it."""
_SHORT, _SHORT_SHARE = 4, 0.7
"""Fewer letters of an alphabet than this begin many unrelated words, so they need this share."""


def generalise(
    needs: Mapping[tuple[str, int], int], words: Mapping[str, int], share: float
) -> dict[str, int]:
    """For each (word, cut), the shortest start of the word that foretells the cut.

    `needs` and `words` count occurrences; each word ends in a space. At least `share` of those that
    start so must need the cut, and two distinct words, unless the start is the whole word.
    """
    ordered = sorted(words)
    running = [0, *accumulate(words[word] for word in ordered)]

    starts = {need: _starts(*need) for need in sorted(needs, key=needs.__getitem__)}
    counts: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for need, candidates in starts.items():
        for start in candidates:
            counts[start, need[1]].append(needs[need])

    @cache
    def occurrences(start: str) -> int:
        first, end = bisect_left(ordered, start), bisect_left(ordered, start + "\U0010ffff")
        return running[end] - running[first]

    @cache
    def foretells(start: str, cut: int) -> bool:
        if len(counts[start, cut]) < 2 and not start.endswith(" "):
            return False
        bar = _SHORT_SHARE if len(start) < _SHORT and start.lower() != start.upper() else share
        return sum(counts[start, cut]) >= bar * occurrences(start)

    found = {}
    for (_, cut), candidates in starts.items():
        for start in candidates:
            if foretells(start, cut):
                found[start] = cut
                break
    return found


def _starts(word: str, cut: int) -> list[str]:
    """What a rule for that cut could read, from the shortest."""
    sizes = range(cut, min(cut + _CONTEXT, len(word))) if cut <= _DEEPEST else ()
    return [*(word[:size] for size in sizes), word]
