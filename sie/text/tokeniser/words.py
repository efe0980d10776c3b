"""Finds tokens. The text ends in a line break, which stops every scan to the right.

Kinds of character are ordered: letters and digits, MARK (an accent), SPACE, punctuation, ALONE.
So a kind up to MARK is part of a word.
"""

from typing import NamedTuple

import numpy as np

from sie.kernels.characters import DIGIT, MARK, SPACE, SYMBOL, UNCASED
from sie.kernels.codes import (
    APOSTROPHE,
    BLANK,
    DOT,
    HYPHEN,
    RIGHT_SINGLE_QUOTE,
    ZERO_WIDTH_JOINER,
    codes,
)
from sie.kernels.jit import Array, inline, kernel
from sie.text.tokeniser.lexicon import BACKWARDS, FORWARDS, Lexicon, affix_cut
from sie.text.tokeniser.rules import BLOCK_BITS, EDGE, LETTER, NUMBER, ROWS

ALONE = SYMBOL + 1
"""The kind of a character that is a token by itself."""

_DELETE, _LAST_CONTROL = 0x7F, 0x9F
_INVISIBLE_SPACES = codes(
    "\N{ZERO WIDTH SPACE}\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}\N{BYTE ORDER MARK}"
)
_JOINERS = codes("\N{SOFT HYPHEN}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}\N{WORD JOINER}")
_HYPHENS = codes("\N{HYPHEN}\N{NON-BREAKING HYPHEN}")
_FIRST_PICTOGRAPH = 0x2600
_FIRST_FLAG_LETTER, _LAST_FLAG_LETTER = 0x1F1E6, 0x1F1FF
_FIRST_SKIN_TONE, _LAST_SKIN_TONE = 0x1F3FB, 0x1F3FF
_FIRST_TAG, _LAST_TAG = 0xE0000, 0xE007F  # These spell the region in a flag such as Scotland's.
OTHER_MARKS = 0
"""The row of `Rules.inside` for marks without their own."""
_MOST_OPENING_MARKS = 4
_LONGEST_UNSPACED_WORD = 16
MOST_PARTS = 3
"""A beginning, a stem and an ending."""
_NO_WORD = -1


class Text(NamedTuple):
    """A row a character: its code point, and its kind from `kinds_of`."""

    chars: Array
    kinds: Array


class Edges(NamedTuple):
    """A row a token: its characters are `start:end`."""

    start: Array
    end: Array

    @classmethod
    def room(cls, size: int) -> "Edges":
        return cls(np.empty(size, np.int64), np.empty(size, np.int64))

    def first(self, count: int) -> "Edges":
        return Edges(self.start[:count], self.end[:count])


@kernel
def kinds_of(chars: Array, kinds: Array, alone: Array) -> Array:
    """Each character's kind, with what is invisible counted as a space or as a mark.

    `kinds` is `characters.KINDS`, and `alone` is as in `Rules`.
    """
    found = np.empty(len(chars), np.uint8)
    for i in range(len(chars)):
        c = chars[i]
        kind = kinds[c]
        if kind == SYMBOL:
            if c < BLANK or _DELETE <= c <= _LAST_CONTROL or c in _INVISIBLE_SPACES:
                kind = SPACE
            elif (
                c in _JOINERS
                or _FIRST_SKIN_TONE <= c <= _LAST_SKIN_TONE
                or _FIRST_TAG <= c <= _LAST_TAG
            ):
                kind = MARK
            elif c >= _FIRST_PICTOGRAPH:
                kind = ALONE
        elif kind == UNCASED and alone[c >> BLOCK_BITS]:
            kind = ALONE
        found[i] = kind
    return found


def row_of_mark(c: int) -> int:
    """A mark's row in `Rules.inside`. Typographic apostrophes and hyphens share the plain ones'."""
    if c < ROWS:
        return int(c)
    return APOSTROPHE if c == RIGHT_SINGLE_QUOTE else HYPHEN if c in _HYPHENS else OTHER_MARKS


def side_of_kind(kind: int) -> int:
    return NUMBER if kind == DIGIT else LETTER if kind <= MARK else EDGE


_row, _side = inline(row_of_mark), inline(side_of_kind)


