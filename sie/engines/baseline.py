"""The look-up baseline: the longest match among the training entities, with its usual label."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.kernels.arrays import offsets_of
from sie.kernels.hashing import START, KeyIndex, mix, probe
from sie.kernels.jit import Array, inline, kernel
from sie.kernels.matching import DEAD_END, NO_MATCH, Matches, longest_matches
from sie.settings import Settings
from sie.support import store


@dataclass(frozen=True)
class Options:
    """The baseline has none."""


@dataclass(eq=False)
class Lookup:
    """`prefixes` has every run of words that begins an entity; `label` is -1 unless it is one.

    An entity's `confidence` is the share of its matches in the training text that were right.
    """

    labels: tuple[str, ...]
    prefixes: KeyIndex
    label: Array
    confidence: Array
    columns: tuple[str, ...] = ()

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        start, end, name = self.matches(tokens)
        return TokenSpans(start, end, self.label[name], self.labels, self.confidence[name])

    def matches(self, tokens: Tokens) -> Matches:
        """The entries are numbers of prefixes."""
        search = _Search(tokens.words.keys(), self.prefixes.slots, self.label)
        return Matches.found_by(_longest, search, tokens.sentences)

    def state(self) -> store.State:
        arrays = {"prefixes": self.prefixes.keys, "label": self.label}
        return {"labels": self.labels, **arrays, "confidence": self.confidence}


def train(data: Examples, settings: Settings, dev: Examples | None = None) -> Lookup:
    settings.applied_to(Options())
    tokens, spans = data.tokens, data.spans
    offsets, prefixes, count = offsets_of(spans.end - spans.start), KeyIndex(), len(spans.labels)
    names = prefixes.add(_prefix_keys(tokens.words.keys(), spans.start, offsets))[offsets[1:] - 1]
    cells, seen = np.unique(names.astype(np.int64) * count + spans.label, return_counts=True)
    order = np.lexsort((-seen, cells // count))
    usual = order[np.unique(cells[order] // count, return_index=True)[1]]
    label = np.full(len(prefixes), -1, np.int32)
    label[cells[usual] // count] = cells[usual] % count

    engine = Lookup(spans.labels, prefixes, label, np.empty(0))
    start, _, name = engine.matches(tokens)
    gold = np.full(len(tokens), -1)
    gold[spans.start] = np.where(spans.label == label[names], names, -1)
    right = np.bincount(name, gold[start] == name, len(label))
    matched = np.bincount(name, minlength=len(label))
    engine.confidence = ((right + 1) / (matched + 2)).astype(np.float32)
    return engine


def blank() -> Lookup:
    """An engine that finds nothing, for a model that has only rules."""
    return Lookup((), KeyIndex(), np.empty(0, np.int32), np.empty(0, np.float32))


def restore(state: store.State) -> Lookup:
    store.expect(state, labels=list[str])
    labels = tuple(state["labels"])
    prefixes = KeyIndex(store.array(state["prefixes"], np.uint64, None))
    label = store.array(state["label"], np.int32, len(prefixes), within=(-1, len(labels)))
    confidence = store.array(state["confidence"], np.float32, len(prefixes), within=(0, 2))
    return Lookup(labels, prefixes, label, confidence)


@kernel
def _prefix_keys(words: Array, start: Array, offsets: Array) -> Array:
    """The keys of each span's first word, its first two words, and so on."""
    keys = np.empty(offsets[-1], np.uint64)
    for span in range(len(start)):
        key = START
        for i in range(offsets[span + 1] - offsets[span]):
            key = keys[offsets[span] + i] = mix(key, words[start[span] + i])
    return keys


class _Search(NamedTuple):
    """A key a token, the slots of the prefixes' KeyIndex, and each prefix's label."""

    words: Array
    slots: Array
    label: Array


@kernel
def _longest(search: _Search, sentences: Array, room: Matches) -> int:
    return longest_matches(_extend, search, START, sentences, room)


@inline
def _extend(search: _Search, key: np.uint64, token: int) -> tuple[np.uint64, int]:
    longer = mix(key, search.words[token])
    prefix = probe(search.slots, longer)[1]
    return longer, DEAD_END if prefix < 0 else NO_MATCH if search.label[prefix] < 0 else prefix
