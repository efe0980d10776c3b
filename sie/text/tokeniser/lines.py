"""Reads the layout of lines: which line breaks only wrap a sentence, and a line's letter case.

Each document ends in DOCUMENT_END, which no look-up passes.
"""

from typing import NamedTuple

from sie.kernels.characters import DIGIT, LOWER, SPACE, UPPER
from sie.kernels.codes import (
    CARRIAGE_RETURN,
    CLOSE_BRACKET,
    DOT,
    FORM_FEED,
    HYPHEN,
    NEWLINE,
    PARAGRAPH_SEPARATOR,
    codes,
)
from sie.kernels.jit import Array, inline
from sie.text.tokeniser.lexicon import BACKWARDS, FORWARDS

DOCUMENT_END = PARAGRAPH_SEPARATOR
NARROWEST, WIDEST = 30, 132
"""The lengths of line that hard-wrapped text can have."""
_FULL_LINE, _HALF_LINE = 0.9, 0.6
"""With the next word, a wrapped line would be at least this share of the following line."""
LIST_NUMBER = 2
"""The most characters in an item's number or letter, as in "12." or "b)"."""
_NEARBY_LINES, _RAGGED = 4, 0.15
"""How far ahead double spacing is looked for, and the share by which its lines' widths differ."""
_CASE_REACH = 60
"""The characters on each side of a place that tell whether every word is capitalised."""
_LONGEST_GAP = 200
PARAGRAPH = 3
"""This many line breaks part sentences, however the text is laid out."""

_NO_BULLETS = codes('"&(')
_WIDE_BREAKS = codes("\N{NEXT LINE}\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}")
_TAB, _BAR = codes("\t|")

SAME_LINE, WRAPPED, DOUBLE_SPACED, PARTED = range(4)
"""What the space between two tokens is."""


class Text(NamedTuple):
    """A row a character: its code point, and its kind from `kinds_of`."""

    chars: Array
    kinds: Array


@inline
def kind_of_space(
    text: Text, opened: int, gap: int, at: int, last: int, lower_case: bool, literal: bool
) -> int:
    """What the space `gap:at` is, in the sentence from `opened`.

    `last` is what the line break before it was. The rest is as in `Rules`.
    """
    chars, kinds = text
    breaks = count_breaks(text, gap, at)
    if not 0 < breaks < PARAGRAPH:
        return PARTED if breaks else SAME_LINE
    size = 0  # Of the next line's first word, up to a space.
    while kinds[at + size] != SPACE:
        size += 1
    kind, closer = kinds[at], chars[at + size - 1]
    is_bullet = size == 1 and kind > SPACE and chars[at] not in _NO_BULLETS
    is_item = (kind <= DIGIT and closer == CLOSE_BRACKET) or (kind == DIGIT and closer == DOT)
    if is_bullet or (is_item and size - 1 <= LIST_NUMBER):
        return PARTED
    length, in_table = _line(text, gap - 1, BACKWARDS)
    following, before_table = _line(text, at, FORWARDS)
    if length > WIDEST or in_table or before_table:
        return PARTED
    if breaks == 1 and chars[gap - 1] == HYPHEN and kinds[gap - 2] <= DIGIT and not literal:
        return WRAPPED  # As in "Noord-Holland", where hyphens are tokens.
    # A wrapped line had no room for the next word, and the following line is no wider.
    filled = length + 1 + size
    is_full = filled >= NARROWEST and filled >= _FULL_LINE * following
    if breaks > 1:
        is_spaced = last == DOUBLE_SPACED or (not literal and _is_double_spaced(text, length, at))
        return DOUBLE_SPACED if is_full and is_spaced else PARTED
    if kind == LOWER and not lower_case and not is_full:
        # A small letter says nothing after a line in one case, or where a line has no capitals.
        is_cased = not lacks(text, UPPER, opened, gap) and not lacks(text, LOWER, opened, gap)
        stands_out = filled < _HALF_LINE * following and lacks(text, UPPER, at, at + following)
        is_full = literal or (is_cased and not stands_out)
    return WRAPPED if is_full else PARTED


@inline
def count_breaks(text: Text, gap: int, at: int) -> int:
    chars, breaks = text.chars, 0
    for i in range(gap, at):
        if chars[i] in (FORM_FEED, PARAGRAPH_SEPARATOR):
            breaks += PARAGRAPH
        elif _is_break(chars[i]) and not (chars[i] == CARRIAGE_RETURN and chars[i + 1] == NEWLINE):
            breaks += 1
    return breaks


@inline
def space_end(text: Text, at: int) -> int:
    """Where the space from `at` ends, or its document does."""
    end = at
    while text.kinds[end] == SPACE and text.chars[end] != DOCUMENT_END and end < at + _LONGEST_GAP:
        end += 1
    return end


@inline
def _is_double_spaced(text: Text, width: int, at: int) -> bool:
    """Whether the lines from `at` go on after one of that `width`, with a blank line after each.

    One that begins with a small letter shows that, and so do several that are as wide.
    """
    as_wide = 0
    for _ in range(_NEARBY_LINES):
        length = _line(text, at, FORWARDS)[0]
        as_wide += abs(length - width) < _RAGGED * width
        if text.kinds[at] == LOWER or as_wide == _NEARBY_LINES - 1:
            return True
        following = space_end(text, at + length)
        if length > WIDEST or count_breaks(text, at + length, following) != PARAGRAPH - 1:
            break
        at = following
    return False


@inline
def _line(text: Text, at: int, step: int) -> tuple[int, bool]:
    """The length from `at` to the line's last word, as far as is of use, and if it has cells."""
    chars, kinds = text
    size, length, has_border, has_cells = 0, 0, False, False
    while size <= WIDEST and at + size * step >= 0:
        place = at + size * step
        size += 1
        if kinds[place] != SPACE:
            length, has_cells = size, has_border or chars[place] == _BAR or has_cells
        elif _is_break(chars[place]):
            return length, has_cells
        elif chars[place] == _TAB:  # Not after a list's number or a heading's.
            has_border = has_border or chars[place - 1] not in (DOT, CLOSE_BRACKET)
    return size, has_cells


@inline
def lacks(text: Text, kind: int, first: int, last: int) -> bool:
    """Whether no character in `first:last` is of that kind, as far as a line's length."""
    for at in range(first, min(last, first + WIDEST)):  # noqa: SIM110 (no generators in kernels)
        if text.kinds[at] == kind:
            return False
    return True


@inline
def all_capitalised(text: Text, at: int) -> bool:
    """Whether no word near `at`, in its line, begins with a small letter."""
    chars, kinds = text
    for step in (FORWARDS, BACKWARDS):
        for place in range(at, max(at + step * _CASE_REACH, -1), step):
            if _is_break(chars[place]):
                break
            if kinds[place] == LOWER and kinds[place - 1] == SPACE:
                return False
    return True


@inline
def _is_break(c: int) -> bool:
    return NEWLINE <= c <= CARRIAGE_RETURN or c in _WIDE_BREAKS
