"""Cuts text into words and signs for matching names, whatever a model's tokeniser makes of it.

A piece's key is the same in any letter case, and for all the spellings that `normalising` unites.
Model files hold keys, so a change to them is a change of format.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from sie.kernels import codes
from sie.kernels.characters import code_points, undescribed
from sie.kernels.hashing import mix, polynomial
from sie.kernels.jit import Array, inline, kernel
from sie.text.normalising import plain

HAS_UPPER, HAS_LOWER = 1, 2
"""The bits of a piece's `case`, which are also the kinds of those letters."""
_UNCASED, _MARK, _INVISIBLE, _SOFT_HYPHEN, _HYPHEN, _APOSTROPHE, _SIGN, _BLANK, _BREAK = range(
    4, 40, 4
)
_CASE_BITS = HAS_UPPER | HAS_LOWER
_KIND_OF_CATEGORY = {
    **{"Lu": HAS_UPPER, "Lt": HAS_UPPER, "Ll": HAS_LOWER},
    **dict.fromkeys(("Lm", "Lo", "Nd", "Nl"), _UNCASED),
    **dict.fromkeys(("Mn", "Mc", "Me"), _MARK),
}
_KIND_OF_SPELLING = {"": _INVISIBLE, "-": _HYPHEN, "'": _APOSTROPHE, "\n": _BREAK}
# A word's edges do not show in these scripts, so each letter is a piece: Thai and Lao, Myanmar,
# Khmer, and those of China, Japan and Korea.
_UNSPACED = (
    *(range(0xE00, 0xF00), range(0x1000, 0x1200), range(0x1780, 0x1800), range(0x2E80, 0xA4D0)),
    *(range(0xAC00, 0xFB00), range(0xFF66, 0xFFDD), range(0x20000, 0x40000)),
)
_PARAGRAPH = np.uint64(1)
_SMALL_T, _CAPITAL_T = codes.codes("tT")


class _Alphabet(NamedTuple):
    """By code point. A spelling's hash is a polynomial, so one character may stand for several."""

    kind: Array
    value: Array
    power: Array


_ALPHABET = _Alphabet(*(np.zeros(0x110000, kind) for kind in (np.uint8, np.uint64, np.uint64)))


class Pieces(NamedTuple):
    """Piece `i` is `text[start[i]:end[i]]`. Stretch `s` has `offsets[s]:offsets[s + 1]`."""

    start: Array
    end: Array
    key: Array
    case: Array
    offsets: Array

    @classmethod
    def of(cls, text: str, start: Array, end: Array) -> "Pieces":
        """The pieces of the stretches `text[start[s]:end[s]]`."""
        chars, size = code_points(text), int((end - start).sum())
        for code in undescribed(chars, _ALPHABET.kind):
            _describe(code)
        columns = (np.empty(size, kind) for kind in (np.int64, np.int64, np.uint64, np.uint8))
        room = cls(*columns, np.zeros(len(start) + 1, np.int64))  # type: ignore[call-arg]
        _cut(chars, start, end, _ALPHABET, room)
        return cls(*(column[: room.offsets[-1]] for column in room[:-1]), room.offsets)  # type: ignore[call-arg]


def _describe(code: int) -> None:
    character = chr(code)
    spelling = unicodedata.normalize("NFD", plain(character).casefold())
    kind = _KIND_OF_SPELLING.get(spelling) or _KIND_OF_CATEGORY.get(unicodedata.category(character))
    if character == "\N{SOFT HYPHEN}":
        kind = _SOFT_HYPHEN
    elif kind is None or (kind == _UNCASED and any(code in script for script in _UNSPACED)):
        kind = _BLANK if character.isspace() else _SIGN
    if "JUNGSEONG" in (name := unicodedata.name(character, "")) or "JONGSEONG" in name:
        kind = _MARK  # the rest of a decomposed Korean syllable
    _ALPHABET.value[code], _ALPHABET.power[code] = polynomial(spelling)
    _ALPHABET.kind[code] = kind  # last, for other threads' sake


@kernel
def _cut(chars: Array, starts: Array, ends: Array, alphabet: _Alphabet, room: Pieces) -> None:
    """White space makes no piece, but for a blank line, which thus lies in no name."""
    kinds, values, powers = alphabet
    count = 0
    for stretch in range(len(starts)):
        at, last, breaks = starts[stretch], ends[stretch], 0
        while at < last:
            character = chars[np.uint64(at)]
            kind, first = kinds[character], at
            at += 1
            breaks += kind == _BREAK
            if kind >= _BLANK or _INVISIBLE <= kind <= _SOFT_HYPHEN:
                if kind == _BREAK and breaks == 2:
                    count = _put(room, count, first, at, _PARAGRAPH, 0)
                continue
            total, case, end, is_word = values[character], kind, at, kind <= _UNCASED
            while at < last:
                character = chars[np.uint64(at)]
                kind = kinds[character]
                if (kind <= _UNCASED and is_word) or kind == _MARK:
                    total, case, end = (
                        total * powers[character] + values[character],
                        case | kind,
                        at + 1,
                    )
                elif kind >= _SIGN or kind <= _UNCASED:
                    break
                elif kind == _APOSTROPHE:
                    if not (is_word and _is_negation(chars, kinds, at, last)):
                        break
                    total = total * powers[character] + values[character]
                elif kind != _INVISIBLE:
                    rest = _rest_of_word(chars, kinds, at, last) if is_word else at
                    if rest == at and kind == _HYPHEN:
                        break
                    at = max(at, rest - 1)
                at += 1
            count, breaks = _put(room, count, first, end, mix(total, 0), case & _CASE_BITS), 0
        room.offsets[stretch + 1] = count


@inline
def _put(room: Pieces, count: int, start: int, end: int, key: np.uint64, case: int) -> int:
    row = np.uint64(count)
    room.start[row], room.end[row], room.key[row], room.case[row] = start, end, key, case
    return count + 1


@inline
def _is_negation(chars: Array, kinds: Array, apostrophe: int, last: int) -> bool:
    """Whether the word goes on as "Don't" does, in which "Don" is no name."""
    letter, after = apostrophe + 1, apostrophe + 2
    is_t = letter < last and (chars[letter] == _SMALL_T or chars[letter] == _CAPITAL_T)
    return is_t and (after == last or kinds[chars[after]] > _MARK)


@inline
def _rest_of_word(chars: Array, kinds: Array, hyphen: int, last: int) -> int:
    """Where a word that was broken at a line's end goes on in the same case, or else `hyphen`."""
    at, breaks, before = hyphen + 1, 0, kinds[chars[hyphen - 1]]
    while at < last and kinds[chars[at]] >= _BLANK:
        breaks += kinds[chars[at]] == _BREAK
        at += 1
    goes_on = breaks == 1 and at < last and before < _UNCASED and kinds[chars[at]] == before
    return at if goes_on else hyphen
