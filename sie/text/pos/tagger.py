"""A part-of-speech tagger: a greedy averaged perceptron that looks unambiguous words up."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.errors import SieError
from sie.features.attributes import SPELLING, spelling
from sie.features.templates import Template, Templates
from sie.kernels.arrays import offsets_of
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, float_kernel
from sie.support import store
from sie.support.files import PathLike
from sie.text.normalising import normalised

EPOCHS = 4
MAX_TAGS = 500
SURE_COUNT, SURE_SHARE = 10, 0.99
"""A word seen this often, with one tag for this share of its tokens, always gets that tag."""
HISTORY = 2
"""The tags on the left that are features."""
MARGIN = 4
"""In training, a win by less than this counts as a mistake."""
_FIRST_SURE = 4
"""The attribute "sure" is this plus the tag or -1, to keep clear of 0 and the sentence's edge."""

_OWN = "word folded long_shape prefix1 prefix3 suffix1 suffix2 suffix3 suffix4 suffix5"
TEMPLATES: tuple[Template, ...] = (
    *(((name, 0),) for name in _OWN.split()),
    *((("folded", shift),) for shift in (-2, -1, 1, 2)),
    *(((name, 1),) for name in ("suffix2", "shape", "sure")),
    (("shape", -1), ("shape", 0)),
    (("sure", -1), ("folded", 0)),
    (("folded", 0), ("sure", 1)),
    (("sure", 1), ("sure", 2)),
)


@dataclass(eq=False)
class PosTagger:
    """`words` always get the tags `sure`. Other tokens get the tag of the highest score.

    `weights` is [features, tags]. `history` is [2, tags + 1, tags], for the two tags before a
    token, with a last row for the sentence's edge. `native` is true if the tagger learnt from the
    entity corpus's own POS column.
    """

    tags: list[str]
    templates: Templates
    words: KeyIndex
    sure: Array
    features: KeyIndex
    weights: Array
    history: Array
    native: bool = False

    def tag(self, tokens: Tokens) -> Column:
        """Each sentence's tags depend on that sentence alone."""
        return self.names.take(self.numbers(tokens))

    def column(self, tokens: Tokens) -> Column:
        """The tags to give an engine that was trained with this tagger.

        A sentence keeps the input's tags if they are of the kind that the corpus had.
        """
        if not self.native or "pos" not in tokens.columns:
            return self.tag(tokens)
        given = tokens.columns["pos"]
        numbers = numbered(given, self.tags)
        if (numbers >= 0).all():
            return given
        strangers = np.diff(offsets_of(numbers < 0)[tokens.sentences])
        return self.names.take(
            np.where(tokens.per_token(strangers > 0), self.numbers(tokens), numbers)
        )

    def accuracy(self, tokens: Tokens) -> float:
        """The percentage of tokens that get the tag of their POS column."""
        tokens = normalised(tokens)
        return 100 * float(np.mean(self.tag(tokens).keys() == tokens.columns["pos"].keys()))

    def numbers(self, tokens: Tokens) -> Array:
        """Each token's tag, as an index into `tags`."""
        tags, table = self._look_up(tokens)
        at, done = np.flatnonzero(tags < 0), 0
        depth = _depth(tokens, at)
        for rows in self.templates.chunks(self.features.find, tokens, at, table):
            part = slice(done, done := done + len(rows))
            _tag(_Unsure(at[part], depth[part], rows), self.weights, self.history, tags)
        return tags

    def _look_up(self, tokens: Tokens) -> tuple[Array, Array]:
        """Each token's sure tag or -1, and the words' attributes."""
        vocabulary = tokens.words.vocabulary
        sure = self._sure_or_none[self.words.find(vocabulary.keys)]
        table = np.column_stack([spelling(vocabulary), (sure + _FIRST_SURE).astype(np.uint64)])
        return sure[tokens.words.ids], table

    @cached_property
    def _sure_or_none(self) -> Array:
        return np.append(self.sure, np.int32(-1))

    @cached_property
    def names(self) -> Column:
        return Column.from_strings(self.tags)

    def state(self) -> store.State:
        keys = {"words": self.words.keys, "features": self.features.keys}
        arrays = {"sure": self.sure, "weights": self.weights, "history": self.history}
        plain = {"tags": self.tags, "templates": self.templates.templates, "native": self.native}
        return plain | keys | arrays

    @classmethod
    def restore(cls, state: store.State) -> "PosTagger":
        store.expect(state, tags=list[str], templates=list[list[tuple[str, int]]], native=bool)
        tags = list(state["tags"])
        words = KeyIndex(store.array(state["words"], np.uint64, None))
        features = KeyIndex(store.array(state["features"], np.uint64, None))
        store.require(tags)
        return cls(
            tags,
            _templates(state["templates"]),
            words,
            store.array(state["sure"], np.int32, len(words), within=(0, len(tags))),
            features,
            store.array(state["weights"], np.float32, len(features), len(tags)),
            store.array(state["history"], np.float32, HISTORY, len(tags) + 1, len(tags)),
            state["native"],
        )

    def save(self, path: PathLike) -> None:
        store.save(path, self.state(), "POS tagger")

    @classmethod
    def load(cls, path: PathLike) -> "PosTagger":
        return store.load(path, "POS tagger", cls.restore)


