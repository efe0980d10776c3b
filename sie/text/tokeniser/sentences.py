"""Finds where sentences begin among tokens. No look-up leaves its document."""

from typing import NamedTuple

import numpy as np

from sie.kernels.characters import DIGIT, LOWER, MARK, SPACE, UPPER
from sie.kernels.codes import (
    BLANK,
    CARRIAGE_RETURN,
    CLOSE_BRACKET,
    DOT,
    FORM_FEED,
    HYPHEN,
    LAST_ASCII,
    NEWLINE,
    PARAGRAPH_SEPARATOR,
    codes,
)
from sie.kernels.jit import Array, inline, kernel
from sie.text.tokeniser.lexicon import BACKWARDS, FORWARDS, Lexicon, look_up
from sie.text.tokeniser.tables import ABBREVIATION, HEADING, OPENER, STARTER
from sie.text.tokeniser.words import Edges, Text

NARROWEST, WIDEST = 30, 132
"""The lengths of line that hard-wrapped text can have."""
_FULL_LINE = 0.9
"""With the next word, a wrapped line would be at least this share of the following line."""
_LIST_NUMBER = 2
"""The most characters in an item's number or letter, as in "12." or "b)"."""
_DOTTED_PART = 2
"""The most letters between the dots of an abbreviation such as "Ph.D."."""
_LONGEST_ABBREVIATION = 6

_STOPS = codes(".!?…")
_WIDE_STOPS = codes("。！？｡।॥۔؟።។။")
"""Stops that need no space or capital after them: CJK, Indic, Urdu, Ethiopic, Khmer, Myanmar."""
_CLOSERS = codes("\"')]»’”」』）")
_CONTINUERS = codes("),:;]")
"""Marks that carry a sentence on, even straight after a stop."""
_NEVER_FIRST = (*_CONTINUERS, *codes(".!?"))
_NO_BULLETS = codes('"&(')
_WIDE_BREAKS = codes("\N{NEXT LINE}\N{LINE SEPARATOR}\N{PARAGRAPH SEPARATOR}")

_GOES_ON, _ABBREVIATES, _ENDS = range(3)
"""What a stop does."""
_SAME_LINE, _WRAPPED, _PARTED = range(3)
"""What the space between two tokens is."""
_NO_STOP = np.int64(-1)


class Habits(NamedTuple):
    """`stopless` says that there are starters or headings. The others are as in `Rules`."""

    stopless: bool
    keep_dots: bool
    lower_case: bool


@kernel
def find_sentences(
    text: Text, tokens: Edges, documents: Array, words: Lexicon, habits: Habits, sentences: Array
) -> int:
    """Fills `sentences`, which has a row a token and one more, with offsets. Returns how many.

    The offsets of `documents` count characters, and `words` has the words' roles. With `keep_dots`,
    an abbreviation's dot joins it and `tokens` close up: the last offset says how many are left.
    """
    (chars, kinds), (start, end) = text, tokens
    found = count = document = roles = 0
    opened = gap = np.int64(0)  # Where the sentence began, and where the token before ended.
    stop = _NO_STOP  # The last stop, while only closing quotes and brackets have followed it.
    for token in range(len(start)):
        at, to = start[token], end[token]
        c, begins = chars[at], token == 0
        while at >= documents[document + 1]:
            document, begins = document + 1, True
        may_break = at > gap + 1 or (at > gap and chars[gap] != BLANK)
        if not begins and (stop != _NO_STOP or may_break):
            first, last = documents[document], documents[document + 1]
            space = _kind_of_space(text, gap, at, first, last, habits.lower_case)
            # A straight quote after a space opens, unless another space follows it.
            closes = c in _CLOSERS and space == _SAME_LINE and (at == gap or kinds[to] == SPACE)
            if stop != _NO_STOP and not closes:
                meaning = _GOES_ON
                if chars[stop] in _WIDE_STOPS and c not in _WIDE_STOPS:
                    meaning = _ENDS
                elif at > gap or c in _CONTINUERS:
                    any_case = habits.lower_case or space != _SAME_LINE
                    meaning = _meaning_of_stop(text, words, opened, stop, at, any_case)
                stays = habits.keep_dots and meaning == _ABBREVIATES and space != _PARTED
                if stays and start[count - 1] == stop == gap - 1:
                    count -= 1
                    end[count - 1] = gap
                begins, stop = meaning == _ENDS, _NO_STOP
            begins = begins or space == _PARTED
        if habits.stopless:
            follows_heading, roles = roles & HEADING, look_up(words, chars, at, to)
            if at > gap and kinds[at] < MARK:
                follows_word = kinds[gap - 1] <= MARK or chars[gap - 1] == CLOSE_BRACKET
                if follows_heading or roles & HEADING or (roles & STARTER and follows_word):
                    begins = True
        if begins:
            sentences[found], opened, stop = count, at, _NO_STOP
            found += 1
        if kinds[at] > SPACE and (c in _STOPS or c in _WIDE_STOPS):
            stop = at
        start[count], end[count], gap = at, to, to
        count += 1
    sentences[found] = count
    return found + 1


