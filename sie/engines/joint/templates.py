"""A token's features, as keys. Stored models depend on every name and value here.

"a@-1 b@0" joins attribute a of the previous token with attribute b of this one. A feature that
reads one word is looked up once per distinct word. An attribute of 0 gives no feature.
"""

import numpy as np

from sie.engines.joint.features import FOLDED, INITIAL, SHAPE, SUFFIX, Reading, word_at
from sie.features.attributes import SPELLING, TRIGRAMS, inner_trigrams, trigram
from sie.features.document import EXPANSION, IN_LOWER_CASE, ROLE, casing_of, other_mention
from sie.features.templates import EDGE
from sie.kernels.hashing import mix, name_key
from sie.kernels.jit import Array, inline


def _parts(template: str) -> tuple[tuple[str, int], ...]:
    return tuple((part.split("@")[0], int(part.split("@")[1])) for part in template.split())


def _seed(template: str) -> np.uint64:
    return name_key(repr(_parts(template)))


_SCREEN_OWN = (
    *("word@0", "folded@0", "shape@0", "long_shape@0"),
    *("prefix3@0", "suffix2@0", "suffix3@0", "suffix4@0"),
)
_SCREEN_NEIGHBOURS = (
    *("folded@-1", "shape@-1", "suffix3@-1", "folded@1", "shape@1", "suffix3@1"),
    *("folded@-2", "folded@2"),
)
_FAR_NEIGHBOURS = ("shape@-2", "shape@2", "folded@-3", "folded@3")
_OWN = ("initial@0", "prefix1@0", "prefix2@0", "prefix4@0", "prefix5@0", "suffix1@0", "suffix5@0")
_WORD = [_parts(name)[0] for name in (*_SCREEN_OWN, *_SCREEN_NEIGHBOURS, *_FAR_NEIGHBOURS, *_OWN)]
_COLUMNS = np.array([SPELLING.index(attribute) for attribute, _ in _WORD], np.uint64)
_SEEDS = np.array([name_key(repr((part,))) for part in _WORD])
_TRIGRAM = _seed("trigram@0")

# A word's features are in that order, and then come its trigrams. These are where the groups end.
SCREEN_OWN = len(_SCREEN_OWN)
SCREEN = SCREEN_OWN + len(_SCREEN_NEIGHBOURS)
NEIGHBOURS = SCREEN + len(_FAR_NEIGHBOURS)
_SPELLINGS = len(_WORD)
WORD_FEATURES = _SPELLINGS + TRIGRAMS
SHIFTS = np.array([shift for _, shift in _WORD] + [0] * TRIGRAMS, np.int64)
"""How far from a token the word lies that gives it each of those features."""
SCREEN_REACH = int(abs(SHIFTS[:SCREEN]).max())

_TOKEN = (
    _WORDS_BEFORE := _seed("folded@-1 folded@0"),
    _WORDS_AFTER := _seed("folded@0 folded@1"),
    _WORDS_AROUND := _seed("folded@-1 folded@1"),
    _SHAPES_BEFORE := _seed("shape@-1 shape@0"),
    _SHAPES_AFTER := _seed("shape@0 shape@1"),
    _SUFFIXES_BEFORE := _seed("suffix3@-1 suffix3@0"),
    _SUFFIXES_AFTER := _seed("suffix3@0 suffix3@1"),
    _INITIALS := _seed("initial@-1 initial@0 initial@1"),
    _WORD_AND_INITIALS := _seed("folded@-2 initial@-1 initial@0"),
    _INITIALS_AND_WORD := _seed("initial@0 initial@1 folded@2"),
    _CASING := _seed("casing@0 initial@0"),
    _OTHER_LEFT := _seed("other_left@0"),  # the words around another mention
    _OTHER_RIGHT := _seed("other_right@0"),
    _EXPANSION := _seed("expansion@0"),
    _EXPANSION_BEFORE := _seed("expansion@-1"),
    _ROLE := _seed("role@0"),
    _LISTED := _seed("listed@0"),
    _LISTED_BEFORE := _seed("listed@-1"),
    _LISTED_AFTER := _seed("listed@1"),
    _LISTED_AND_INITIAL := _seed("listed@0 initial@0"),
)
TOKEN_FEATURES = len(_TOKEN)


@inline
def word_key(table: Array, word: int, feature: int) -> np.uint64:
    """The key of a word's feature other than a trigram, or 0."""
    value = table[word, _COLUMNS[feature]]
    return mix(_SEEDS[feature], value) * np.uint64(value != 0)


