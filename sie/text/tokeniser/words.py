"""Finds tokens. The text ends in a line break, which stops every scan to the right."""

from typing import NamedTuple

import numpy as np

from sie.kernels.characters import DIGIT, LOWER, MARK, SPACE, UNCASED, UPPER
from sie.kernels.codes import APOSTROPHE, DOT, HYPHEN, ZERO_WIDTH_JOINER
from sie.kernels.jit import Array, inline, kernel
from sie.text.tokeniser.kinds import ALONE
from sie.text.tokeniser.lexicon import BACKWARDS, FORWARDS, Lexicon, affix_cut, look_up
from sie.text.tokeniser.lines import DOCUMENT_END, PARAGRAPH, Text, count_breaks, space_end
from sie.text.tokeniser.respelling import SOFT_HYPHEN
from sie.text.tokeniser.rules import EDGE, LETTER, NUMBER, ROWS
from sie.text.tokeniser.stops import STOPS, lacks_a_space
from sie.text.tokeniser.tables import FIRST_PART, LAST_PART

_FIRST_FLAG_LETTER, _LAST_FLAG_LETTER = 0x1F1E6, 0x1F1FF
OTHER_MARKS = 0
"""The row of `Rules.inside` for marks without their own."""
_MOST_OPENING_MARKS = 4
_LONGEST_UNSPACED_WORD = 16
_NO_WORD = -1


class _Cuts(NamedTuple):
    """The parts of `Tables` that say where a word ends."""

    inside: Array
    parted: Array
    words: Lexicon
    literal: bool


def row_of_mark(c: int) -> int:
    """A mark's row in `Rules.inside`."""
    return int(c) if c < ROWS else OTHER_MARKS


def side_of_kind(kind: int) -> int:
    return NUMBER if kind == DIGIT else LETTER if kind <= MARK else EDGE


_row, _side = inline(row_of_mark), inline(side_of_kind)


