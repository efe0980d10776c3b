"""Decides what a stop does, in ordinary text and in lines that are all in one letter case."""

from typing import NamedTuple

import numpy as np

from sie.kernels.characters import DIGIT, LOWER, MARK, SPACE, UPPER
from sie.kernels.codes import APOSTROPHE, BLANK, COMMA, DOT, HYPHEN, LAST_ASCII, SLASH, codes
from sie.kernels.jit import inline
from sie.text.tokeniser.lexicon import Lexicon, look_up
from sie.text.tokeniser.lines import LIST_NUMBER, Text, all_capitalised, lacks
from sie.text.tokeniser.tables import ABBREVIATION, DOMAIN, FOLLOWER, OPENER, RECASED, TRAILING

STOPS = codes(".!?…")
CONTINUERS = codes("),:;]")
"""Marks that carry a sentence on, even straight after a stop."""
_NEVER_FIRST = (*CONTINUERS, *codes(".!?"))
_OPENING_QUOTES = codes('"`')
_VOWELS = codes("aeiouyAEIOUY")
_AT_SIGN, _W, _CAPITAL_W = codes("@wW")

_DOTTED_PART = 2
"""The most letters between the dots of an abbreviation such as "Ph.D."."""
_LONGEST_ABBREVIATION = 6
_SHORT_WORD = 3
"""Up to this size, a word before a dot and a number is a reference, as in "Fig.2"."""
_LONGEST_SUFFIX = 4
"""Of a web address or a file's name, as in "Report.docx"."""
_ADDRESS_REACH = 80
"""How far from a dot the signs of a web address are looked for."""

GOES_ON, ABBREVIATES, ENDS = range(3)
"""What a stop does."""


class Stop(NamedTuple):
    """The mark `at`, in the sentence from `opened`. The next token begins at `following`.

    With `any_case`, a sentence may begin there in lower case. `literal` is as in `Rules`.
    """

    opened: np.int64
    at: np.int64
    following: np.int64
    any_case: bool
    literal: bool


@inline
def meaning_of(text: Text, words: Lexicon, stop: Stop) -> int:
    chars, kinds = text
    opened, at, following, any_case, literal = stop
    word, digits, next_end = at, 0, _run_end(text, following)
    while word > opened and kinds[word - 1] <= MARK:
        word -= 1
        digits += kinds[word] == DIGIT
    size, is_dot = at - word, chars[at] == DOT
    in_lower_case = not literal and lacks(text, UPPER, opened, at)
    if is_dot and size:
        if word == opened and size == digits <= LIST_NUMBER:
            return GOES_ON
        uncased = in_lower_case or (not literal and all_capitalised(text, at))
        own, other = look_up(words, chars, word, at), look_up(words, chars, following, next_end)
        if not digits and _is_abbreviation(text, stop, word, own, uncased):
            is_quoted = not literal and chars[following] in _OPENING_QUOTES
            opens = other & OPENER and chars[next_end] != DOT
            ends = (
                own & TRAILING and not other & FOLLOWER and (kinds[following] == UPPER or is_quoted)
            )
            return ENDS if (opens or ends) and not uncased else ABBREVIATES
        if other & FOLLOWER and kinds[word] == UPPER and not any_case:
            return ABBREVIATES
    if chars[following] in _NEVER_FIRST:
        is_shortened = is_dot and size > digits and chars[following] == COMMA and not literal
        return ABBREVIATES if is_shortened else GOES_ON
    is_plain = kinds[following] == LOWER and chars[next_end] != HYPHEN  # Unlike "p53" or "c-fos".
    for i in range(following, next_end):
        is_plain = is_plain and kinds[i] in (LOWER, MARK)
    if any_case or in_lower_case or not is_plain or (is_dot and size > _LONGEST_ABBREVIATION):
        return ENDS
    return ABBREVIATES if is_dot and size == 1 and not digits else GOES_ON


@inline
def _is_abbreviation(text: Text, stop: Stop, word: int, roles: int, uncased: bool) -> bool:
    """Whether the word from `word` to the stop is one. In an `uncased` line, case says nothing."""
    chars, kinds = text
    size, before = stop.at - word, chars[word - 1] if word > stop.opened else BLANK
    if size <= _DOTTED_PART and before == DOT:
        return True
    is_listed = roles & ABBREVIATION != 0 or (uncased and roles & RECASED != 0)
    if size == 1:
        # ASCII initials are in the list of abbreviations, from which training can strike them.
        if chars[word] > LAST_ASCII and (
            kinds[word] == UPPER or (uncased and kinds[word] == LOWER)
        ):
            return True
        return is_listed and before != HYPHEN and not (uncased and before == APOSTROPHE)
    lacks_vowels = not stop.literal and (kinds[word] == UPPER or uncased)  # As "Mfg." does.
    for i in range(word, stop.at):
        is_consonant = chars[i] <= LAST_ASCII and chars[i] not in _VOWELS
        lacks_vowels = lacks_vowels and is_consonant and (i == word or kinds[i] == LOWER)
    return is_listed or lacks_vowels


@inline
def lacks_a_space(text: Text, words: Lexicon, stop: int, following: int) -> bool:
    """Whether a space was left out before `following`, as in "Gent.Jan" but not "Amazon.Com"."""
    chars, kinds = text
    kind, word, end = kinds[following], stop, _run_end(text, following)
    if kind > DIGIT:
        return False
    while word > max(stop - _ADDRESS_REACH, 0) and kinds[word - 1] <= MARK:
        word -= 1
    size, last = stop - word, kinds[stop - 1]
    are_words = size > _SHORT_WORD and end - following > _LONGEST_SUFFIX
    if kind == DIGIT:
        opens = last == LOWER and size > _SHORT_WORD
    elif kind == LOWER:
        opens = are_words and kinds[word] == UPPER
    elif kinds[following + 1] == LOWER:
        opens = True
    else:  # Not "U.S.A", "ASP.NET" or "Ph.D".
        opens = are_words or (last != UPPER and (last != LOWER or size > _DOTTED_PART))
    if not opens:
        return False
    if look_up(words, chars, following, end) & DOMAIN or (
        chars[end] == DOT and kinds[end + 1] == LOWER
    ):
        return False
    is_path = (
        size > _DOTTED_PART and last == LOWER and kinds[word] == LOWER and chars[word - 1] == DOT
    )
    return not (is_path and kinds[word - 2] == LOWER) and not _in_address(text, stop)


@inline
def _in_address(text: Text, stop: int) -> bool:
    """Whether "@" follows the stop before any space, or "//" or "ww." comes before it."""
    chars, kinds = text
    for at in range(stop, stop + _ADDRESS_REACH):
        if kinds[at] == SPACE:
            break
        if chars[at] == _AT_SIGN:
            return True
    for at in range(stop, max(stop - _ADDRESS_REACH, 0), -1):
        c, before = chars[at], chars[at - 1]
        if kinds[at] == SPACE:
            break
        if c == before == SLASH or (
            c == DOT and before == chars[at - 2] and before in (_W, _CAPITAL_W)
        ):
            return True
    return False


@inline
def _run_end(text: Text, at: int) -> int:
    while text.kinds[at] <= MARK:
        at += 1
    return at