@inline
def _meaning_of_stop(
    text: Text, words: Lexicon, opened: int, stop: int, at: int, any_case: bool
) -> int:
    """What the mark at `stop` does in the sentence from `opened`, if the token at `at` follows.

    With `any_case`, a sentence may begin there in lower case.
    """
    chars, kinds = text
    next_end = at
    while kinds[next_end] <= MARK:
        next_end += 1
    word, digits = stop, 0  # The word before the stop.
    while word > opened and kinds[word - 1] <= MARK:
        word -= 1
        digits += kinds[word] == DIGIT
    size, before = stop - word, chars[word - 1] if word > opened else BLANK
    is_dot = chars[stop] == DOT
    if is_dot and size:
        if word == opened and size == digits <= _LIST_NUMBER:
            return _GOES_ON
        is_dotted = size <= _DOTTED_PART and not digits and before == DOT
        # ASCII initials are in the list of abbreviations, from which training can strike them.
        is_initial = size == 1 and kinds[word] == UPPER and chars[word] > LAST_ASCII
        is_listed = look_up(words, chars, word, stop) & ABBREVIATION
        if is_dotted or is_initial or (is_listed and (size > 1 or before != HYPHEN)):
            opens = look_up(words, chars, at, next_end) & OPENER
            return _ENDS if opens and chars[next_end] != DOT else _ABBREVIATES
    if chars[at] in _NEVER_FIRST:
        return _GOES_ON
    is_plain = kinds[at] == LOWER and chars[next_end] != HYPHEN  # Unlike "p53" or "c-fos".
    for i in range(at, next_end):
        is_plain = is_plain and kinds[i] in (LOWER, MARK)
    if any_case or not is_plain or (is_dot and size > _LONGEST_ABBREVIATION):
        return _ENDS
    return _ABBREVIATES if is_dot and size == 1 and not digits else _GOES_ON


@inline
def _kind_of_space(text: Text, gap: int, at: int, first: int, last: int, lower_case: bool) -> int:
    """What the space `gap:at` is, in the document `first:last`."""
    chars, kinds = text
    breaks = 0
    for i in range(gap, at):
        if _is_break(chars[i]) and not (chars[i] == CARRIAGE_RETURN and chars[i + 1] == NEWLINE):
            breaks += 1 + (chars[i] in (FORM_FEED, PARAGRAPH_SEPARATOR))
    if breaks != 1:
        return _PARTED if breaks else _SAME_LINE
    size = 0  # Of the next line's first word, up to a space.
    while kinds[at + size] != SPACE:
        size += 1
    kind, closer = kinds[at], chars[at + size - 1]
    is_bullet = size == 1 and kind > SPACE and chars[at] not in _NO_BULLETS
    is_item = (kind <= DIGIT and closer == CLOSE_BRACKET) or (kind == DIGIT and closer == DOT)
    if is_bullet or (is_item and size - 1 <= _LIST_NUMBER):
        return _PARTED
    length = _line_length(chars, gap - 1, BACKWARDS, first, last)
    if length > WIDEST:
        return _PARTED
    if kind == LOWER and not lower_case:
        return _WRAPPED
    # A wrapped line had no room for the next word, and the following line is no wider.
    following, filled = _line_length(chars, at, FORWARDS, first, last), length + 1 + size
    return _WRAPPED if filled >= NARROWEST and filled >= _FULL_LINE * following else _PARTED


@inline
def _line_length(chars: Array, at: int, step: int, first: int, last: int) -> int:
    """The characters from `at` to the line's edge, counted no further than is of use."""
    size = 0
    while size <= WIDEST and first <= at + size * step < last:
        if _is_break(chars[at + size * step]):
            break
        size += 1
    return size


@inline
def _is_break(c: int) -> bool:
    return NEWLINE <= c <= CARRIAGE_RETURN or c in _WIDE_BREAKS
