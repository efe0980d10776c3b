"""Turns the layout of raw text into what an engine can read. The user's tokens have none of it.

An engine sees a tab between two words as a bar, and a line break that entities may cross as a
pilcrow. It does not see asides: footnote marks, and the ">" before a quoted line.
"""

import re
from typing import NamedTuple

import numpy as np

from sie.data.spans import CharSpans
from sie.kernels.arrays import offsets_of
from sie.kernels.characters import SPACE
from sie.kernels.codes import NEWLINE, codes
from sie.kernels.jit import Array
from sie.text.tokeniser.kinds import RAISED, SUPERSCRIPTS
from sie.text.tokeniser.respelling import Respelt
from sie.text.tokeniser.rules import GAPS
from sie.text.tokeniser.sentences import WIDE_STOPS
from sie.text.tokeniser.stops import STOPS

_QUOTING = re.compile(r"\n[ \t]*+(>(?: ?>)*+)(?![=\d])")
_RAISED = f"[{SUPERSCRIPTS}]"
# After a word or a stop, unlike the powers and charges in "km²", "10⁵" and "Ca²⁺".
_FOOTNOTE = re.compile(
    rf"{_RAISED}(?:(?<=[^\W\d{SUPERSCRIPTS}]{{3}}.)|(?<=[A-Z][A-Za-z].)|(?<=[.,;:!?)\"].))"
    rf"(?:,?{_RAISED}){{0,20}}+(?![\w⁺⁻+])"
)
_TAB, _BAR, _PILCROW, _QUOTE = codes("\t|¶>")
_CROSSING_SHARE, _CROSSING_COUNT = 0.05, 2
"""The share of a label's spans that must run over lines, and how many over one kind of gap."""


class Split(NamedTuple):
    """Each token's characters `start:end`, and the offsets of sentences into the tokens."""

    start: Array
    end: Array
    sentences: Array

    def without_empty(self) -> "Split":
        kept = self.start < self.end
        return Split(self.start[kept], self.end[kept], np.unique(offsets_of(kept)[self.sentences]))

    def outside(self, spans: CharSpans) -> "Split":
        """With no sentence that begins inside a span."""
        second, last = self.within(spans)
        reached = np.maximum.accumulate(np.append(0, last))
        is_free = reached[np.searchsorted(second, self.sentences, "right")] <= self.sentences
        return self._replace(sentences=self.sentences[is_free])

    def within(self, spans: CharSpans) -> tuple[Array, Array]:
        """The range of each span's tokens, less its first."""
        second = np.searchsorted(self.end, spans.start, "right") + 1
        return second, np.maximum(second, np.searchsorted(self.start, spans.end))


def asides_of(text: Respelt) -> Array | None:
    """The edges [2, asides], in order, or None if there are none."""
    found = []
    if ">" in text.text and (text.kinds[np.flatnonzero(text.chars == _QUOTE) - 1] == SPACE).any():
        found += [(run.start(1) - 1, run.end() - 1) for run in _QUOTING.finditer(f"\n{text.text}")]
    if text.traits & RAISED:
        found += [mark.span() for mark in _FOOTNOTE.finditer(text.text)]
    return np.array(sorted(found)).T if found else None


def with_asides(split: Split, asides: Array, chars: Array, documents: Array) -> Split:
    """Each run of marks is a token, unless a hyphenated word holds it. `documents` are offsets."""
    start, end = asides
    before = np.searchsorted(split.start, start)
    is_free = np.append(0, split.end)[before] <= start
    before, start, end = before[is_free], start[is_free], end[is_free]
    starts, ends = np.insert(split.start, before, start), np.insert(split.end, before, end)
    # A sentence takes the ">" of its first line, and a document's first token begins one.
    first = np.searchsorted(starts, split.start[split.sentences[:-1]])
    opening = np.searchsorted(starts, documents)
    first = np.setdiff1d(first, opening)
    first -= np.isin(starts[first - 1], start[chars[start] == _QUOTE])
    return Split(starts, ends, np.union1d(first, opening))


def with_marks(
    split: Split, chars: Array, documents: Array, crossed: Array, marks_lines: bool
) -> tuple[Split, Array, Array]:
    """The split with a token for each tab and `crossed` gap; those tokens; and their characters.

    Such a token starts where the next does and ends where the one before did. So a span that
    begins or ends with it leaves it out. `crossed` and `marks_lines` are as in `Rules`.
    """
    start, end, sentences = split
    lines = _line_ends(chars)
    joined = sentences[:0]
    if crossed.any():
        joined, gaps = _gaps(split, chars, documents)
        joined = joined[crossed.ravel()[gaps]]
        sentences, joined = np.setdiff1d(sentences, joined), joined if marks_lines else joined[:0]
    cells = np.setdiff1d(np.searchsorted(start, np.flatnonzero(chars == _TAB)), split.sentences)
    cells = cells[
        np.searchsorted(lines, end[cells - 1] - 1) == np.searchsorted(lines, start[cells])
    ]
    before = np.union1d(joined, cells)
    if not len(before):
        return split._replace(sentences=sentences), before, chars[:0]
    marked = Split(
        np.insert(start, before, start[before]),
        np.insert(end, before, end[before - 1]),
        sentences + np.searchsorted(before, sentences),
    )
    marks = np.where(np.isin(before, joined), _PILCROW, _BAR).astype(np.uint32)
    return marked, before + np.arange(len(before)), marks


def crossed_by(spans: CharSpans, split: Split, chars: Array, documents: Array) -> Array:
    """`Rules.crossed`: the kinds of gap between lines that some label's spans often run over."""
    tokens, gaps = _gaps(split, chars, documents)
    totals, (second, last) = np.bincount(spans.label), split.within(spans)
    counts = np.zeros((*GAPS, len(totals)), np.int64)
    for breaks, has_stop in np.ndindex(GAPS):
        if breaks:  # Within a line, abbreviations are learnt instead.
            own = tokens[gaps == np.ravel_multi_index((breaks, has_stop), GAPS)]
            crosses = np.searchsorted(own, second) < np.searchsorted(own, last)
            counts[breaks, has_stop] = np.bincount(spans.label[crosses], minlength=len(totals))
    is_habit = counts.sum((0, 1)) >= _CROSSING_SHARE * totals
    return np.any(is_habit & (counts >= _CROSSING_COUNT), axis=2)


def _line_ends(chars: Array) -> Array:
    return np.flatnonzero(chars == NEWLINE)


def _gaps(split: Split, chars: Array, documents: Array) -> tuple[Array, Array]:
    """The tokens that begin a later sentence of a document, and their gaps' flat index in GAPS."""
    first = np.setdiff1d(split.sentences, np.searchsorted(split.start, documents))
    lines, gap = _line_ends(chars), split.end[first - 1]
    breaks = np.searchsorted(lines, split.start[first]) - np.searchsorted(lines, gap)
    has_stop = np.isin(chars[gap - 1], STOPS + WIDE_STOPS)
    return first, np.ravel_multi_index((breaks, has_stop), GAPS, mode="clip")
