"""What is known of a word from its characters, worked out once per distinct word."""

import numpy as np

from sie.data.vocabulary import Vocabulary
from sie.kernels.characters import (
    DIGIT,
    KINDS,
    LOWER,
    LOWER_CASE,
    MARK,
    PUNCTUATION,
    SYMBOL,
    UNCASED,
    UPPER,
    describe,
)
from sie.kernels.codes import DOT, HYPHEN, SLASH, codes
from sie.kernels.hashing import START, absorb, mix
from sie.kernels.jit import Array, inline, kernel

AFFIX = 5
TRIGRAMS = 12
SPELLING = (
    "word",
    "lower",
    "folded",  # lower case, with a run of digits as one 0
    "shape",  # "IL-2b" is "X-dx"
    "long_shape",  # "IL-2b" is "XX-dx": a run of one kind keeps up to 4 characters
    "initial",  # the shape of the first character
    *(f"prefix{n}" for n in range(1, AFFIX + 1)),
    *(f"suffix{n}" for n in range(1, AFFIX + 1)),
)
ORTHOGRAPHY = (
    "capitalised",
    "upper_case",
    "lower_case",
    "mixed_case",
    "has_digit",
    "numeric",
    "alphanumeric",
    "roman",
    "has_dot",
    "has_hyphen",
    "acronym",
    "lone_initial",
    "punctuation",
    "single_character",
    "url",
)

_WORD, _LOWER, _FOLDED, _SHAPE, _LONG_SHAPE, _INITIAL, _PREFIXES, _SUFFIXES = map(
    SPELLING.index,
    ("word", "lower", "folded", "shape", "long_shape", "initial", "prefix1", "suffix1"),
)
_SPELLINGS, _CLASSES = len(SPELLING), len(ORTHOGRAPHY)
_LONGEST_RUN = 4
_ABOVE_KINDS = 16
"""In a shape, a letter or digit is its kind, and any other character is its code plus this."""
_ZERO, _W = codes("0w")
_ROMAN_DIGITS = codes("IVXLCDM")
_TRIGRAM = 3
_URL_START = len("www")


def spelling(vocabulary: Vocabulary) -> Array:
    """uint64 [words, SPELLING]: keys. Affixes are in lower case, and 0 if the word is shorter."""
    describe(vocabulary.chars)
    return _spelling(vocabulary.chars, vocabulary.offsets, vocabulary.keys, KINDS, LOWER_CASE)[:-1]


def orthography(vocabulary: Vocabulary) -> Array:
    """uint64 [words, ORTHOGRAPHY]: 1 where the word is of that class, else 0."""
    describe(vocabulary.chars)
    return _orthography(vocabulary.chars, vocabulary.offsets, KINDS)


@inline
def spelt(chars: Array, offsets: Array, keys: Array, kinds: Array, lower_case: Array) -> Array:
    """`spelling`, with a spare row at the end.

    The first three are a `Vocabulary`'s arrays, and the others the tables in `characters`.
    """
    table = np.zeros((len(keys) + 1, _SPELLINGS), np.uint64)
    for word in range(len(keys)):
        first, length = offsets[word], offsets[word + 1] - offsets[word]
        lower = folded = shape = long_shape = suffix = START
        previous, run = np.int64(-1), 0
        for i in range(length):
            character = chars[first + i]
            kind = kinds[character]
            lower = absorb(lower, lower_case[character])
            form = np.int64(kind) if kind <= MARK else np.int64(character) + _ABOVE_KINDS
            run = run + 1 if form == previous else 0
            previous = form
            if kind != DIGIT or run == 0:
                folded = absorb(folded, _ZERO if kind == DIGIT else lower_case[character])
            if run == 0:
                shape = absorb(shape, form)
            if run < _LONGEST_RUN:
                long_shape = absorb(long_shape, form)
            if i == 0:
                table[word, _INITIAL] = mix(shape, 0)
            if i < AFFIX:
                suffix = absorb(suffix, lower_case[chars[first + length - 1 - i]])
                table[word, _PREFIXES + i] = mix(lower, i + 1)
                table[word, _SUFFIXES + i] = mix(suffix, i + 1)
        table[word, _WORD] = keys[word]
        table[word, _LOWER] = mix(lower, length)
        table[word, _FOLDED] = mix(folded, 0)
        table[word, _SHAPE] = mix(shape, 0)
        table[word, _LONG_SHAPE] = mix(long_shape, 0)
    return table


_spelling = kernel(spelt)


@kernel
def _orthography(chars: Array, offsets: Array, kinds: Array) -> Array:
    table = np.zeros((len(offsets) - 1, _CLASSES), np.uint64)
    for word in range(len(table)):
        first, length = offsets[word], offsets[word + 1] - offsets[word]
        upper = lower = letters = digits = marks = dots = hyphens = roman = 0
        url = False
        for i in range(first, first + length):
            c, kind = chars[i], kinds[chars[i]]
            upper += kind == UPPER
            lower += kind == LOWER
            letters += kind in (UPPER, LOWER, UNCASED)
            digits += kind == DIGIT
            marks += kind in (PUNCTUATION, SYMBOL)
            dots += c == DOT
            hyphens += c == HYPHEN
            roman += c in _ROMAN_DIGITS
            if i - first >= _URL_START and chars[i - 1] == chars[i - 2]:  # "www." or "http://"
                url |= (c == DOT and chars[i - 1] == _W) or chars[i - 1] == SLASH
        if length:
            capitalised = kinds[chars[first]] == UPPER
            classes = (  # In the order of ORTHOGRAPHY.
                capitalised,
                upper > 0 and lower == 0,  # upper_case
                lower == length,  # lower_case
                lower > 0 and upper > capitalised,  # mixed_case
                digits > 0,  # has_digit
                digits == length,  # numeric
                digits > 0 and letters > 0,  # alphanumeric
                roman == length,
                dots > 0,
                hyphens > 0,
                upper > 1 and dots > 0 and upper + dots == length,  # acronym
                capitalised and length == 2 and dots == 1,  # lone_initial
                marks == length,  # punctuation
                length == 1,
                url,
            )
            for column in range(len(classes)):
                table[word, column] = classes[column]
    return table


@inline
def inner_trigrams(offsets: Array, word: int) -> tuple[int, int]:
    """Where the first few begin, as a range. A word's own first and last are affixes already."""
    second = offsets[word] + 1
    return second, min(offsets[word + 1] - _TRIGRAM, second + TRIGRAMS)


@inline
def trigram(chars: Array, at: int, lower_case: Array) -> np.uint64:
    state = absorb(absorb(START, lower_case[chars[at]]), lower_case[chars[at + 1]])
    return mix(absorb(state, lower_case[chars[at + 2]]), _TRIGRAM)