@inline
def add_own_keys(reading: Reading, word: int, keys: Array, count: int) -> int:
    """Appends a word's features from NEIGHBOURS on to `keys[:count]`. Returns the new count."""
    text = reading.text
    for feature in range(NEIGHBOURS, _SPELLINGS):
        count = _append(keys, count, word_key(reading.table, word, feature))
    first, last = inner_trigrams(text.offsets, word)
    for at in range(first, last):
        count = _append(keys, count, mix(_TRIGRAM, trigram(text.chars, at, text.lower_case)))
    return count


@inline
def add_word_features(
    rows: Array, first: int, last: int, place: tuple[int, int, int], ids: Array, out: Array, at: int
) -> int:
    """Appends a token's word features `first:last` to `out[:at]`, which has a slot to spare.

    `rows` are int32 [words + 1, features]: their numbers, or -1. `place` is the token, and the
    first and the end of its sentence.
    """
    token, start, end = place
    word, shift = np.uint64(ids[token]), 0
    for feature in range(first, last):
        if SHIFTS[feature] != shift:
            shift = SHIFTS[feature]
            word = word_at(ids, token + shift, start, end, len(rows) - 1)
        out[np.uint64(at)] = number = rows[word, np.uint64(feature)]
        at += number >= 0
    return at


@inline
def add_token_keys(reading: Reading, place: tuple[int, int, int], keys: Array, count: int) -> int:
    """Appends the features that depend on more than one word. Returns the new count."""
    (token, first, last), table, (ids, opens, linked) = place, reading.table, reading.mentions
    outside, own = len(table) - 1, np.uint64(ids[token])
    left = word_at(ids, token - 1, first, last, outside)
    right = word_at(ids, token + 1, first, last, outside)
    far_left = table[word_at(ids, token - 2, first, last, outside), FOLDED]
    far_right = table[word_at(ids, token + 2, first, last, outside), FOLDED]
    before, initial, after = table[left, INITIAL], table[own, INITIAL], table[right, INITIAL]
    casing = casing_of(reading.mentions, reading.written, token)
    for key in (
        _with(mix(_WORDS_BEFORE, table[left, FOLDED]), table[own, FOLDED]),
        _with(mix(_WORDS_AFTER, table[own, FOLDED]), table[right, FOLDED]),
        _with(mix(_WORDS_AROUND, table[left, FOLDED]), table[right, FOLDED]),
        _with(mix(_SHAPES_BEFORE, table[left, SHAPE]), table[own, SHAPE]),
        _with(mix(_SHAPES_AFTER, table[own, SHAPE]), table[right, SHAPE]),
        _with(_with(_SUFFIXES_BEFORE, table[left, SUFFIX]), table[own, SUFFIX]),
        _with(_with(_SUFFIXES_AFTER, table[own, SUFFIX]), table[right, SUFFIX]),
        _with(_with(_with(_INITIALS, before), initial), after),
        _with(_with(mix(_WORD_AND_INITIALS, far_left), before), initial),
        _with(_with(_with(_INITIALS_AND_WORD, initial), after), far_right),
        _with(mix(_CASING, casing), initial),
    ):
        count = _append(keys, count, key)
    other = -1 if reading.written[own] == IN_LOWER_CASE else other_mention(linked, token)
    if other >= 0:
        word = outside if opens[other] else ids[other - 1]
        count = _append(keys, count, mix(_OTHER_LEFT, table[word, FOLDED]))
        word = outside if opens[other + 1] else ids[other + 1]
        count = _append(keys, count, mix(_OTHER_RIGHT, table[word, FOLDED]))
    roles, listed = reading.roles, reading.text.listed
    expansion = roles[token - 1, EXPANSION] if token > first else outside + 1
    if expansion:
        count = _append(keys, count, mix(_EXPANSION_BEFORE, table[expansion - 1, FOLDED]))
    if roles[token, EXPANSION]:
        count = _append(keys, count, mix(_EXPANSION, table[roles[token, EXPANSION] - 1, FOLDED]))
    if roles[token, ROLE]:
        count = _append(keys, count, mix(_ROLE, roles[token, ROLE]))
    if len(listed):
        for key in (
            _with(_LISTED, listed[token]),
            _with(_LISTED_BEFORE, listed[token - 1] if token > first else EDGE),
            _with(_LISTED_AFTER, listed[token + 1] if token + 1 < last else EDGE),
            _with(_with(_LISTED_AND_INITIAL, listed[token]), initial),
        ):
            count = _append(keys, count, key)
    return count


@inline
def _with(key: np.uint64, value: np.uint64) -> np.uint64:
    return mix(key, value) * np.uint64(min(key, value) != 0)


@inline
def _append(keys: Array, count: int, key: np.uint64) -> int:
    keys[np.uint64(count)] = key
    return count + (key != 0)
