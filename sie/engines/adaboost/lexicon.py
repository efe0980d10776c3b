"""The attributes of words and tokens from which both stages make their features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sie.data.examples import Examples
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column, Vocabulary
from sie.features.attributes import ORTHOGRAPHY, SPELLING, orthography, spelling
from sie.features.templates import Template
from sie.kernels.arrays import ranges
from sie.kernels.codes import codes
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel
from sie.support import store

WINDOW = 3
FUNCTIONAL_COUNT = 3
"""A lower-case word is functional if it is inside training entities more often than this."""

WORD_ATTRIBUTES = (*SPELLING, *ORTHOGRAPHY, "functional", "type")
AFFIXES = tuple(f"{side}{length}" for length in range(1, 5) for side in ("prefix", "suffix"))
GROUP_ATTRIBUTES = {
    "words": ("word", "lower"),
    "lemma": ("lemma",),
    "pos": ("pos",),
    "chunk": ("chunk",),
    "orthography": (*ORTHOGRAPHY, "functional"),
    "affixes": AFFIXES,
    "gazetteer": ("listed",),
    "training_gazetteer": ("known",),
    "triggers": ("trigger",),
    "document": ("casing",),
}
"""What each feature group reads of every token in a window."""

_QUOTES = "\" ' `` '' ` ‘ ’ “ ” „ ‚ « » ‹ ›"
_CAPITALISED, _LOWER_CASE, _PUNCTUATION = map(
    ORTHOGRAPHY.index, ("capitalised", "lower_case", "punctuation")
)
_FUNCTIONAL, _TYPE = map(WORD_ATTRIBUTES.index, ("functional", "type"))
_COLUMNS = len(WORD_ATTRIBUTES)
# A word's type is a character, as the paper writes it in its patterns.
_IS_FUNCTIONAL, _IS_CAPITALISED, _IS_LOWER_CASE, _IS_QUOTE, _IS_MARK, _IS_OTHER = codes("fCl'.x")


@dataclass(eq=False)
class Lexicon:
    """Knows the functional words."""

    functional: KeyIndex

    @classmethod
    def learn(cls, data: Examples) -> "Lexicon":
        words, spans = data.tokens.words, data.spans
        inside = words.ids[ranges(spans.start, spans.end)]
        often = np.bincount(inside, minlength=len(words.vocabulary)) > FUNCTIONAL_COUNT
        lower = orthography(words.vocabulary)[:, ORTHOGRAPHY.index("lower_case")] > 0
        return cls(KeyIndex(words.vocabulary.keys[often & lower], room=0))

    def table(self, vocabulary: Vocabulary) -> Array:
        """uint64 [words, WORD_ATTRIBUTES]."""
        functional, quote = self.functional.find(vocabulary.keys), _quotes().find(vocabulary.keys)
        return _table(spelling(vocabulary), orthography(vocabulary), functional, quote)

    def state(self) -> store.State:
        return {"functional": self.functional.keys}

    @classmethod
    def restore(cls, state: store.State) -> "Lexicon":
        return cls(KeyIndex(store.array(state["functional"], np.uint64, None), room=0))


def attributes(groups: Sequence[str]) -> list[str]:
    return [name for group, names in GROUP_ATTRIBUTES.items() if group in groups for name in names]


def window(names: Sequence[str], shifts: Iterable[int]) -> list[Template]:
    """A template for each attribute at each distance, the nearest first."""
    return [((name, shift),) for shift in sorted(shifts, key=abs) for name in names]


def token_table(tokens: Tokens, names: Sequence[str], **others: Array) -> Array:
    """uint64 [tokens, names], from `others` or else the tokens' own columns."""
    table = np.empty((len(tokens), len(names)), np.uint64)
    for i, name in enumerate(names):
        table[:, i] = others[name] if name in others else tokens.columns[name].keys()
    return table


@cache
def _quotes() -> KeyIndex:
    return KeyIndex(Column.from_strings(_QUOTES.split()).vocabulary.keys, room=0)


@kernel
def _table(spelt: Array, classes: Array, functional: Array, quote: Array) -> Array:
    """Joins each word's SPELLING and ORTHOGRAPHY, and adds whether it is functional and its type.

    `functional` and `quote` are -1 for a word that is not.
    """
    table = np.empty((len(spelt), _COLUMNS), np.uint64)
    for word in range(len(table)):
        for i in range(spelt.shape[1]):
            table[word, i] = spelt[word, i]
        for i in range(classes.shape[1]):
            table[word, spelt.shape[1] + i] = classes[word, i]
        if functional[word] >= 0:
            kind = _IS_FUNCTIONAL
        elif classes[word, _CAPITALISED]:
            kind = _IS_CAPITALISED
        elif classes[word, _LOWER_CASE]:
            kind = _IS_LOWER_CASE
        elif quote[word] >= 0:
            kind = _IS_QUOTE
        else:
            kind = _IS_MARK if classes[word, _PUNCTUATION] else _IS_OTHER
        table[word, _FUNCTIONAL], table[word, _TYPE] = functional[word] >= 0, kind
    return table
