"""What the rest of its document says about a token."""

import numpy as np

from sie.data.tokens import Tokens
from sie.features.templates import EDGE
from sie.kernels.characters import KINDS, LOWER, UPPER
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel

REACH = 600
"""Mentions further apart than this many tokens are not linked, which serves files without marks."""
MENTIONS = 6
"""How many linked mentions are read on each side."""
EVIDENCE = (
    "casing",  # how the word is capitalised elsewhere
    "other_left",  # the words around an earlier mention, or else the next one
    "other_right",
    "expansion",  # the last word of what it abbreviates
    "role",  # its place in the definition of an abbreviation
)


def links(tokens: Tokens, keys: Array) -> Array:
    """int32 [tokens, 2]: the previous and next token in reach with the same word key, or -1."""
    group = KeyIndex(room=len(keys)).add(keys).take(tokens.words.ids)
    return chain(
        group, np.arange(len(tokens)), tokens.sentences[tokens.documents], len(keys), REACH
    )


@kernel
def chain(group: Array, position: Array, documents: Array, groups: int, reach: int) -> Array:
    """Links items at rising token positions to their neighbours of the same group."""
    linked, latest = np.empty((len(group), 2), np.int32), np.empty(groups, np.int32)
    for i in range(groups):
        latest[i] = -1
    document = 0
    for i in range(len(group)):
        while documents[document + 1] <= position[i]:
            document += 1
        before = latest[np.uint64(group[i])]
        linked[i, 0] = linked[i, 1] = -1
        if before >= 0 and position[before] >= max(documents[document], position[i] - reach):
            linked[i, 0], linked[before, 1] = before, i
        latest[np.uint64(group[i])] = i
    return linked


def evidence(tokens: Tokens, at: Array, folded: Array, linked: Array, defined: Array) -> Array:
    """uint64 [tokens, EVIDENCE + 1], filled for the tokens `at`. The last column is spare."""
    words = tokens.words.vocabulary
    table = np.zeros((len(tokens), len(EVIDENCE) + 1), np.uint64)
    data = (tokens.words.ids, tokens.sentences, words.chars, words.offsets, KINDS)
    _evidence(table, at, folded, linked, defined, *data)
    return table


@kernel
def _evidence(
    table: Array,
    at: Array,
    folded: Array,
    linked: Array,
    defined: Array,
    ids: Array,
    sentences: Array,
    chars: Array,
    offsets: Array,
    kinds: Array,
) -> None:
    initial = np.zeros(len(offsets) - 1, np.uint8)
    for word in range(len(initial)):
        if offsets[word] < offsets[word + 1]:
            initial[word] = kinds[chars[offsets[word]]]
    opens = np.zeros(len(ids) + 1, np.bool_)
    for first in sentences:
        opens[first] = True
    for i in range(len(defined)):
        start, bracket, end = defined[i, 0], defined[i, 1], defined[i, 2]
        for token in range(start, end + 1):
            part = (token >= bracket) + (token > bracket) + (token == end)
            table[token, 4] = 4 * (part + 1) + (token == start) + 2 * (token == bracket - 1)
        table[bracket + 1, 3] = folded[ids[bracket - 1]]
    for token in range(len(ids)):
        before = linked[token, 0]
        if before >= 0 and table[token, 3] == 0 and ids[before] == ids[token]:
            table[token, 3] = table[before, 3]
    for token in at:
        casing, other = 0, -1
        for side in (1, 0):
            mention = linked[token, side]
            for step in range(MENTIONS):
                if mention < 0:
                    break
                kind = initial[ids[mention]]
                casing |= (kind == LOWER) + 2 * (kind == UPPER and not opens[mention])
                if side == 0 or step == 0:
                    other = mention
                mention = linked[mention, side]
        table[token, 0] = 3 + casing + 4 * opens[token]
        if other >= 0 and initial[ids[token]] != LOWER:
            table[token, 1] = EDGE if opens[other] else folded[ids[other - 1]]
            table[token, 2] = EDGE if opens[other + 1] else folded[ids[other + 1]]
