"""Finds where sentences begin among tokens. No look-up leaves its document."""

import numpy as np

from sie.kernels.characters import DIGIT, LOWER, MARK, SPACE, UPPER
from sie.kernels.jit import Array, inline, kernel
from sie.text.tokeniser.lexicon import Lexicon, look_up
from sie.text.tokeniser.tables import ABBREVIATION, HEADING, OPENER, STARTER

_GOES_ON, _ABBREVIATES, _ENDS = range(3)
NARROWEST, WIDEST = 30, 132
"""The lengths of line that hard-wrapped text can have."""


@inline
def _is_wide_stop(c: int) -> bool:
    """Stops that need no space or capital after them: CJK, Indic, Urdu, Ethiopic, Khmer..."""
    return c in (0x3002, 0xFF01, 0xFF1F, 0xFF61, 0x964, 0x965, 0x6D4, 0x61F, 0x1362, 0x17D4, 0x104B)


@inline
def _is_closer(c: int) -> bool:
    return c in (34, 39, 41, 93, 0xBB, 0x2019, 0x201D, 0x300D, 0x300F, 0xFF09)


@inline
def _is_break(c: int) -> bool:
    return 10 <= c <= 13 or c in (0x85, 0x2028, 0x2029)


@kernel
def _line_length(chars: Array, at: int, step: int, first: int, last: int) -> int:
    """The characters from `at` to the line's edge, counted no further than is of use."""
    size = 0
    while size <= WIDEST and first <= at + size * step < last:
        if _is_break(chars[at + size * step]):
            break
        size += 1
    return size


@kernel
def _lines_part(
    chars: Array, kinds: Array, gap: int, at: int, first: int, last: int, lower_case: bool
) -> int:
    """For the space `chars[gap:at]`: 0 without a line break, 1 for a wrapped line, else 2."""
    breaks = 0
    for i in range(gap, at):
        if _is_break(chars[i]) and not (chars[i] == 13 and chars[i + 1] == 10):
            breaks += 1 + (chars[i] in (12, 0x2029))
    if breaks != 1:
        return min(breaks, 2)
    word = at
    while kinds[word] != SPACE:
        word += 1
    is_bullet = word == at + 1 and kinds[at] > SPACE and chars[at] not in (34, 38, 40)
    if is_bullet or (word - at <= 3 and kinds[at] <= DIGIT and chars[word - 1] == 41):
        return 2
    if word - at <= 3 and kinds[at] == DIGIT and chars[word - 1] == 46:
        return 2
    length = _line_length(chars, gap - 1, -1, first, last)
    if length > WIDEST:
        return 2
    if kinds[at] == LOWER and not lower_case:
        return 1
    # A wrapped line had no room for the next word, and the following line is no wider.
    following = _line_length(chars, at, 1, first, last)
    reach = length + 1 + word - at
    return 1 if reach >= NARROWEST and reach >= 0.9 * following else 2


@kernel
def _meaning_of_stop(
    chars: Array,
    kinds: Array,
    stop: int,
    at: int,
    opened: int,
    words: Lexicon,
    lower_case: bool,
) -> int:
    """What the mark at `stop` does in the sentence from `opened`, if the word at `at` follows."""
    after = at
    while kinds[after] <= MARK:
        after += 1
    word, digits = stop, 0
    while word > opened and kinds[word - 1] <= MARK:
        word -= 1
        digits += kinds[word] == DIGIT
    size, before = stop - word, chars[word - 1] if word > opened else 32
    if chars[stop] == 46 and size:
        if word == opened and size == digits <= 2:  # An item of a numbered list.
            return _GOES_ON
        is_dotted = size <= 2 and not digits and before == 46
        is_initial = size == 1 and kinds[word] == UPPER and chars[word] > 127
        listed = look_up(words, chars, word, stop) & ABBREVIATION
        if is_dotted or is_initial or (listed and (size > 1 or before != 45)):
            opens = look_up(words, chars, at, after) & OPENER
            return _ENDS if opens and chars[after] != 46 else _ABBREVIATES
    if chars[at] in (33, 41, 44, 46, 58, 59, 63, 93):
        return _GOES_ON
    plain = kinds[at] == LOWER and chars[after] != 45
    for i in range(at, after):
        plain = plain and kinds[i] in (LOWER, MARK)
    if lower_case or not plain or (chars[stop] == 46 and size > 6):
        return _ENDS
    return _ABBREVIATES if chars[stop] == 46 and size == 1 and not digits else _GOES_ON


@kernel
def find_sentences(
    chars: Array,
    kinds: Array,
    start: Array,
    end: Array,
    offsets: Array,
    words: Lexicon,
    stopless: bool,
    keep_dots: bool,
    lower_case: bool,
) -> tuple[Array, int]:
    """Each sentence's first token and then the number of tokens; and that number.

    `stopless` says that `words` has starters or headings.
    With `keep_dots`, an abbreviation's dot joins it, and `start` and `end` close up.
    """
    sentences = np.empty(len(start) + 1, np.int64)
    found = count = document = opened = gap = listed = 0
    stop = -1  # The last stop, while only closing quotes and brackets have followed it.
    for token in range(len(start)):
        at, to = start[token], end[token]
        c, begins = chars[at], token == 0
        while at >= offsets[document + 1]:
            document, begins = document + 1, True
        if not begins and (stop >= 0 or at > gap + 1 or (at > gap and chars[gap] != 32)):
            first, last = offsets[document], offsets[document + 1]
            lines = _lines_part(chars, kinds, gap, at, first, last, lower_case)
            # A straight quote after a space opens, unless another space follows it.
            closes = _is_closer(c) and not lines and (at == gap or kinds[to] == SPACE)
            if stop >= 0 and not closes:
                meaning = _GOES_ON
                if _is_wide_stop(chars[stop]) and not _is_wide_stop(c):
                    meaning = _ENDS
                elif at > gap or c in (41, 44, 58, 59, 93):
                    meaning = _meaning_of_stop(
                        chars, kinds, stop, at, opened, words, lower_case or lines > 0
                    )
                stays = keep_dots and meaning == _ABBREVIATES and lines < 2
                if stays and start[count - 1] == stop == gap - 1:
                    count -= 1
                    end[count - 1] = gap
                begins, stop = meaning == _ENDS, -1
            begins = begins or lines == 2
        if stopless:
            was_heading, listed = listed & HEADING, look_up(words, chars, at, to)
            if at > gap and kinds[at] < MARK:
                follows_word = kinds[gap - 1] <= MARK or chars[gap - 1] == 41
                begins |= bool(
                    was_heading or listed & HEADING or (listed & STARTER and follows_word)
                )
        if begins:
            sentences[found], opened, stop = count, at, -1
            found += 1
        if kinds[at] > SPACE and (c in (46, 33, 63, 0x2026) or _is_wide_stop(c)):
            stop = at
        start[count], end[count], gap = at, to, to
        count += 1
    sentences[found] = count
    return sentences[: found + 1], count
