"""Hyphenated endings that a corpus cuts off only where an entity ends, as in IL-2|-mediated.

Such tokens give away an answer that raw text lacks. So the tokeniser always makes the cut, and an
engine that has met it inside and outside entities too can decide for itself.
"""

from dataclasses import replace

import numpy as np

from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.vocabulary import Column
from sie.kernels.arrays import offsets_of, row_of
from sie.kernels.codes import HYPHEN
from sie.kernels.jit import Array

_ENOUGH, _LEAST_COUNT, _LEAST_SHARE = 20, 2, 0.25
"""How often endings must be tokens: all together, each one, and as a share of its uses."""


def hyphenated_endings(words: Column) -> tuple[list[str], Array]:
    """The endings that are often tokens, and for each distinct word the length of its own, or 0."""
    chars, offsets = words.vocabulary.chars, words.vocabulary.offsets
    lengths = np.zeros(len(words.vocabulary), np.int64)
    at = np.flatnonzero(chars == HYPHEN)
    word = row_of(offsets, at)
    is_last = np.diff(word, append=-1) != 0
    at, word = at[is_last], word[is_last]
    endings = Column.from_slices(chars, at, offsets[word + 1])
    counts, has_stem = np.bincount(words.ids, minlength=len(lengths))[word], at > offsets[word]
    alone, uses = (np.bincount(endings.ids, some) for some in (counts * ~has_stem, counts))
    is_usual = alone >= np.maximum(_LEAST_COUNT, _LEAST_SHARE * uses)
    strings = endings.vocabulary.strings
    is_usual[is_usual] = [_is_word(strings[i][1:]) for i in np.flatnonzero(is_usual)]
    if alone[is_usual].sum() < _ENOUGH:
        return [], lengths
    lengths[word] = (offsets[word + 1] - at) * (is_usual[endings.ids] & has_stem)
    return [strings[i] for i in np.flatnonzero(is_usual)], lengths


def with_endings_cut(data: Examples) -> Examples:
    """The examples with every second such ending cut off. Given tokens will still have the rest."""
    tokens, vocabulary = data.tokens, data.tokens.words.vocabulary
    endings, lengths = hyphenated_endings(tokens.words)
    if not endings:
        return data
    at = np.flatnonzero(lengths[tokens.words.ids])[::2]
    place = offsets_of(1 + np.bincount(at, minlength=len(tokens)))
    ids = tokens.words.ids.repeat(np.diff(place))
    start, end, stems = vocabulary.offsets[ids], vocabulary.offsets[ids + 1], place[at]
    start[stems + 1] = end[stems] = end[stems] - lengths[ids[stems]]
    words = Column.from_slices(vocabulary.chars, start, end)

    def moved(spans: TokenSpans) -> TokenSpans:
        return replace(spans, start=place[spans.start], end=place[spans.end])

    return Examples(
        replace(tokens, words=words, sentences=place[tokens.sentences], columns={}),
        moved(data.spans),
        data.weights,
        *(moved(own) if own else None for own in (data.unknown, data.rejected, data.inner)),
    )


def _is_word(letters: str) -> bool:
    return letters.isalpha() and letters[0].islower()
