"""Picks the sentences whose capitals say nothing. All text passes through here, so it is quick."""

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.joint.caseless.capitals import INITIAL, key_of
from sie.engines.joint.caseless.lexicon import Lexicon
from sie.kernels.characters import KINDS, LOWER, LOWER_CASE, UPPER, describe
from sie.kernels.hashing import probe
from sie.kernels.jit import Array, inline, kernel

_CAPITAL, _SMALL, _BOTH = 1, 2, 3
"""Kinds of letter, as bits."""
_FRAGMENT = 3  # So few words in lower case are usual in ordinary text: a byline, a table's cell.
_LEAD = 2  # With more small initials than this over its capital ones, a sentence is no title.
_MINOR = 3  # A word of so few letters may be initials, or stay in lower case in a title.
_FEWEST_RAISED, _WORDS_PER_RAISED = 2, 3
_NO_CASE, _ORDINARY, _DOUBTFUL, _CASELESS = range(4)
"""The verdicts on a sentence."""
_Text = tuple[Array, Array, Array, Array, Array]
"""Word ids, the vocabulary's characters and offsets, KINDS and LOWER_CASE."""


def picked(tokens: Tokens, lexicon: Lexicon) -> Array:
    """The numbers of the sentences that are in capitals, in lower case, or written as titles."""
    words = tokens.words.vocabulary
    describe(words.chars)
    return _picked(
        tokens.documents,
        tokens.sentences,
        tokens.words.ids,
        words.chars,
        words.offsets,
        KINDS,
        LOWER_CASE,
        lexicon.index.slots,
        lexicon.hints,
    )


@kernel
def _picked(
    documents: Array,
    sentences: Array,
    ids: Array,
    chars: Array,
    offsets: Array,
    kinds: Array,
    lower_case: Array,
    slots: Array,
    hints: Array,
) -> Array:
    """A doubtful sentence goes with most of its document. A tuple would make each call dearer."""
    numbers, verdicts = np.empty(len(sentences), np.int64), np.empty(len(sentences), np.int64)
    text, count = (ids, chars, offsets, kinds, lower_case), 0
    for document in range(len(documents) - 1):
        lead = 0
        for sentence in range(documents[document], documents[document + 1]):
            verdict = _verdict(sentences[sentence], sentences[sentence + 1], text, slots, hints)
            verdicts[sentence] = verdict
            lead += (verdict == _CASELESS) - (verdict == _ORDINARY)
        for sentence in range(documents[document], documents[document + 1]):
            numbers[count] = sentence
            count += verdicts[sentence] >= (_DOUBTFUL if lead > 0 else _CASELESS)
    return numbers[:count]


@inline
def _verdict(first: int, last: int, text: _Text, slots: Array, hints: Array) -> int:
    """A title is told from a list of names by the common words that it raises to capitals."""
    ids, chars, offsets, kinds, lower_case = text
    seen = capitalised = small = longest = 0
    for token in range(first, last):
        initial, seen = _letters(chars, offsets[ids[token]], offsets[ids[token] + 1], kinds, seen)
        capitalised += initial == _CAPITAL
        small += initial == _SMALL
        longest = max(longest, (offsets[ids[token] + 1] - offsets[ids[token]]) * (initial != 0))
        if seen == _BOTH and small > capitalised + _LEAD:
            break
    if seen == _BOTH and small >= capitalised:
        return _ORDINARY
    if not seen & _SMALL:
        is_sure = capitalised > 1 or longest > _MINOR
        return (_CASELESS if is_sure else _DOUBTFUL) if seen else _NO_CASE
    words = names = unknown = raised = 0
    for token in range(first, last):
        start, end = offsets[ids[token]], offsets[ids[token] + 1]
        initial, _ = _letters(chars, start, end, kinds, seen)
        if initial:
            _, row = probe(slots, key_of(chars, start, end, lower_case))
            if row < 0:
                unknown += 1
            elif hints[row] == INITIAL:
                names += 1
            elif words and (initial == _CAPITAL or end - start > _MINOR):
                raised += 1 if initial == _CAPITAL else -1
            words += 1
    if seen == _BOTH:
        is_sure = raised >= _FEWEST_RAISED and raised * _WORDS_PER_RAISED >= words
    else:
        is_sure = words > _FRAGMENT or names > 0 or (unknown > 0 and words > 1)
    return _CASELESS if is_sure else _DOUBTFUL


@inline
def _letters(chars: Array, start: int, end: int, kinds: Array, seen: int) -> tuple[int, int]:
    """The kind of a word's first letter with case, or 0, and the kinds `seen` with its own."""
    initial = 0
    for i in range(start, end):
        letter = _CAPITAL * (kinds[chars[i]] == UPPER) + _SMALL * (kinds[chars[i]] == LOWER)
        initial, seen = initial if initial else letter, seen | letter
        if initial and seen == _BOTH:
            break
    return initial, seen
