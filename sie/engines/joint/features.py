"""The features of the tokens that the filters keep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sie.data import schemes
from sie.data.tokens import Tokens
from sie.engines.joint.dense import PLACES, windows
from sie.features.abbreviations import definitions
from sie.features.attributes import SPELLING, TRIGRAMS, spelling, trigrams
from sie.features.document import EVIDENCE, evidence, links
from sie.features.gazetteer import Gazetteer
from sie.features.templates import Templates
from sie.features.vectors.table import Vectors
from sie.features.words import WordTemplates, add_features
from sie.kernels.arrays import ranges
from sie.kernels.jit import Array, kernel
from sie.support import store

# "a@-1 b@0" joins attribute a of the previous token with attribute b of this one.
SCREEN = (
    *("word@0", "folded@0", "shape@0", "long_shape@0", "prefix3@0"),
    *("suffix2@0", "suffix3@0", "suffix4@0", "folded@-2", "folded@2"),
    *("folded@-1", "shape@-1", "suffix3@-1", "folded@1", "shape@1", "suffix3@1"),
)
SCREEN_REACH = 2
WORD = (
    *("initial@0", "prefix1@0", "prefix2@0", "prefix4@0", "prefix5@0", "suffix1@0", "suffix5@0"),
    *("trigram@0", "shape@-2", "shape@2", "folded@-3", "folded@3"),
)
TOKEN = (
    *("folded@-1 folded@0", "folded@0 folded@1", "folded@-1 folded@1"),
    *("shape@-1 shape@0", "shape@0 shape@1", "suffix3@-1 suffix3@0", "suffix3@0 suffix3@1"),
    "initial@-1 initial@0 initial@1",
    *("folded@-2 initial@-1 initial@0", "initial@0 initial@1 folded@2"),
    *("casing@0 initial@0", "other_left@0", "other_right@0"),
    *("expansion@0", "expansion@-1", "role@0"),
)
LISTED = ("listed@0", "listed@-1", "listed@1", "listed@0 initial@0")

LOWER, FOLDED, SHAPE, SUFFIX = map(SPELLING.index, ("lower", "folded", "shape", "suffix3"))
_NO_VECTORS = np.empty((0, 0), np.float32)
_NO_WINDOW = np.empty((0, PLACES), np.int32)


class Reading(NamedTuple):
    """What is worked out once for a batch, before filtering."""

    tokens: Tokens
    table: Array
    """uint64 [words, attributes], SPELLING first."""
    word_rows: Array
    """int32 [words + 1, word templates]: feature numbers, or -1."""
    linked: Array
    defined: Array
    listed: Array
    """uint64 a token: its place in a listed name and that name's labels, or 0."""
    vectors: Array


class Instances(NamedTuple):
    """Token `at[i]` has the features `features[offsets[i]:offsets[i + 1]]`.

    `runs` are offsets into `at` of the stretches that no filtered token or sentence end breaks.
    `vectors` and `window` are as in `dense`.
    """

    at: Array
    offsets: Array
    features: Array
    runs: Array
    vectors: Array
    window: Array


