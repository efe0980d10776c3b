"""Finds definitions such as "tumour necrosis factor (TNF)" by their letters.

The rule is that of Schwartz and Hearst (2003): the short form's letters occur in order in the
words before the bracket, the first of them at the start of a word.
"""

import numpy as np

from sie.data.tokens import Tokens
from sie.kernels.characters import KINDS, LOWER_CASE, UNCASED, UPPER
from sie.kernels.jit import Array, inline, kernel

_LETTERS = 10
_SHORT_TOKENS = 5


def definitions(tokens: Tokens) -> Array:
    """int64 [definitions, 3]: the long form's start, the bracket, and the short form's end."""
    words = tokens.words.vocabulary
    return _definitions(
        tokens.words.ids, tokens.sentences, words.chars, words.offsets, KINDS, LOWER_CASE
    )


@inline
def sign(chars: Array, offsets: Array, word: int) -> np.int64:
    """The character that a word consists of, or 0 if it has several."""
    return np.int64(chars[offsets[word]] if offsets[word + 1] - offsets[word] == 1 else 0)


@kernel
def _definitions(
    ids: Array, sentences: Array, chars: Array, offsets: Array, kinds: Array, lower_case: Array
) -> Array:
    found, count = np.empty((len(ids) // 3 + 1, 3), np.int64), 0
    letters = np.empty(_LETTERS + 1, np.uint32)
    for sentence in range(len(sentences) - 1):
        first, last = sentences[sentence], sentences[sentence + 1]
        for bracket in range(first + 1, last - 2):
            if sign(chars, offsets, ids[bracket]) != 40:  # (
                continue
            end, left, capital = bracket + 1, 0, False
            while end < min(last, bracket + _SHORT_TOKENS + 2):
                if sign(chars, offsets, ids[end]) in (40, 41, 44, 59):  # ( ) , ;
                    break
                for i in range(offsets[ids[end]], offsets[ids[end] + 1]):
                    if kinds[chars[i]] <= UNCASED and left <= _LETTERS:
                        capital |= kinds[chars[i]] == UPPER
                        letters[left] = lower_case[chars[i]]
                        left += 1
                end += 1
            closed = end < last and sign(chars, offsets, ids[end]) in (41, 44, 59)
            if not (closed and capital and 2 <= left <= _LETTERS):
                continue
            start, earliest = bracket, max(first, bracket - left - 5)
            while left and start > earliest:
                start -= 1
                begin = offsets[ids[start]]
                for i in range(offsets[ids[start] + 1] - 1, begin - 1, -1):
                    initial = i == begin or kinds[chars[i - 1]] > UNCASED
                    if left and lower_case[chars[i]] == letters[left - 1]:
                        left -= left > 1 or initial
            if not left:
                found[count, 0], found[count, 1], found[count, 2] = start, bracket, end
                count += 1
                first = end  # The next long form lies after this definition.
    return found[:count]
