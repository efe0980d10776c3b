"""What is worked out once for a batch of tokens, before any is filtered out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sie.data import schemes
from sie.data.tokens import Tokens
from sie.features.abbreviations import definitions
from sie.features.attributes import SPELLING, spelt
from sie.features.document import REACH, Mentions, initials, linked_tokens, roles_of
from sie.features.gazetteer import Gazetteer
from sie.features.templates import EDGE
from sie.features.vectors.table import Vectors
from sie.kernels.arrays import ranges
from sie.kernels.characters import KINDS, LOWER_CASE, describe
from sie.kernels.jit import Array, inline, kernel
from sie.support import store

LOWER, FOLDED, SHAPE, INITIAL, SUFFIX = map(
    SPELLING.index, ("lower", "folded", "shape", "initial", "suffix3")
)
_NO_VECTORS, _NOT_LISTED = np.empty((0, 0), np.float32), np.empty(0, np.uint64)


class Text(NamedTuple):
    """The arrays of some `Tokens` and of their vocabulary, and the tables in `characters`."""

    ids: Array
    sentences: Array
    documents: Array
    chars: Array
    offsets: Array
    keys: Array
    kinds: Array
    lower_case: Array
    listed: Array
    """uint64 a token: its place in a listed name and that name's labels, or 0. It may be empty."""
    vectors: Array


class Reading(NamedTuple):
    """The last three fields are as `initials`, `definitions` and `roles_of` give them."""

    text: Text
    documents: Array
    """Offsets into the tokens."""
    table: Array
    """uint64 [words + 1, SPELLING]. The last row is for what lies outside a sentence."""
    mentions: Mentions
    written: Array
    defined: Array
    roles: Array


@dataclass(eq=False)
class Extractor:
    """What a model knows besides its training data."""

    gazetteer: Gazetteer | None = None
    vectors: Vectors | None = None

    @property
    def width(self) -> int:
        return self.vectors.width if self.vectors else 0

    def text(self, tokens: Tokens) -> Text:
        words = tokens.words.vocabulary
        describe(words.chars)
        return Text(
            tokens.words.ids,
            tokens.sentences,
            tokens.documents,
            words.chars,
            words.offsets,
            words.keys,
            KINDS,
            LOWER_CASE,
            _listed(self.gazetteer, tokens) if self.gazetteer else _NOT_LISTED,
            self.vectors.of(words) if self.vectors else _NO_VECTORS,
        )

    def read(self, tokens: Tokens) -> Reading:
        return _read(self.text(tokens))

    def state(self) -> store.State:
        return {name: part and part.state() for name, part in vars(self).items()}

    @classmethod
    def restore(cls, state: store.State) -> "Extractor":
        store.expect(state, gazetteer=dict | None, vectors=dict | None)
        gazetteer = Gazetteer.restore(state["gazetteer"]) if state["gazetteer"] else None
        return cls(gazetteer, Vectors.restore(state["vectors"]) if state["vectors"] else None)


def _listed(gazetteer: Gazetteer, tokens: Tokens) -> Array:
    names, listed = gazetteer.match(tokens), np.zeros(len(tokens), np.uint64)
    inside = ranges(names.start, names.end)
    labels = np.repeat((names.label + np.int64(1)) ** 3, names.end - names.start)
    np.add.at(listed, inside, schemes.PLACES * labels.astype(np.uint64))
    places = schemes.states(names, len(tokens))[inside] % schemes.PLACES
    listed[inside] += places.astype(np.uint64)
    return listed


@inline
def read(text: Text) -> Reading:
    ids, sentences, chars, offsets = text.ids, text.sentences, text.chars, text.offsets
    table = spelt(chars, offsets, text.keys, text.kinds, text.lower_case)
    for column in range(table.shape[1]):
        table[-1, column] = EDGE
    documents, opens = np.empty(len(text.documents), np.int64), np.zeros(len(ids) + 1, np.bool_)
    for document in range(len(documents)):
        documents[document] = sentences[text.documents[document]]
    for first in sentences:
        opens[first] = True
    lower = np.empty(len(text.keys), np.uint64)
    for word in range(len(lower)):
        lower[word] = table[word, LOWER]
    linked = linked_tokens(ids, lower, documents, REACH)
    defined = definitions(ids, sentences, chars, offsets, text.kinds, text.lower_case)
    written, roles = initials(chars, offsets, text.kinds), roles_of(ids, linked, defined)
    return Reading(text, documents, table, Mentions(ids, opens, linked), written, defined, roles)


_read = kernel(read)


@inline
def word_at(ids: Array, token: int, first: int, last: int, outside: int) -> np.uint64:
    """The word of a token of the sentence `first:last`, or `outside` for one just off it."""
    within = min(max(token, first), last - 1)
    word = np.int64(ids[np.uint64(within)])
    return np.uint64(word + (outside - word) * (within != token))


@inline
def listed_at(listed: Array, token: int) -> np.uint64:
    return listed[token] if len(listed) else np.uint64(0)