@dataclass(eq=False)
class Extractor:
    """Templates are stored with the model, so that a change to the defaults leaves it whole."""

    screen: Sequence[str]
    word: Sequence[str]
    token: Sequence[str]
    gazetteer: Gazetteer | None
    vectors: Vectors | None

    def __post_init__(self) -> None:
        attributes = (*SPELLING, *["trigram"] * TRIGRAMS)
        parts = [_parse(text)[0] for text in (*self.screen, *self.word)]
        self._word = WordTemplates(parts, attributes)
        self._token = Templates(list(map(_parse, self.token)), attributes, (*EVIDENCE, "listed"))
        self.screen_shifts = WordTemplates(parts[: len(self.screen)], attributes).shifts
        store.require((abs(self.screen_shifts) <= SCREEN_REACH).all())

    @classmethod
    def of(cls, gazetteer: Gazetteer | None, vectors: Vectors | None) -> "Extractor":
        return cls(SCREEN, WORD, TOKEN + (LISTED if gazetteer else ()), gazetteer, vectors)

    def read(self, tokens: Tokens, number: Callable[[Array], Array]) -> Reading:
        """`number` is a KeyIndex's `add` or `find`."""
        words = tokens.words.vocabulary
        table = np.concatenate((spelling(words), trigrams(words)), axis=1)
        listed = np.zeros(len(tokens), np.uint64)
        if self.gazetteer:
            names = self.gazetteer.match(tokens)
            inside = ranges(names.start, names.end)
            labels = np.repeat((names.label + np.int64(1)) ** 3, names.end - names.start)
            np.add.at(listed, inside, 4 * labels.astype(np.uint64))
            listed[inside] += (schemes.states(names, len(tokens))[inside] % 4).astype(np.uint64)
        linked = links(tokens, table[:, LOWER])
        rows = number(self._word.keys(table))
        vectors = self.vectors.of(words) if self.vectors else _NO_VECTORS
        return Reading(tokens, table, rows, linked, definitions(tokens), listed, vectors)

    def instances(self, reading: Reading, at: Array, number: Callable[[Array], Array]) -> Instances:
        tokens, table = reading.tokens, reading.table
        known = evidence(tokens, at, table[:, FOLDED].copy(), reading.linked, reading.defined)
        known[:, -1] = reading.listed
        token_rows = number(self._token.keys(tokens, at, table, known))
        ids, sentences = tokens.words.ids, tokens.sentences
        window = windows(ids, sentences, at, len(table)) if self.vectors else _NO_WINDOW
        offsets, features, runs = _gather(
            reading.word_rows, self._word.shifts, token_rows, ids, sentences, at
        )
        return Instances(at, offsets, features, runs, reading.vectors, window)

    def state(self) -> store.State:
        return {
            "templates": [self.screen, self.word, self.token],
            "gazetteer": self.gazetteer and self.gazetteer.state(),
            "vectors": self.vectors and self.vectors.state(),
        }

    @classmethod
    def restore(cls, state: store.State) -> "Extractor":
        names = list[str]
        store.expect(state, templates=tuple[names, names, names])
        store.expect(state, gazetteer=dict | None, vectors=dict | None)
        screen, word, token = state["templates"]
        store.require({*screen, *word} <= {*SCREEN, *WORD} and {*token} <= {*TOKEN, *LISTED})
        gazetteer = Gazetteer.restore(state["gazetteer"]) if state["gazetteer"] else None
        vectors = Vectors.restore(state["vectors"]) if state["vectors"] else None
        return cls(screen, word, token, gazetteer, vectors)


def _parse(text: str) -> tuple[tuple[str, int], ...]:
    return tuple((part.split("@")[0], int(part.split("@")[1])) for part in text.split())


@kernel
def _gather(
    word_rows: Array, shifts: Array, token_rows: Array, ids: Array, sentences: Array, at: Array
) -> tuple[Array, Array, Array]:
    """The offsets, features and runs of `Instances`."""
    offsets, runs = np.empty(len(at) + 1, np.int64), np.empty(len(at) + 1, np.int64)
    features = np.empty(len(at) * (len(shifts) + token_rows.shape[1]) + 1, np.int32)
    count, sentence, run = 0, 0, 0
    for row in range(len(at)):
        token = at[row]
        while sentences[sentence + 1] <= token:
            sentence += 1
        first, last = sentences[sentence], sentences[sentence + 1]
        runs[run] = row
        run += row == 0 or token == first or at[row - 1] != token - 1
        offsets[row] = count
        count = add_features(word_rows, shifts, ids, (token, first, last), features, count)
        for i in range(token_rows.shape[1]):
            features[np.uint64(count)] = token_rows[row, i]
            count += token_rows[row, i] >= 0
    offsets[len(at)], runs[run] = count, len(at)
    return offsets, features[:count], runs[: run + 1]
