"""Cuts text into words, and spells them so that all the ways to write a name are one."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

_CAPITAL, _LETTER, _MARK, _DIGIT, _SIGN, _GAP = "Aam0s "
_WORD = re.compile("A[Am]*[am]*|a[am]*|0+|sm*")
"""Over the kinds of characters. So "AnnLee2" has three words, and each Chinese sign is one."""
_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_POSSESSIVE = re.compile(r"(?<=\w)['\N{RIGHT SINGLE QUOTATION MARK}][sS]\W*$")
_DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"


class _Kinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        sign = chr(code)
        category, kind = unicodedata.category(sign), _GAP
        if category[0] == "M" or sign == "\N{SOFT HYPHEN}":
            kind = _MARK
        elif sign.isdigit():
            kind = _DIGIT
        elif sign.isalpha() and sign != "\N{MODIFIER LETTER APOSTROPHE}":
            is_wide = unicodedata.east_asian_width(sign) == "W"
            stands_alone = is_wide or unicodedata.name(sign, "").startswith(_UNSPACED)
            kind = _SIGN if stands_alone else _CAPITAL if sign.isupper() else _LETTER
        self[code] = kind
        return kind


_KINDS = _Kinds()


def words(text: str) -> Iterator[tuple[int, int]]:
    """Each word's start and end."""
    return map(re.Match.span, _WORD.finditer(text.translate(_KINDS)))


@lru_cache(1 << 16)
def folded(word: str) -> str:
    """Without case, accents, ligatures and soft hyphens."""
    if word.isascii():
        return word.lower()
    parts = unicodedata.normalize("NFKD", word).casefold().replace(_DOTLESS_I, "i")
    return "".join(sign for sign in parts if sign.isprintable() and not unicodedata.combining(sign))


@lru_cache(1 << 16)
def key_of(name: str) -> str:
    """Its folded words, run together, less a possessive ending."""
    name = _POSSESSIVE.sub("", name)
    return "".join([folded(name[start:end]) for start, end in words(name)])