@kernel
def scan(chars: Array, kinds: Array, documents: Array, tables: tuple, edges: Array) -> int:
    """Puts the tokens' starts and ends in the first two rows of `edges`, and returns how many.

    `edges` has a column a character, and `tables` is `Tables.for_words`. Each of the `documents`,
    which are offsets, gets DOCUMENT_END as its last character.
    """
    inside, parted, first_parts, last_parts, roles, bare_affixes, literal = tables
    text, cuts = Text(chars, kinds), _Cuts(inside, parted, Lexicon(*roles), literal)
    beginnings, endings = Lexicon(*first_parts), Lexicon(*last_parts)
    start, end = edges[0], edges[1]
    for document in range(1, len(documents)):
        chars[documents[document] - 1] = DOCUMENT_END
    has_affixes = len(beginnings.keys) + len(endings.keys) > 0
    keeps_letters = not (bare_affixes or parted[LOWER, LOWER] or parted[UPPER, LOWER])
    count = at = 0
    while at < len(chars):
        first, kind = at, kinds[np.uint64(at)]
        if kind == SPACE:
            at += 1
            continue
        if kind <= LOWER and keeps_letters and chars[at - 1] != APOSTROPHE:
            at += 1  # Most tokens are plain words before a space, and need nothing of what follows.
            while kinds[np.uint64(at)] == LOWER:
                at += 1
            if kinds[np.uint64(at)] == SPACE and chars[np.uint64(at)] != SOFT_HYPHEN:
                start[np.uint64(count)], end[np.uint64(count)] = first, at
                count, at = count + 1, at + 1
                continue
        word = first if kind <= MARK else _word_after_marks(text, inside, first)
        if word == _NO_WORD:
            at, has_marks = _symbol_end(text, inside, beginnings, first), False
        else:
            at, has_marks = _word_end(text, cuts, word)
        size = at - first
        is_ending = count and chars[first - 1] == APOSTROPHE and start[count - 1] == first - 1
        if is_ending and affix_cut(endings, chars, at - 1, size + 1, BACKWARDS) > size:
            end[count - 1] = at  # Mends 's.
            continue
        if has_affixes and (has_marks or bare_affixes) and kind < MARK:
            head = affix_cut(beginnings, chars, first, size, FORWARDS)
            tail = affix_cut(endings, chars, at - 1, size, BACKWARDS)
            for cut in (min(first + head, at - tail), max(first + head, at - tail)):
                if first < cut < at and kinds[cut] != MARK and kinds[cut] != SPACE:
                    start[count], end[count] = first, cut
                    count, first = count + 1, cut
        start[np.uint64(count)], end[np.uint64(count)] = first, at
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
def _word_end(text: Text, cuts: _Cuts, first: int) -> tuple[int, bool]:
    """The end of the word from `first`, and whether marks stay among its letters and digits."""
    (chars, kinds), (inside, parted, words, literal) = text, cuts
    at, kind, has_marks = first, kinds[np.uint64(first)], False
    while kind <= MARK:
        run, letter = at, kind if kind < MARK else UNCASED  # The last kind that was no accent.
        at += 1
        kind = kinds[np.uint64(at)]
        while kind == MARK or (kind < MARK and not parted[np.uint64(letter), kind]):
            letter = kind if kind < MARK else letter
            at += 1
            kind = kinds[np.uint64(at)]
        if chars[at] in (HYPHEN, SOFT_HYPHEN) and kinds[at + 1] == SPACE:
            rest = _rest_on_next_line(text, cuts, run, at)
            if rest != _NO_WORD:
                at, kind = rest, kinds[rest]
                continue
        if not SPACE < kind < ALONE:
            break
        after_marks, stop = at, _NO_WORD
        while SPACE < kinds[after_marks] < ALONE:
            stop = after_marks if chars[after_marks] in STOPS else stop
            after_marks += 1
        left, right = _side(letter), _side(kinds[after_marks])
        joins = right != EDGE and not (chars[at] == DOT and chars[at + 1] == DOT)
        for mark in range(at, after_marks):
            joins = joins and inside[_row(chars[mark]), left, right]
        if joins and (
            literal or stop == _NO_WORD or not lacks_a_space(text, words, stop, after_marks)
        ):
            at, kind, has_marks = after_marks, kinds[after_marks], True
        else:  # Punctuation may close a word, as in CD4+.
            while at < after_marks and inside[_row(chars[at]), left, EDGE] and kinds[at + 1] > MARK:
                at, has_marks = at + 1, True
    return at, has_marks


@inline
def _rest_on_next_line(text: Text, cuts: _Cuts, first: int, hyphen: int) -> int:
    """Where the word from `first` goes on, if its `hyphen` ends a line; or _NO_WORD.

    The two halves must be what `normalising.normal` closes up, unless hyphens stay in words.
    """
    chars, kinds = text
    rest = end = space_end(text, hyphen + 1)
    if kinds[rest] >= MARK or not 0 < count_breaks(text, hyphen + 1, rest) < PARAGRAPH:
        return _NO_WORD
    while kinds[end] <= MARK:
        end += 1
    left, right = kinds[hyphen - 1], kinds[rest]
    if chars[hyphen] == SOFT_HYPHEN or cuts.inside[HYPHEN, _side(left), _side(right)]:
        return rest
    is_split = hyphen - first > 1 and left == right <= LOWER and kinds[hyphen - 2] <= LOWER
    is_compound = look_up(cuts.words, chars, first, hyphen) & FIRST_PART
    is_compound = is_compound and look_up(cuts.words, chars, rest, end) & LAST_PART
    return rest if is_split and not is_compound else _NO_WORD


@inline
def _symbol_end(text: Text, inside: Array, beginnings: Lexicon, at: int) -> int:
    """The end of a token that begins with neither a letter nor a digit."""
    chars, kinds = text
    if kinds[at] == ALONE:  # In a script without spaces, the longest known word is taken.
        size = 1
        while size < _LONGEST_UNSPACED_WORD and kinds[at + size] in (ALONE, MARK):
            size += 1
        at += max(affix_cut(beginnings, chars, at, size, FORWARDS) - 1, 0)
    else:  # Repeats of a mark may be one token, as in "...".
        while inside[_row(chars[at]), EDGE, EDGE] and chars[at + 1] == chars[at]:
            at += 1
    return _cluster_end(text, at)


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
