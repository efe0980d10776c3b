"""Cuts text into words, and spells them so that all the ways to write a name are one."""

import re
import unicodedata
from functools import cache, lru_cache

import numpy as np

from sie.kernels.characters import code_points, undescribed
from sie.kernels.hashing import polynomial
from sie.kernels.jit import Array, inline, kernel

CAPITAL, _LETTER, _SIGN, _DIGIT, _MARK, _GAP = range(1, 7)
VALUE, POWER, SIZE = _SUMS = (0, 1, 2)
# By code point, and filled as characters are met. The sums are those of its folded letters.
KINDS = np.zeros(0x110000, np.uint8)
SUMS = np.zeros((0x110000, len(_SUMS)), np.uint64)

_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_POSSESSIVE = re.compile(r"(?<=\w)['\N{RIGHT SINGLE QUOTATION MARK}][sS]\W*$")
_DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"


def described(text: str) -> Array:
    """Its code points, all of which KINDS and SUMS then cover."""
    chars = code_points(text)
    for code in undescribed(chars, KINDS):
        letters = _folded(chr(code))
        SUMS[code] = *polynomial(letters), len(letters)
        KINDS[code] = _kind(chr(code))  # last, for other threads' sake
    return chars


def words(text: str) -> list[list[int]]:
    """Each word's start and end."""
    return _words(described(text), KINDS).tolist()


@lru_cache(1 << 16)
def key_of(name: str) -> str:
    """Its folded words, run together, less a possessive ending."""
    name = _POSSESSIVE.sub("", name)
    letters = "".join([name[start:end] for start, end in words(name)])
    return letters.lower() if letters.isascii() else "".join(map(_folded, letters))


@cache
def _folded(sign: str) -> str:
    """Without case, accents, ligatures and soft hyphens."""
    parts = unicodedata.normalize("NFKD", sign).casefold().replace(_DOTLESS_I, "i")
    return "".join(part for part in parts if part.isprintable() and not unicodedata.combining(part))


def _kind(sign: str) -> int:
    if unicodedata.category(sign)[0] == "M" or sign == "\N{SOFT HYPHEN}":
        return _MARK
    if sign.isdigit():
        return _DIGIT
    if not sign.isalpha() or sign == "\N{MODIFIER LETTER APOSTROPHE}":
        return _GAP
    if unicodedata.east_asian_width(sign) == "W" or unicodedata.name(sign, "").startswith(
        _UNSPACED
    ):
        return _SIGN
    return CAPITAL if sign.isupper() else _LETTER


@inline
def next_word(chars: Array, kinds: Array, at: int) -> tuple[int, int]:
    """The first word from `at` on, or else twice the text's length.

    "AnnLee2" has three words, and each Chinese sign is one.
    """
    while at < len(chars) and kinds[chars[at]] >= _MARK:
        at += 1
    start, last = at, kinds[chars[at]] if at < len(chars) else _GAP
    at = min(at + 1, len(chars))
    while at < len(chars):
        kind = kinds[chars[at]]
        if kind == _MARK and last != _DIGIT:
            kind = last
        elif kind == _SIGN or not (kind == last or (kind == _LETTER and last == CAPITAL)):
            break
        at, last = at + 1, kind
    return start, at


@kernel
def _words(chars: Array, kinds: Array) -> Array:
    edges, count = np.empty((len(chars), 2), np.int64), 0
    start, end = next_word(chars, kinds, 0)
    while start < end:
        edges[count, 0], edges[count, 1] = start, end
        start, end = next_word(chars, kinds, end)
        count += 1
    return edges[:count]
