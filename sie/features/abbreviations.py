"""Finds definitions such as "tumour necrosis factor (TNF)" by their letters.

The rule is that of Schwartz and Hearst (2003): the short form's letters occur in order in the
words before the bracket, the first of them at the start of a word.
"""

import numpy as np

from sie.kernels.characters import UNCASED, UPPER
from sie.kernels.codes import CLOSE_BRACKET, COMMA, OPEN_BRACKET, SEMICOLON
from sie.kernels.jit import Array, inline

LONG_START, BRACKET, SHORT_END = _COLUMNS = (0, 1, 2)
"""A definition's tokens: the long form's first, the bracket, and the one after the short form."""

_FEWEST_LETTERS, _MOST_LETTERS = 2, 10
_SHORT_TOKENS = 5
_SPARE_WORDS = 5
"""A long form has at most this many more tokens than its short form has letters."""
_FEWEST_TOKENS = 3
"""What each definition uses up: a bracket, a short form and a closing mark."""
_CLOSERS = (CLOSE_BRACKET, COMMA, SEMICOLON)


@inline
def sign(chars: Array, offsets: Array, word: int) -> np.int64:
    """The character that a word consists of, or 0 if it has several."""
    return np.int64(chars[offsets[word]] if offsets[word + 1] - offsets[word] == 1 else 0)


@inline
def definitions(
    ids: Array, sentences: Array, chars: Array, offsets: Array, kinds: Array, lower_case: Array
) -> Array:
    """int64 [definitions, 3]. `chars` and `offsets` are the vocabulary's, which `ids` index."""
    found, count = np.empty((len(ids) // _FEWEST_TOKENS + 1, len(_COLUMNS)), np.int64), 0
    letters = np.empty(_MOST_LETTERS + 1, np.uint32)
    opening = -1
    for word in range(len(offsets) - 1):
        if sign(chars, offsets, word) == OPEN_BRACKET:
            opening = word
    for sentence in range(len(sentences) - 1):
        first, last = sentences[sentence], sentences[sentence + 1]
        for bracket in range(first + 1, last - 2):
            if ids[bracket] != opening:
                continue
            # The short form's letters and digits, up to the mark that closes it.
            end, size, has_capital, closed = bracket + 1, 0, False, False
            while end < last:
                mark = sign(chars, offsets, ids[end])
                closed = mark in _CLOSERS
                if closed or mark == OPEN_BRACKET or end > bracket + _SHORT_TOKENS + 1:
                    break
                for i in range(offsets[ids[end]], offsets[ids[end] + 1]):
                    if kinds[chars[i]] <= UNCASED and size <= _MOST_LETTERS:
                        has_capital |= kinds[chars[i]] == UPPER
                        letters[size] = lower_case[chars[i]]
                        size += 1
                end += 1
            if not (closed and has_capital and _FEWEST_LETTERS <= size <= _MOST_LETTERS):
                continue
            # The same letters in the long form, from right to left.
            start, earliest, unmatched = bracket, max(first, bracket - size - _SPARE_WORDS), size
            while unmatched and start > earliest:
                start -= 1
                begin = offsets[ids[start]]
                for i in range(offsets[ids[start] + 1] - 1, begin - 1, -1):
                    is_initial = i == begin or kinds[chars[i - 1]] > UNCASED
                    if unmatched and lower_case[chars[i]] == letters[unmatched - 1]:
                        unmatched -= unmatched > 1 or is_initial
            if not unmatched:
                found[count, LONG_START], found[count, BRACKET] = start, bracket
                found[count, SHORT_END] = end
                count += 1
                first = end  # The next long form lies after this definition.
    return found[:count]
