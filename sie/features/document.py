"""What the rest of its document says about a token. Stored models depend on every value here."""

from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.features.abbreviations import BRACKET, LONG_START, SHORT_END
from sie.kernels.characters import LOWER, UPPER
from sie.kernels.hashing import numbered
from sie.kernels.jit import Array, inline, kernel

REACH = 600
"""Mentions further apart than this many tokens are not linked, which serves files without marks."""
MENTIONS = 6
"""How many linked mentions are read on each side."""
PREVIOUS, NEXT = _SIDES = (0, 1)
"""The columns of links."""
IN_LOWER_CASE, CAPITALISED = 1, 2
"""How a word is written, as bits."""

ROLE, EXPANSION = _ROLE_COLUMNS = (0, 1)
"""A token's place in an abbreviation's definition, and the last word of what it abbreviates."""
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
    return _links(tokens.words.ids, keys, tokens.sentences[tokens.documents], reach)


@inline
def linked_tokens(ids: Array, keys: Array, documents: Array, reach: int) -> Array:
    """`links`, from the tokens' word ids. `documents` are offsets into the tokens."""
    of_word, group = numbered(keys), np.empty(len(ids), np.int32)
    for token in range(len(ids)):
        group[token] = of_word[np.uint64(ids[token])]
    return chain(group, np.empty(0, np.int64), documents, len(keys), reach)


_links = kernel(linked_tokens)


@inline
def chain(group: Array, position: Array, documents: Array, groups: int, reach: int) -> Array:
    """Links items at rising token positions to their neighbours of the same group and document.

    `documents` are offsets into the tokens, and each item's `group` is below `groups`. If
    `position` is empty, the items are the tokens.
    """
    size = len(group)
    linked = np.empty((size + 1, len(_SIDES)), np.int32)  # Writes for no neighbour go to the last.
    latest, latest_at = np.empty(groups, np.int32), np.zeros(groups, np.int64)
    document = 0
    for item in range(size):
        at, own = position[item] if len(position) else item, np.uint64(group[item])
        while documents[document + 1] <= at:
            document += 1
        is_near = latest_at[own] > max(documents[document], at - reach)
        before = (latest[own] + 1) * is_near - 1
        linked[item, PREVIOUS], linked[item, NEXT] = before, -1
        linked[before, NEXT] = item
        latest[own], latest_at[own] = item, at + 1
    return linked[:size]


@inline
def _casing(mentions: Mentions, written: Array, token: int, most: int, reach: int) -> int:
    """The bits of how a token's other mentions are written.

    `written` is uint8 a word: IN_LOWER_CASE, CAPITALISED or 0. A capital that opens a sentence says
    nothing. On each side, at `most` so many mentions are read, within `reach` tokens.
    """
    ids, opens, linked = mentions
    seen = 0
    for side in _SIDES:
        mention = linked[token, side]
        for _ in range(most):
            if mention < 0 or abs(mention - token) > reach:
                break
            seen |= written[ids[mention]] & ~(CAPITALISED * opens[mention])
            mention = linked[mention, side]
    return seen


@kernel
def casing_elsewhere(mentions: Mentions, written: Array, at: Array, most: int, reach: int) -> Array:
    """uint64 `_casing` for each token of `at`."""
    found = np.empty(len(at), np.uint64)
    for row in range(len(at)):
        found[row] = _casing(mentions, written, at[row], most, reach)
    return found


@inline
def casing_of(mentions: Mentions, written: Array, token: int) -> np.uint64:
    """How the word is capitalised elsewhere, and whether it opens its sentence here."""
    bits = _casing(mentions, written, token, MENTIONS, MENTIONS * REACH)
    return np.uint64(_ANY_CASING + bits + _OPENS_SENTENCE * mentions.opens[token])


@inline
def other_mention(linked: Array, token: int) -> int:
    """An early mention before the token, or else the next one, or -1."""
    other, earlier = linked[token, NEXT], linked[token, PREVIOUS]
    for _ in range(MENTIONS):
        if earlier < 0:
            break
        other, earlier = earlier, linked[earlier, PREVIOUS]
    return other


@inline
def initials(chars: Array, offsets: Array, kinds: Array) -> Array:
    """How each word is written, by its first letter alone."""
    written = np.empty(len(offsets) - 1, np.uint8)
    for word in range(len(written)):
        kind = kinds[chars[offsets[word]]] if offsets[word] < offsets[word + 1] else 0
        written[word] = IN_LOWER_CASE * (kind == LOWER) + CAPITALISED * (kind == UPPER)
    return written


@inline
def roles_of(ids: Array, linked: Array, defined: Array) -> Array:
    """int32 [tokens, 2]: ROLE, and EXPANSION as a word's id plus 1. Either is 0 for none.

    A short form hands its expansion on to its later mentions as written.
    """
    roles = np.zeros((len(ids), len(_ROLE_COLUMNS)), np.int32)
    for i in range(len(defined)):
        start, bracket, end = defined[i, LONG_START], defined[i, BRACKET], defined[i, SHORT_END]
        for token in range(start, bracket):
            ends = _FIRST_WORD * (token == start) + _LAST_WORD * (token == bracket - 1)
            roles[token, ROLE] = _LONG_FORM + ends
        for token in range(bracket + 1, end):
            roles[token, ROLE] = _SHORT_FORM
        roles[bracket, ROLE], roles[end, ROLE] = _OPENING, _CLOSING
        roles[bracket + 1, EXPANSION] = ids[bracket - 1] + 1
    for i in range(len(defined)):
        short = defined[i, BRACKET] + 1
        later = linked[short, NEXT]
        while later >= 0 and ids[later] == ids[short] and not roles[later, EXPANSION]:
            roles[later, EXPANSION] = roles[short, EXPANSION]
            later = linked[later, NEXT]
    return roles
