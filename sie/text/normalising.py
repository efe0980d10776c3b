"""Gives one spelling to words that read alike, so that an engine meets them as the same word.

Only what engines see is respelt. A corpus keeps the user's own text, tokens and offsets.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.kernels.arrays import offsets_of, row_of
from sie.kernels.characters import code_points, to_text

_GENERAL_PUNCTUATION = "".join(map(chr, range(0x2000, 0x2070)))
_STRAYS = "\N{SOFT HYPHEN}\N{ARABIC LETTER MARK}\N{BYTE ORDER MARK}\N{COMBINING GRAPHEME JOINER}"
JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}\N{MONGOLIAN VOWEL SEPARATOR}"
"""Invisible, but part of the spelling in Persian, in Indic scripts, in Mongolian and in emoji."""
INVISIBLE = "".join(
    sorted(
        {*_STRAYS, *JOINERS, *(c for c in _GENERAL_PUNCTUATION if unicodedata.category(c) == "Cf")}
    )
)
"""Characters without width. Other format characters, such as Arabic's number signs, show."""
_FIRST_JOINING = "\N{ARABIC NUMBER SIGN}"
_LAST_JOINING = "\N{GREEK LETTER SMALL CAPITAL GAMMA}"
_FIRST_PICTOGRAPH = "\N{LEFTWARDS ARROW}"
_FIRST_ACCENT = ord("\N{COMBINING GRAVE ACCENT}")
_MOST_ACCENTS = 30
"""On one letter, by the Stream-Safe Text Format of Unicode's annex 15."""

PLAIN_MARKS = {
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‘’‚‛", "'"),
    **dict.fromkeys("\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-"),
}
_LIGATURES = {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆĲĳ"}
_PLAIN = str.maketrans(PLAIN_MARKS | _LIGATURES)

_INVISIBLES = re.compile(f"[{INVISIBLE}]+")
_LINE_END = re.compile("[-\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{SOFT HYPHEN}][ \t\r]*\n[\\s>]*")
_SUSPECTS = ["\n", *INVISIBLE, *_LIGATURES]


def normal(word: str) -> str:
    """A word or a name as engines see it: unbroken, in NFC, with plain quotes and no ligatures."""
    if word.isascii() and "\n" not in word:
        return word
    return _respell(word, plain)


def plain(text: str) -> str:
    """`normal` for any stretch of text. Its lines stay as they are, and nothing may be left."""
    text = _visible(text).translate(_PLAIN)
    # Ordering a pile of accents takes quadratic time, so one that no language has is cut.
    piles = range(_MOST_ACCENTS, len(text), _MOST_ACCENTS)
    cuts = [at for at in piles if all(map(unicodedata.combining, text[at - _MOST_ACCENTS : at]))]
    return "".join(unicodedata.normalize("NFC", text[a:b]) for a, b in pairwise([0, *cuts, None]))


def plain_marks(text: str) -> str:
    """The part of `plain` that moves no offset. On long text it is far faster than `translate`."""
    for mark, usual in PLAIN_MARKS.items():
        if mark in text:  # This looks through memory faster than `replace` does.
            text = text.replace(mark, usual)
    return text


def normalised(tokens: Tokens, literal: bool = False) -> Tokens:
    """The tokens with `normal` words and lemmas, or `tokens` itself if none changes.

    If `literal`, words are only closed up: what can be seen stays as it was typed.
    """
    words, columns = _respelt(tokens.words, literal), tokens.columns
    if "lemma" in columns:
        columns = {**columns, "lemma": _respelt(columns["lemma"], literal)}
    elif words is tokens.words:
        return tokens
    return replace(tokens, words=words, columns=columns)


def _respelt(column: Column, literal: bool) -> Column:
    """Works on the distinct words as one text, and in Python only on those that need it."""
    chars, offsets = column.vocabulary.chars, column.vocabulary.offsets
    typed = to_text(chars)
    if typed.isascii() and "\n" not in typed:
        return column
    text = typed if literal else plain_marks(typed)
    suspects = [ord(c) for c in ("\n" if text.isascii() else _SUSPECTS) if c in text]
    is_composed = literal or text.isascii() or chars.max() < _FIRST_ACCENT
    is_composed = is_composed or unicodedata.is_normalized("NFC", text)
    start, end = offsets[:-1], offsets[1:]
    if suspects or not is_composed:
        at = np.flatnonzero(
            np.isin(chars, suspects) | ((chars >= _FIRST_ACCENT) & (not is_composed))
        )
        odd, start, end = np.unique(row_of(offsets, at)), start.copy(), end.copy()
        edges = zip(start[odd].tolist(), end[odd].tolist(), strict=True)
        words = [_respell(text[a:b], _visible if literal else plain) for a, b in edges]
        places = len(text) + offsets_of(list(map(len, words)))
        start[odd], end[odd], text = places[:-1], places[1:], text + "".join(words)
    elif text is typed:
        return column
    distinct = Column.from_slices(code_points(text), start, end)
    return Column(distinct.ids[column.ids], distinct.vocabulary)


def _respell(word: str, spelling: Callable[[str], str]) -> str:
    return _unbroken(spelling(_LINE_END.sub("-\n", word))) or word


def _visible(text: str) -> str:
    def needed(run: re.Match[str]) -> str:
        before = text[max(run.start() - 1, 0) : run.start()]
        joins = _FIRST_JOINING <= before < _LAST_JOINING or before >= _FIRST_PICTOGRAPH
        is_needed = joins and before.lower() == before.upper()
        return "".join(filter(JOINERS.__contains__, run[0])) if is_needed else ""

    return _INVISIBLES.sub(needed, text)


def _unbroken(word: str) -> str:
    """Closes up "Brus-\\nsel". The hyphen stays in "Noord-\\nHolland" and "e-\\nmail"."""

    def mended(hyphen: re.Match[str]) -> str:
        before = word[max(hyphen.start() - 2, 0) : hyphen.start()]
        pair = before[1:] + word[hyphen.end() : hyphen.end() + 1]
        is_split = (
            len(pair) == 2 and (before + pair).isalpha() and (pair.islower() or pair.isupper())
        )
        return "" if is_split else "-"

    return _LINE_END.sub(mended, word)
