"""Text in its normal spelling, so that it is split alike however it was typed, and the way back."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from sie.kernels.characters import SPACE, code_points
from sie.kernels.codes import CARRIAGE_RETURN, NEWLINE, codes
from sie.kernels.jit import Array
from sie.text.normalising import INVISIBLE, plain, plain_marks
from sie.text.tokeniser.kinds import ALONE, COMBINING, RESPELT, TRAITS, TYPOGRAPHIC, kinds_of

SOFT_HYPHEN, _ZERO_WIDTH_SPACE = codes("\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}")


class Edits(NamedTuple):
    """A row a change, after an empty one at 0: `start:end` as typed is `new_start:new_end` now.

    What was typed from `visible_end` on has been dropped.
    """

    start: Array
    visible_end: Array
    end: Array
    new_start: Array
    new_end: Array

    def moved(self, places: Array) -> Array:
        """Where places in the typed text are now."""
        return _across(places, self.start, self.end, self.new_start, self.new_end)

    def typed(self, start: Array, end: Array) -> tuple[Array, Array]:
        """Where tokens were typed. One that begins inside a ligature loses it, and may be empty."""
        row = np.searchsorted(self.new_start, end) - 1
        beyond = end - self.new_end[row]
        end = np.where(beyond > 0, self.end[row] + beyond, self.visible_end[row])
        return _across(start, self.new_start, self.new_end, self.start, self.end), end


class Respelt(NamedTuple):
    """`chars`, `kinds` and `traits` are those of `text`, and `typed` are the characters before.

    Without `edits`, nothing has moved.
    """

    text: str
    chars: Array
    kinds: Array
    traits: int
    edits: Edits | None
    typed: Array


def respelt(text: str, alone: Array) -> Respelt:
    """`text` ends in a line break, and `alone` is as in `Rules`."""
    chars = typed = code_points(text)
    edits = None
    kinds, traits = kinds_of(chars, alone)
    if traits & TYPOGRAPHIC:
        chars = code_points(text := plain_marks(text))
    if traits & RESPELT or (traits & COMBINING and not unicodedata.is_normalized("NFC", text)):
        text, edits = _edited(text, *_clusters(chars, kinds))
        kinds, _ = kinds_of(chars := code_points(text), alone)
    return Respelt(text, chars, kinds, traits, edits, typed)


def _clusters(chars: Array, kinds: Array) -> tuple[Array, Array]:
    """The edges of what may change: a character, with any accents and invisible ones after it."""
    at = np.flatnonzero(TRAITS[chars] & (RESPELT | COMBINING))
    # These two stay, as spaces: one parts words in Thai or Khmer, and one hyphenates a word.
    parts_words = (chars[at] == _ZERO_WIDTH_SPACE) & (kinds[at + 1] == ALONE)
    hyphenates = (chars[at] == SOFT_HYPHEN) & np.isin(chars[at + 1], (NEWLINE, CARRIAGE_RETURN))
    at = at[~(parts_words | hyphenates)]
    clings = (TRAITS[chars[at]] & COMBINING > 0) | np.isin(chars[at], codes(INVISIBLE))
    opens = ~clings | (np.diff(at, prepend=-2) > 1)
    start = at - (clings & (kinds[at - 1] != SPACE))
    return start[opens], at[np.roll(opens, -1)] + 1


def _edited(text: str, start: Array, end: Array) -> tuple[str, Edits]:
    """Respells the clusters `start:end`."""
    respell, done, growth = cache(plain), 0, 0
    pieces: list[str] = []
    rows = [(0, 0, 0, 0, 0)]
    for first, last in zip(start.tolist(), end.tolist(), strict=True):
        if (new := respell(old := text[first:last])) != old:
            visible = old if new[-1:] in INVISIBLE else old.rstrip(INVISIBLE)
            at = first + growth
            rows.append((first, first + len(visible), last, at, at + len(new)))
            pieces += text[done:first], new
            done, growth = last, growth + len(new) - len(old)
    return "".join([*pieces, text[done:]]), Edits(*np.array(rows).T.copy())


def _across(places: Array, start: Array, end: Array, to_start: Array, to_end: Array) -> Array:
    """Takes places to the text in which each `start:end` is `to_start:to_end`."""
    row = np.searchsorted(start, places, "right") - 1
    opens = (places == start[row]) & (places < end[row])
    return np.where(opens, to_start[row], to_end[row] + np.maximum(places - end[row], 0))