def train(tokens: Tokens, seed: int = 0) -> PosTagger:
    """Learns from the tokens' "pos" column."""
    tokens = normalised(tokens)
    column, words = tokens.columns["pos"], tokens.words
    count = len(column.vocabulary)
    if not 0 < count <= MAX_TAGS:
        raise SieError(
            f"The POS corpus has {count:,} different tags, and 1 to {MAX_TAGS} are allowed. "
            "Check that each row is a word and its POS tag."
        )
    cells, seen = np.unique(words.ids.astype(np.int64) * count + column.ids, return_counts=True)
    word, tag = np.divmod(cells, count)
    sure = (seen >= SURE_COUNT) & (seen >= SURE_SHARE * np.bincount(words.ids)[word])
    tagger = PosTagger(
        column.vocabulary.strings,
        _templates(TEMPLATES),
        KeyIndex(words.vocabulary.keys[word[sure]]),
        tag[sure].astype(np.int32),
        KeyIndex(),
        np.empty((0, count), np.float32),
        np.empty((HISTORY, count + 1, count), np.float32),
    )
    tags, table = tagger._look_up(tokens)
    at = np.flatnonzero(tags < 0)
    rows = np.concatenate(list(tagger.templates.chunks(tagger.features.add, tokens, at, table)))
    random = np.random.default_rng(seed)
    orders = np.stack([random.permutation(len(at)) for _ in range(EPOCHS)])
    # The history joins the features as two more rows a token, after those of the templates.
    size, depth = len(tagger.features), _depth(tokens, at)
    for back in range(1, HISTORY + 1):
        before = np.where(depth >= back, column.ids.take(at - back, mode="clip"), count)
        rows = np.column_stack([rows, size + (back - 1) * (count + 1) + before])
    slots, weights = _perceptron(rows, column.ids[at], orders, size + HISTORY * (count + 1), count)
    used = np.flatnonzero(slots[:size])
    return replace(
        tagger,
        features=KeyIndex(tagger.features.keys[used]),
        weights=weights[slots[used]],
        history=weights[slots[size:]].reshape(HISTORY, count + 1, count),
    )


def _templates(templates: tuple[Template, ...]) -> Templates:
    parts = [tuple((str(name), int(shift)) for name, shift in template) for template in templates]
    return Templates(parts, (*SPELLING, "sure"))


def numbered(column: Column, tags: list[str]) -> Array:
    """Each token's index into `tags`, or -1."""
    numbers = {tag: number for number, tag in enumerate(tags)}
    return np.array([numbers.get(tag, -1) for tag in column.vocabulary.strings], np.int32)[
        column.ids
    ]


def _depth(tokens: Tokens, at: Array) -> Array:
    """How many tokens of its sentence come before each of `at`."""
    return at - tokens.per_token(tokens.sentences[:-1])[at]


class _Unsure(NamedTuple):
    """The tokens `at`, with their `_depth` and their `rows` of weights: [at, templates], or -1."""

    at: Array
    depth: Array
    rows: Array


@float_kernel
def _tag(tokens: _Unsure, weights: Array, history: Array, tags: Array) -> None:
    """Fills in those tokens' `tags` from left to right. The weights are as in `PosTagger`."""
    at, depth, rows = tokens
    count = weights.shape[1]
    scores = np.empty(count, np.float32)
    for i in range(len(at)):
        last = tags[at[i] - 1] if depth[i] >= 1 else count
        second = tags[at[i] - 2] if depth[i] >= 2 else count
        for tag in range(count):
            scores[tag] = history[0, last, tag] + history[1, second, tag]
        for row in rows[i]:
            if row >= 0:
                for tag in range(count):
                    scores[tag] += weights[row, tag]
        best = 0
        for tag in range(count):
            if scores[tag] > scores[best]:
                best = tag
        tags[at[i]] = best


@float_kernel
def _perceptron(
    rows: Array, gold: Array, orders: Array, size: int, count: int
) -> tuple[Array, Array]:
    """Each of `size` features' slot, and the averaged weights as [slots, count].

    `rows` is [tokens, features], with -1 for none, and `gold` has their tags, each below `count`.
    `orders` is [epochs, tokens]. An update adds to the average by the share of steps left.
    A feature gets a slot at its first update, which most never have. Slot 0 stays empty.
    """
    slots, used = np.zeros(size, np.int32), 1
    weights = np.empty((size + 1, count), np.float32)
    averaged = np.empty((size + 1, count), np.float32)
    scores = np.empty(count, np.float32)
    for tag in range(count):
        weights[0, tag] = averaged[0, tag] = 0
    left = orders.size
    for order in orders:
        for i in order:
            for tag in range(count):
                scores[tag] = 0
            for row in rows[i]:
                if row >= 0 and slots[row]:
                    slot = slots[row]
                    for tag in range(count):
                        scores[tag] += weights[slot, tag]
            scores[gold[i]] -= MARGIN
            best = gold[i]
            for tag in range(count):
                if scores[tag] > scores[best]:
                    best = tag
            if best != gold[i]:
                for row in rows[i]:
                    if row < 0:
                        continue
                    if not slots[row]:
                        slots[row] = used
                        for tag in range(count):
                            weights[used, tag] = averaged[used, tag] = 0
                        used += 1
                    weights[slots[row], gold[i]] += 1
                    weights[slots[row], best] -= 1
                    averaged[slots[row], gold[i]] += left / orders.size
                    averaged[slots[row], best] -= left / orders.size
            left -= 1
    return slots, averaged[:used]
