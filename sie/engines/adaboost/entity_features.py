"""What the labeller sees of an entity: its words, the window around it, and lists of names."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.engines.adaboost.lexicon import (
    AFFIXES,
    WINDOW,
    WORD_ATTRIBUTES,
    Lexicon,
    attributes,
    token_table,
    window,
)
from sie.engines.adaboost.options import COLUMNS, GROUPS
from sie.features.attributes import SPELLING, spelling
from sie.features.gazetteer import Gazetteer
from sie.features.templates import Templates
from sie.kernels.arrays import offsets_of, ranges
from sie.kernels.hashing import START, mix, name_key
from sie.kernels.jit import Array, kernel
from sie.support import store

BAG = 5
_BATCH = 4096
_LISTS = {"listed": "gazetteer", "known": "training_gazetteer", "trigger": "triggers"}
_WORD, _LOWER, _FUNCTIONAL, _TYPE = map(
    WORD_ATTRIBUTES.index, ("word", "lower", "functional", "type")
)
_AFFIXES = [SPELLING.index(name) for name in AFFIXES]
_FORMS = np.array([_WORD, _LOWER])


class _Places(NamedTuple):
    """Each span's tokens are `start:end`, in the sentence `low:high`."""

    start: Array
    end: Array
    low: Array
    high: Array


@dataclass(eq=False)
class EntityFeatures:
    """The lists are None where their group is off: the user's, the training set's, the triggers."""

    groups: tuple[str, ...]
    lexicon: Lexicon
    listed: Gazetteer | None
    known: Gazetteer | None
    trigger: Gazetteer | None

    @cached_property
    def _lists(self) -> dict[str, Gazetteer]:
        return {name: getattr(self, name) for name in _LISTS if getattr(self, name)}

    @cached_property
    def _columns(self) -> list[str]:
        return [name for name in COLUMNS if name in self.groups] + list(self._lists)

    @cached_property
    def _templates(self) -> dict[str, Templates]:
        """Those read at the entity's first token, at its last, and at each of its tokens."""
        shifts = {"first": range(-WINDOW, 1), "last": range(WINDOW + 1), "inside": [0]}
        names = attributes([group for group in self.groups if group != "document"])
        found = {}
        for place in shifts:
            templates = window(names, shifts[place])
            found[place] = Templates(templates, WORD_ATTRIBUTES, self._columns, name_key(place))
        return found

    def keys(
        self, tokens: Tokens, words: Array, spans: TokenSpans
    ) -> Iterator[tuple[Array, Array, Array, Array]]:
        """A batch at a time: the spans' starts and ends, and pairs of a span and a key, or 0."""
        lists = {name: _token_labels(names, tokens) for name, names in self._lists.items()}
        table = token_table(tokens, self._columns, **lists)
        for first in range(0, len(spans), _BATCH):
            start, end = spans.start[first : first + _BATCH], spans.end[first : first + _BATCH]
            each, inside = np.arange(len(start)), ranges(start, end)
            owner = np.repeat(each, end - start)
            places = {"first": (each, start), "last": (each, end - 1), "inside": (owner, inside)}
            whole = self._whole(tokens, start, end, inside, words, table)
            blocks = [(each, np.column_stack([np.zeros(len(each), np.uint64), *whole]))]
            for place, (row, at) in places.items():
                blocks.append((row, self._templates[place].keys(tokens, at, words, table)))
            rows = np.concatenate([np.repeat(row, keys.shape[1]) for row, keys in blocks])
            yield start, end, rows, np.concatenate([keys.ravel() for _, keys in blocks])

    def _whole(
        self, tokens: Tokens, start: Array, end: Array, inside: Array, words: Array, table: Array
    ) -> Iterator[Array]:
        """Keys of the entity as a whole, each of shape [spans] or [spans, several]."""
        groups, ids, offsets = self.groups, tokens.words.ids, offsets_of(end - start)
        own = ids[inside]
        if "words" in groups:
            yield sequences(words[own, _WORD], offsets, name_key("form"))
            yield sequences(words[own, _LOWER], offsets, name_key("lower form"))
        if "affixes" in groups:
            yield _named(_spelling(tokens.words, own, offsets)[:, _AFFIXES], "affix")
        if "length" in groups:
            yield _named((end - start).astype(np.uint64), "length")
        if "patterns" in groups:
            yield sequences(words[own, _TYPE], offsets, name_key("type pattern"))
        for column, name in enumerate(self._columns):
            if name in COLUMNS:
                yield sequences(table[inside, column], offsets, name_key(f"{name} pattern"))
            else:
                row, label = self._lists[name].look_up(tokens, start, end)
                yield _named(_label_sets(row, row + 1, label, len(start)), f"whole {name}")
        if "lemma" in groups:
            lemmas = tokens.columns["lemma"].take(inside)
            same = spelling(lemmas.vocabulary)[:, _FORMS][lemmas.ids] == words[np.ix_(own, _FORMS)]
            yield _named(np.minimum.reduceat(same, offsets[:-1]).astype(np.uint64), "is lemma")
        sentence = np.searchsorted(tokens.sentences, start, "right")
        places = _Places(start, end, tokens.sentences[sentence - 1], tokens.sentences[sentence])
        if "bag" in groups:
            yield _bag(ids, words, places, name_key("bag"))
        if self.trigger:
            yield _left_pattern(ids, words, table, places, name_key("trigger pattern"))

    def state(self) -> store.State:
        """Without the user's gazetteer, which both stages share."""
        lists = {name: self._lists[name].state() for name in self._lists if name != "listed"}
        return {"groups": self.groups, "lexicon": self.lexicon.state(), "lists": lists}

    @classmethod
    def restore(cls, state: store.State, gazetteer: Gazetteer | None) -> "EntityFeatures":
        store.expect(state, groups=list[str], lists=dict[str, dict], lexicon=dict)
        groups = tuple(state["groups"])
        store.require(set(groups) <= set(GROUPS["labelling"]))
        store.require(gazetteer or "gazetteer" not in groups)
        lists = {name: Gazetteer.restore(stored) for name, stored in state["lists"].items()}
        lists |= {"listed": gazetteer} if gazetteer else {}
        store.require(all(name in lists for name, group in _LISTS.items() if group in groups))
        used = [lists[name] if group in groups else None for name, group in _LISTS.items()]
        return cls(groups, Lexicon.restore(state["lexicon"]), *used)


