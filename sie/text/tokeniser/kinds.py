"""Sorts characters into the kinds that the tokeniser tells apart.

Kinds are ordered: letters and digits, MARK (an accent), SPACE, punctuation, ALONE. So a kind up to
MARK is part of a word.
"""

import sys
import unicodedata

import numpy as np

from sie.kernels.characters import KINDS, MARK, SPACE, SYMBOL, UNCASED, describe
from sie.kernels.jit import Array, kernel
from sie.text.normalising import INVISIBLE, JOINERS, PLAIN_MARKS, plain
from sie.text.tokeniser.rules import BLOCK_BITS

ALONE = SYMBOL + 1
"""The kind of a character that is a token by itself."""
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

TYPOGRAPHIC, RESPELT, COMBINING, RAISED = 16, 32, 64, 128
"""Traits that call for more work: one of PLAIN_MARKS, any other character that `plain` may change,
one that may merge with the one before it, and one of SUPERSCRIPTS."""
_KIND = TYPOGRAPHIC - 1
_UNKNOWN = 256

TRAITS = np.zeros(sys.maxunicode + 1, np.uint8)
"""Each character's kind and traits, filled as characters are met."""

_CONTROLS = {*range(0x20), *range(0x7F, 0xA0)}
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_TAGS = range(0xE0000, 0xE0080)  # These spell the region in a flag such as Scotland's.
_HANGUL_ENDS = range(0x1161, 0x11C3)  # The vowel and last consonant of a decomposed syllable.
_FIRST_PICTOGRAPH = 0x2600


def kinds_of(chars: Array, alone: Array) -> tuple[Array, int]:
    """Each character's kind, and all the traits among them. `alone` is as in `Rules`."""
    kinds = np.empty(len(chars), np.uint8)
    while (traits := _classify(chars, TRAITS, alone, kinds)) & _UNKNOWN:
        describe(new := np.unique(chars[TRAITS[chars] == 0]))
        for code in new.tolist():
            TRAITS[code] = _kind(code) | _traits(code)
    return kinds, traits


def is_blank(chars: Array) -> Array:
    """Which characters may be in no token: white space, and what is invisible."""
    kinds, _ = kinds_of(chars, np.zeros(len(TRAITS) >> BLOCK_BITS, bool))
    return (kinds == SPACE) | np.isin(chars, list(map(ord, JOINERS)))


def _kind(code: int) -> int:
    if chr(code) in JOINERS or code in _SKIN_TONES or code in _TAGS:
        return MARK
    if chr(code) in INVISIBLE or code in _CONTROLS:
        return SPACE
    return ALONE if KINDS[code] == SYMBOL and code >= _FIRST_PICTOGRAPH else int(KINDS[code])


def _traits(code: int) -> int:
    character = chr(code)
    if character in PLAIN_MARKS:
        return TYPOGRAPHIC
    if unicodedata.combining(character) or code in _HANGUL_ENDS:
        return COMBINING
    return RESPELT * (plain(character) != character) | RAISED * (character in SUPERSCRIPTS)


@kernel
def _classify(chars: Array, known: Array, alone: Array, kinds: Array) -> int:
    """Fills `kinds`, and returns the traits. `known` is TRAITS."""
    traits = met = 0
    for i in range(len(chars)):
        entry = known[chars[i]]
        kinds[i] = entry & _KIND
        traits |= entry
        met |= 1 << (entry & _KIND)
    if met & 1 << UNCASED:
        for i in range(len(chars)):
            kinds[i] = ALONE if kinds[i] == UNCASED and alone[chars[i] >> BLOCK_BITS] else kinds[i]
    return traits & ~_KIND | _UNKNOWN * (met & 1)
