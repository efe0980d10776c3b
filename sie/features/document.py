"""What the rest of its document says about a token. Stored models depend on every value here."""

from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.features.abbreviations import BRACKET, LONG_START, SHORT_END
from sie.features.templates import EDGE
from sie.kernels.characters import KINDS, LOWER, UPPER
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, inline, kernel

REACH = 600
"""Mentions further apart than this many tokens are not linked, which serves files without marks."""
MENTIONS = 6
"""How many linked mentions are read on each side."""
PREVIOUS, NEXT = _SIDES = (0, 1)
"""The columns of links."""
IN_LOWER_CASE, CAPITALISED = 1, 2
"""How a word is written, as bits."""

EVIDENCE = (
    "casing",  # how the word is capitalised elsewhere
    "other_left",  # the words around an earlier mention, or else the next one
    "other_right",
    "expansion",  # the last word of what it abbreviates
    "role",  # its place in the definition of an abbreviation
)
_CASING, _OTHER_LEFT, _OTHER_RIGHT, _EXPANSION, _ROLE = range(len(EVIDENCE))
# A "casing" is above EDGE, and adds the bits of `casing_elsewhere` and one for the token's place.
_ANY_CASING, _OPENS_SENTENCE = 3, 4
# A "role" is a part of the definition, plus a bit for each end of the long form.
_LONG_FORM, _OPENING, _SHORT_FORM, _CLOSING = 4, 8, 12, 16
_FIRST_WORD, _LAST_WORD = 1, 2


class Mentions(NamedTuple):
    """A row a token: its word's id, whether it opens a sentence, and its `links`.

    `opens` has one more row, for the end of the text.
    """

    ids: Array
    opens: Array
    linked: Array

    @classmethod
    def of(cls, tokens: Tokens, linked: Array) -> "Mentions":
        opens = np.zeros(len(tokens) + 1, bool)
        opens[tokens.sentences] = True
        return cls(tokens.words.ids, opens, linked)


def links(tokens: Tokens, keys: Array, reach: int = REACH) -> Array:
    """int32 [tokens, 2]: the previous and next token in reach with the same word key, or -1."""
    group = KeyIndex(room=len(keys)).add(keys).take(tokens.words.ids)
    documents = tokens.sentences[tokens.documents]
    return chain(group, np.arange(len(tokens)), documents, len(keys), reach)


@kernel
def chain(group: Array, position: Array, documents: Array, groups: int, reach: int) -> Array:
    """Links items at rising token positions to their neighbours of the same group and document.

    `documents` are offsets into the tokens, and each item's `group` is below `groups`.
    """
    linked, latest = np.empty((len(group), len(_SIDES)), np.int32), np.empty(groups, np.int32)
    for i in range(groups):
        latest[i] = -1
    document = 0
    for item in range(len(group)):
        while documents[document + 1] <= position[item]:
            document += 1
        before = latest[np.uint64(group[item])]
        linked[item, PREVIOUS] = linked[item, NEXT] = -1
        if before >= 0 and position[before] >= max(documents[document], position[item] - reach):
            linked[item, PREVIOUS], linked[before, NEXT] = before, item
        latest[np.uint64(group[item])] = item
    return linked


@inline
def _casing(mentions: Mentions, written: Array, at: Array, most: int, reach: int) -> Array:
    """For each token of `at`, the bits of how its other mentions are written.

    `written` is uint8 a word: IN_LOWER_CASE, CAPITALISED or 0. A capital that opens a sentence says
    nothing. On each side, at `most` so many mentions are read, within `reach` tokens.
    """
    ids, opens, linked = mentions
    found = np.empty(len(at), np.uint64)
    for row in range(len(at)):
        token, seen = at[row], 0
        for side in _SIDES:
            mention = linked[token, side]
            for _ in range(most):
                if mention < 0 or abs(mention - token) > reach:
                    break
                seen |= written[ids[mention]] & ~(CAPITALISED * opens[mention])
                mention = linked[mention, side]
        found[row] = seen
    return found


casing_elsewhere = kernel(_casing)


def evidence(tokens: Tokens, at: Array, folded: Array, linked: Array, defined: Array) -> Array:
    """uint64 [tokens, EVIDENCE + 1], filled for the tokens `at`. The last column is spare.

    `folded` has a key a word. `linked` is from `links`, and `defined` from `definitions`.
    """
    words, mentions = tokens.words.vocabulary, Mentions.of(tokens, linked)
    written = _initials(words.chars, words.offsets, KINDS)
    return _evidence(mentions, written, at, folded, defined)


@kernel
def _evidence(
    mentions: Mentions, written: Array, at: Array, folded: Array, defined: Array
) -> Array:
    casing = _casing(mentions, written, at, MENTIONS, MENTIONS * REACH)
    table = np.zeros((len(mentions.ids), len(EVIDENCE) + 1), np.uint64)
    _add_definitions(table, mentions, folded, defined)
    _add_mentions(table, mentions, folded, written, at, casing)
    return table


@kernel
def _initials(chars: Array, offsets: Array, kinds: Array) -> Array:
    """How each word is written, by its first letter alone."""
    written = np.empty(len(offsets) - 1, np.uint8)
    for word in range(len(written)):
        kind = kinds[chars[offsets[word]]] if offsets[word] < offsets[word + 1] else 0
        written[word] = IN_LOWER_CASE * (kind == LOWER) + CAPITALISED * (kind == UPPER)
    return written


@inline
def _add_definitions(table: Array, mentions: Mentions, folded: Array, defined: Array) -> None:
    """Fills "role", and "expansion" for a short form and its later mentions as written."""
    ids, _, linked = mentions
    for i in range(len(defined)):
        start, bracket, end = defined[i, LONG_START], defined[i, BRACKET], defined[i, SHORT_END]
        for token in range(start, bracket):
            ends = _FIRST_WORD * (token == start) + _LAST_WORD * (token == bracket - 1)
            table[token, _ROLE] = _LONG_FORM + ends
        for token in range(bracket + 1, end):
            table[token, _ROLE] = _SHORT_FORM
        table[bracket, _ROLE], table[end, _ROLE] = _OPENING, _CLOSING
        table[bracket + 1, _EXPANSION] = folded[ids[bracket - 1]]
    for token in range(len(ids)):
        before = linked[token, PREVIOUS]
        if before >= 0 and table[token, _EXPANSION] == 0 and ids[before] == ids[token]:
            table[token, _EXPANSION] = table[before, _EXPANSION]


@inline
def _add_mentions(
    table: Array, mentions: Mentions, folded: Array, written: Array, at: Array, casing: Array
) -> None:
    """Fills "casing" and, unless the token is in lower case, the words around another mention."""
    ids, opens, linked = mentions
    for row in range(len(at)):
        token = at[row]
        table[token, _CASING] = _ANY_CASING + np.int64(casing[row]) + _OPENS_SENTENCE * opens[token]
        if written[ids[token]] == IN_LOWER_CASE:
            continue
        other, earlier = linked[token, NEXT], linked[token, PREVIOUS]
        for _ in range(MENTIONS):
            if earlier < 0:
                break
            other, earlier = earlier, linked[earlier, PREVIOUS]
        if other >= 0:
            table[token, _OTHER_LEFT] = EDGE if opens[other] else folded[ids[other - 1]]
            table[token, _OTHER_RIGHT] = EDGE if opens[other + 1] else folded[ids[other + 1]]