@kernel
def scan(text: Text, inside: Array, parted: Array, beginnings: Lexicon, room: Edges) -> int:
    """Puts the tokens in `room`, which has a row a character, and returns how many there are.

    The other arguments are as in `Rules`.
    """
    (chars, kinds), (start, end) = text, room
    count = at = 0
    while at < len(chars):
        kind = kinds[np.uint64(at)]
        if kind == SPACE:
            at += 1
            continue
        start[np.uint64(count)] = at
        word = at if kind <= MARK else _word_after_marks(text, inside, at)
        if word != _NO_WORD:
            at = _word_end(text, inside, parted, word)
        else:
            if kind == ALONE:  # In a script without spaces, the longest known word is taken.
                size = 1
                while size < _LONGEST_UNSPACED_WORD and kinds[at + size] in (ALONE, MARK):
                    size += 1
                at += max(affix_cut(beginnings, chars, at, size, FORWARDS) - 1, 0)
            else:  # Repeats of a mark may be one token, as in "...".
                while inside[_row(chars[at]), EDGE, EDGE] and chars[at + 1] == chars[at]:
                    at += 1
            at = _cluster_end(text, at)
        end[np.uint64(count)] = at
        count += 1
    return count


@inline
def _word_after_marks(text: Text, inside: Array, at: int) -> int:
    """The first letter or digit of a word that the marks at `at` open, as in -120; or _NO_WORD."""
    chars, kinds = text
    word = at
    while word - at < _MOST_OPENING_MARKS and SPACE < kinds[word] < ALONE:
        word += 1
    opens = kinds[word] < MARK and not (at and kinds[at - 1] <= MARK)
    for mark in range(at, word):
        opens = opens and inside[_row(chars[mark]), EDGE, _side(kinds[word])]
    return word if opens else _NO_WORD


@inline
def _word_end(text: Text, inside: Array, parted: Array, first: int) -> int:
    """The end of the word from `first`: runs of letters and digits, and the marks that it keeps."""
    chars, kinds = text
    at, kind = first, kinds[np.uint64(first)]
    while kind <= MARK:
        letter = kind if kind < MARK else UNCASED  # The last kind that was no accent.
        at += 1
        kind = kinds[np.uint64(at)]
        while kind == MARK or (kind < MARK and not parted[np.uint64(letter), kind]):
            letter = kind if kind < MARK else letter
            at += 1
            kind = kinds[np.uint64(at)]
        if not SPACE < kind < ALONE:
            break
        after_marks = at
        while SPACE < kinds[after_marks] < ALONE:
            after_marks += 1
        left, right = _side(letter), _side(kinds[after_marks])
        joins = right != EDGE and not (chars[at] == DOT and chars[at + 1] == DOT)
        for mark in range(at, after_marks):
            joins = joins and inside[_row(chars[mark]), left, right]
        if joins:
            at, kind = after_marks, kinds[after_marks]
        else:  # Punctuation may close a word, as in CD4+.
            while at < after_marks and inside[_row(chars[at]), left, EDGE] and kinds[at + 1] > MARK:
                at += 1
    return at


@inline
def _cluster_end(text: Text, first: int) -> int:
    """The end of what a reader sees as one character: with its accents, or an emoji sequence."""
    chars, kinds = text
    at = first + 1
    if _FIRST_FLAG_LETTER <= chars[first] <= _LAST_FLAG_LETTER:
        at += _FIRST_FLAG_LETTER <= chars[at] <= _LAST_FLAG_LETTER
    while kinds[at] == MARK or (chars[at - 1] == ZERO_WIDTH_JOINER and kinds[at] > SPACE):
        at += 1
    return at


@kernel
def cut_affixes(
    text: Text, tokens: Edges, beginnings: Lexicon, endings: Lexicon, room: Edges
) -> int:
    """Cuts listed beginnings and endings from words, and mends an ending such as 's.

    Puts the new tokens in `room`, which has MOST_PARTS rows a token, and returns how many.
    """
    (chars, kinds), (start, end), (new_start, new_end) = text, tokens, room
    count = 0
    for token in range(len(start)):
        first, last = start[token], end[token]
        size = last - first
        follows_apostrophe = (
            token > 0
            and end[token - 1] == first == new_start[count - 1] + 1
            and _row(chars[first - 1]) == APOSTROPHE
        )
        if follows_apostrophe and affix_cut(endings, chars, last - 1, size + 1, BACKWARDS) > size:
            new_end[count - 1] = last
            continue
        head = tail = 0
        if kinds[first] < MARK:
            if len(beginnings.keys):
                head = affix_cut(beginnings, chars, first, size, FORWARDS)
            tail = affix_cut(endings, chars, last - 1, size, BACKWARDS)
        if head or tail:
            for cut in (min(first + head, last - tail), max(first + head, last - tail)):
                if first < cut < last and kinds[cut] != MARK:
                    new_start[count], new_end[count] = first, cut
                    count, first = count + 1, cut
        new_start[count], new_end[count] = first, last
        count += 1
    return count
