"""Finds the names in sentences whose capitals say nothing, and restores those capitals."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.joint import engine
from sie.engines.joint.caseless import capitals
from sie.engines.joint.caseless.capitals import INITIAL, NO_CAPITAL, Words
from sie.engines.joint.caseless.lexicon import Lexicon, places
from sie.engines.joint.caseless.picking import picked
from sie.engines.joint.caseless.recased import Recased
from sie.engines.joint.engine import Joint
from sie.engines.joint.features import Extractor
from sie.engines.joint.lattice import Proposals
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel
from sie.support import store

LIKELY_NAME = 0.3
"""The least chance of a span that is written as a name."""

Revision = Callable[[Tokens, Proposals], Proposals]
"""Gives better names, from what the finder read and what it found."""


@dataclass(eq=False)
class Recaser:
    """The `finder` has one label, for any entity. It reads words written as the lexicon's hints."""

    lexicon: Lexicon
    finder: Joint

    def recased(self, tokens: Tokens, revise: Revision | None = None) -> Recased | None:
        """None if every sentence is ordinary."""
        numbers = picked(tokens, self.lexicon)
        if not len(numbers):
            return None
        at, sentences, documents, changed = _excerpt(numbers, tokens.sentences, tokens.documents)
        own = tokens.words.take(at)
        words = Words.of(own.vocabulary)
        rows = self.lexicon.rows(own.vocabulary, words)[own.ids]
        unknown = (rows < 0).nonzero()[0]
        is_shown, shown = _shown(tokens, changed, at[unknown], words.keys[own.ids[unknown]])
        hints = self.lexicon.hints[rows]
        hints[unknown[is_shown]] = np.minimum(shown, INITIAL)
        hinted = Tokens(capitals.written(own.vocabulary, own.ids, hints), sentences, documents)
        names = self.finder.likely(hinted)
        names = revise(hinted, names) if revise else names

        place = places(self.finder.decided(names, LIKELY_NAME), len(at))
        patterns = self.lexicon.patterns[rows, place]
        patterns[unknown[is_shown]] = shown
        if self.lexicon.opens_capitalised:
            opens = capitals.openers(own.ids, sentences, words.cased)
            patterns[opens & (patterns == NO_CAPITAL)] = INITIAL
        restored = capitals.written(own.vocabulary, own.ids, patterns)
        tokens = replace(tokens, words=capitals.spliced(tokens.words, at, restored))
        return Recased(
            tokens, changed, Proposals(at[names.start], at[names.end - 1] + 1, names.chances)
        )

    def state(self) -> store.State:
        return {
            "lexicon": self.lexicon.state(),
            "finder": {**self.finder.state(), "extractor": None},
        }

    @classmethod
    def of(cls, engine_state: store.State, extractor: Extractor) -> "Recaser | None":
        """Restores an engine's recaser, if it has one."""
        if engine_state.get("recaser") is None:
            return None
        store.expect(engine_state, recaser=dict)
        state = engine_state["recaser"]
        store.expect(state, lexicon=dict, finder=dict)
        finder = engine.restore(state["finder"], extractor)
        store.require(len(finder.labels) == 1)
        return cls(Lexicon.restore(state["lexicon"]), finder)


def _shown(tokens: Tokens, changed: Array, at: Array, keys: Array) -> tuple[Array, Array]:
    """Which of the tokens `at` have their word in an ordinary sentence of their document.

    `keys` are their words'. Also returns the patterns of the first such mentions.
    """
    if not len(at) or changed.all() or np.diff(tokens.documents).max() == 1:
        return np.zeros(len(at), bool), np.empty(0, np.uint16)
    words, index = Words.of(tokens.words.vocabulary), KeyIndex(keys)
    ids, group = tokens.words.ids, index.find(words.keys)
    found = _mentions(at, group, len(index), changed, ids, tokens.sentences, tokens.documents)
    return found >= 0, words.patterns[ids[found[found >= 0]]]


@kernel
def _excerpt(
    numbers: Array, sentences: Array, documents: Array
) -> tuple[Array, Array, Array, Array]:
    """The tokens of some sentences, their offsets of sentences and documents, and their mask."""
    at, mask = np.empty(sentences[-1], np.int64), np.zeros(sentences[-1], np.bool_)
    edges, firsts = np.zeros(len(numbers) + 1, np.int64), np.empty(len(numbers) + 1, np.int64)
    size = count = document = 0
    for row in range(len(numbers)):
        firsts[count] = row
        count += documents[document] <= numbers[row]
        while documents[document] <= numbers[row]:
            document += 1
        for token in range(sentences[numbers[row]], sentences[numbers[row] + 1]):
            at[size], mask[token] = token, True
            size += 1
        edges[row + 1] = size
    firsts[count] = len(numbers)
    return at[:size], edges, firsts[: count + 1], mask


@kernel
def _mentions(
    at: Array,
    group: Array,
    groups: int,
    changed: Array,
    ids: Array,
    sentences: Array,
    documents: Array,
) -> Array:
    """For each of the tokens `at`, the first of its document whose word has its `group`, or -1.

    One that is `changed` or opens a sentence does not count.
    """
    found, first = np.empty(len(at), np.int64), np.empty(groups, np.int64)
    for own in range(groups):
        first[own] = -1
    row = 0
    for document in range(len(documents) - 1):
        start, end = sentences[documents[document]], sentences[documents[document + 1]]
        if row == len(at) or at[row] >= end:
            continue
        for sentence in range(documents[document], documents[document + 1]):
            for token in range(sentences[sentence] + 1, sentences[sentence + 1]):
                own = group[ids[token]]
                if own >= 0 and first[own] < start and not changed[token]:
                    first[own] = token
        while row < len(at) and at[row] < end:
            token = first[group[ids[at[row]]]]
            found[row] = token if token >= start else -1
            row += 1
    return found
