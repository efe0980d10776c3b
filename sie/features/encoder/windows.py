"""Packs the sentences of a document into the windows that an encoder reads, one a call."""

import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.kernels.arrays import offsets_of
from sie.kernels.jit import Array

if TYPE_CHECKING:
    from tokenizers import Tokenizer

SIZE, SMALLEST = 160, 12
"""Pieces in a window, and the fewest that an encoder may allow."""
LONGEST_WORD = 40
"""Characters of a token that the encoder reads."""
_MARGIN = 6  # One part in this many of a window is context, where a sentence has to be cut.
_ANCHOR_ODDS = 32
_CLOSING = frozenset([*".,;:!?)]}%-/", "...", "'s", "’s", "n't", "'re", "'m", "'ve", "'ll", "'d"])
_OPENING = frozenset("([{$-/")


class Window(NamedTuple):
    """The piece `ids` for the tokens from `first` on, and each token's `pieces` [tokens, 2].

    A token has the pieces from the first of its two numbers up to the second.
    """

    first: int
    ids: Array
    pieces: Array


def windows_of(tokens: Tokens, tokeniser: "Tokenizer", size: int) -> list[Window]:
    """Windows of at most `size` pieces, in order. Each token has its place in exactly one."""
    opening, closing = _frame(tokeniser)
    room, words = size - len(opening) - len(closing), tokens.words.strings()
    found: list[Window] = []
    for first, last in pairwise(tokens.documents.tolist()):
        sentences = pairwise(tokens.sentences[first : last + 1].tolist())
        parts = [_sentence(words[a:b], a, tokeniser) for a, b in sentences if a < b]
        for group in _packed([cut for part in parts for cut in _cut(part, room)], room):
            shifts = len(opening) + offsets_of([len(part.ids) for part in group])
            ids = np.concatenate([opening, *(part.ids for part in group), closing])
            pieces = [part.pieces + shift for part, shift in zip(group, shifts, strict=False)]
            found.append(Window(group[0].first, ids, np.concatenate(pieces)))
    return found


def _frame(tokeniser: "Tokenizer") -> tuple[Array, Array]:
    """The marks that the encoder expects before and after a text."""
    framed = tokeniser.encode("a")
    ids, inside = (
        np.array(framed.ids, np.int64),
        np.flatnonzero([n == 0 for n in framed.sequence_ids]),
    )
    return (ids[: inside[0]], ids[inside[-1] + 1 :]) if len(inside) else (ids[:1], ids[1:])


def _sentence(words: list[str], first: int, tokeniser: "Tokenizer") -> Window:
    """Spaces the words as in running text, which is what the encoder learnt from."""
    words = [word[:LONGEST_WORD].encode(errors="replace").decode() for word in words]
    spaced = [
        word if before and (word in _CLOSING or before in _OPENING) else f" {word}"
        for before, word in zip(["", *words], words, strict=False)
    ]
    end = offsets_of(list(map(len, spaced)))[1:]
    start = end - list(map(len, words))
    encoded = tokeniser.encode("".join(spaced), add_special_tokens=False)
    ids, edges = np.array(encoded.ids or [0], np.int64), np.array(encoded.offsets or [(0, 0)])
    # A token that the tokeniser drops, such as a zero-width space, borrows its neighbour's piece.
    low = np.searchsorted(edges[:, 1], start, "right").clip(max=len(ids) - 1)
    high = np.maximum(np.searchsorted(edges[:, 0], end), low + 1)
    return Window(first, ids, np.stack([low, high], axis=1))


def _cut(sentence: Window, room: int) -> Iterator[Window]:
    """A sentence that is too long, in parts that each see some of their neighbours."""
    if len(sentence.ids) <= room:
        yield sentence
        return
    margin, token = room // _MARGIN, 0
    low, high = np.ascontiguousarray(sentence.pieces.T)
    while token < len(low):
        start = min(max(low[token] - margin, 0), len(sentence.ids) - room)
        limit = start + room if start + room == len(sentence.ids) else start + room - margin
        stop = max(int(np.searchsorted(high, limit, "right")), token + 1)
        pieces = (sentence.pieces[token:stop] - start).clip(max=room)
        yield Window(sentence.first + token, sentence.ids[start : start + room], pieces)
        token = stop


def _packed(parts: list[Window], room: int) -> Iterator[list[Window]]:
    """As many parts as fit.

    A few sentences, picked by their content, always open a window. So an edit early in a long
    document leaves the later windows as they were, and in the cache.
    """
    group: list[Window] = []
    used = 0
    for part in parts:
        is_anchor = zlib.crc32(part.ids.tobytes()) % _ANCHOR_ODDS == 0 and used > room // 2
        if group and (used + len(part.ids) > room or is_anchor):
            yield group
            group, used = [], 0
        group.append(part)
        used += len(part.ids)
    if group:
        yield group
