"""Finds where sentences begin among tokens."""

import numpy as np

from sie.kernels.characters import MARK, SPACE, UPPER
from sie.kernels.codes import BLANK, CLOSE_BRACKET, DOT, DOUBLE_QUOTE, codes
from sie.kernels.jit import Array, inline, kernel
from sie.text.tokeniser.lexicon import Lexicon, look_up
from sie.text.tokeniser.lines import (
    PARTED,
    SAME_LINE,
    Text,
    all_capitalised,
    kind_of_space,
)
from sie.text.tokeniser.stops import (
    ABBREVIATES,
    CONTINUERS,
    ENDS,
    GOES_ON,
    STOPS,
    Stop,
    lacks_a_space,
    meaning_of,
)
from sie.text.tokeniser.tables import HEADING, STARTER, sieve_slot

WIDE_STOPS = codes("。！？｡।॥۔؟።។။")
"""Stops that need no space or capital after them: CJK, Indic, Urdu, Ethiopic, Khmer, Myanmar."""
_CLOSERS = codes("\"')]»」』）")
_OPENERS = codes("([«¿¡")
_NO_STOP = np.int64(-1)
_slot = inline(sieve_slot)


@kernel
def find_sentences(
    chars: Array, kinds: Array, edges: Array, count: int, tables: tuple
) -> tuple[int, int]:
    """Fills the last row of `edges` with the offsets of the sentences among `count` tokens.

    Returns the numbers of tokens and of sentences. `edges` is as for `scan`, and `tables` is
    `Tables.for_sentences`. With `keep_dots`, an abbreviation's dot joins it and tokens close up.
    """
    lexicon, sieve, keep_dots, lower_case, literal = tables
    text, words = Text(chars, kinds), Lexicon(*lexicon)
    start, end, sentences = edges[0], edges[1], edges[2]
    found = kept = roles = quotes = 0
    opened = gap = np.int64(0)  # Where the sentence began, and where the token before ended.
    stop = _NO_STOP  # The last stop, while only closing quotes and brackets have followed it.
    last_break = np.int64(PARTED)
    for token in range(np.uint64(count)):
        at, to = start[token], end[token]
        c, kind, begins = chars[np.uint64(at)], kinds[np.uint64(at)], token == 0
        may_break = (at > gap + 1) | ((at > gap) & (chars[np.uint64(gap)] != BLANK))
        if not begins and (stop != _NO_STOP or may_break):
            space = kind_of_space(text, opened, gap, at, last_break, lower_case, literal)
            last_break = last_break if space == SAME_LINE else space
            # A quote after a space opens, unless another space follows it.
            closes = c in _CLOSERS and space == SAME_LINE and (at == gap or kinds[to] == SPACE)
            if c == DOUBLE_QUOTE and kinds[to] < MARK and not literal:
                closes = closes and quotes % 2 == 1
            if stop != _NO_STOP and not closes:
                meaning = GOES_ON
                if chars[stop] in WIDE_STOPS and c not in WIDE_STOPS:
                    meaning = ENDS
                elif (
                    at > gap
                    or c in CONTINUERS
                    or not literal
                    and lacks_a_space(text, words, stop, at + (c in _OPENERS or c == DOUBLE_QUOTE))
                ):
                    any_case = lower_case or space != SAME_LINE
                    meaning = meaning_of(text, words, Stop(opened, stop, at, any_case, literal))
                stays = keep_dots and meaning == ABBREVIATES and space != PARTED
                if stays and start[kept - 1] == stop == gap - 1:
                    kept -= 1
                    end[kept - 1] = gap
                begins, stop = meaning == ENDS, _NO_STOP
            begins = begins or space == PARTED
        if roles or sieve[np.uint64(_slot(c, to - at))]:
            follows_heading, roles = roles & HEADING, look_up(words, chars, at, to)
            if at > gap and kind < MARK and not begins:
                follows_word = kinds[gap - 1] <= MARK or chars[gap - 1] == CLOSE_BRACKET
                if follows_heading or roles & HEADING or (roles & STARTER and follows_word):
                    begins = literal or not all_capitalised(text, at)
        if begins:
            sentences[found], opened, stop, quotes = kept, at, _NO_STOP, 0
            found += 1
        if kind > SPACE:
            quotes += c == DOUBLE_QUOTE
            stop = at if c in STOPS or c in WIDE_STOPS else stop
            if keep_dots and not literal and at == gap and _closes_initials(text, at, to):
                end[kept - 1] = gap = at = at + 1
                if at == to:
                    continue
                stop = at
        start[np.uint64(kept)], end[np.uint64(kept)], gap = at, to, to
        kept += 1
    sentences[found] = kept
    return kept, found


@inline
def _closes_initials(text: Text, at: int, to: int) -> bool:
    """Whether `at:to` begins with the last dot of "U.S.", which stays even at a sentence's end."""
    chars, kinds = text
    is_stop = chars[at] == DOT and (to == at + 1 or (to == at + 2 and chars[at + 1] == DOT))
    return is_stop and at > 2 and kinds[at - 1] == kinds[at - 3] == UPPER and chars[at - 2] == DOT