def _token_labels(names: Gazetteer, tokens: Tokens) -> Array:
    """A key a token for the labels of the longest name that covers it, or 0."""
    found = names.match(tokens)
    return _label_sets(found.start, found.end, found.label, len(tokens))


def _spelling(words: Column, ids: Array, offsets: Array) -> Array:
    """The spelling of each run of words, written without spaces."""
    chars, edges = words.vocabulary.chars, words.vocabulary.offsets
    cuts = offsets_of(edges[ids + 1] - edges[ids])[offsets]
    whole = Column.from_slices(chars[ranges(edges[ids], edges[ids + 1])], cuts[:-1], cuts[1:])
    return spelling(whole.vocabulary)[whole.ids]


def _named(values: Array, name: str) -> Array:
    """uint64 values as keys, each column's unlike those of any other feature. 0 stays 0."""
    return _salted(np.ascontiguousarray(values).reshape(len(values), -1), name_key(name))


@kernel
def _salted(values: Array, seed: np.uint64) -> Array:
    keys = np.zeros(values.shape, np.uint64)
    for row in range(len(values)):
        for column in range(values.shape[1]):
            if values[row, column]:
                keys[row, column] = mix(mix(seed, column), values[row, column])
    return keys


@kernel
def sequences(values: Array, offsets: Array, seed: np.uint64) -> Array:
    """A key for each row of ragged `values`."""
    keys = np.empty(len(offsets) - 1, np.uint64)
    for row in range(len(keys)):
        keys[row] = seed
        for i in range(offsets[row], offsets[row + 1]):
            keys[row] = mix(keys[row], values[i])
    return keys


@kernel
def _label_sets(start: Array, end: Array, label: Array, size: int) -> Array:
    """A key a position for the labels of the spans over it, or 0."""
    keys = np.zeros(size, np.uint64)
    for span in range(len(start)):
        for at in range(start[span], end[span]):
            keys[at] = mix(keys[at] ^ START, label[span])
    return keys


@kernel
def _bag(ids: Array, words: Array, places: _Places, seed: np.uint64) -> Array:
    """The words on the left and then the right of each span, whatever their distance.

    `ids` are the tokens' rows in `words`, the lexicon's table.
    """
    start, end, low, high = places
    keys = np.zeros((len(start), 2 * BAG), np.uint64)
    for span in range(len(start)):
        for i in range(min(BAG, start[span] - low[span])):
            keys[span, i] = mix(seed, words[ids[start[span] - 1 - i], _LOWER])
        for i in range(min(BAG, high[span] - end[span])):
            keys[span, BAG + i] = mix(seed, words[ids[end[span] + i], _LOWER])
    return keys


@kernel
def _left_pattern(
    ids: Array, words: Array, table: Array, places: _Places, seed: np.uint64
) -> Array:
    """The patterns that lead from each trigger on a span's left, `table`'s last column, to it.

    A trigger stands for its labels, a functional word for itself, and other words are all alike.
    """
    start, _, low, _ = places
    keys = np.zeros((len(start), WINDOW), np.uint64)
    for span in range(len(start)):
        key = seed
        for i in range(min(WINDOW, start[span] - low[span])):
            trigger, word = table[start[span] - 1 - i, -1], ids[start[span] - 1 - i]
            key = mix(key, trigger if trigger else words[word, _FUNCTIONAL] * words[word, _WORD])
            if trigger:
                keys[span, i] = key
    return keys
