"""Finds the names in sentences whose capitals say nothing, and restores those capitals."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.joint import engine
from sie.engines.joint.caseless import capitals
from sie.engines.joint.caseless.capitals import INITIAL, NO_CAPITAL, Words
from sie.engines.joint.caseless.lexicon import Lexicon, places
from sie.engines.joint.caseless.picking import picked
from sie.engines.joint.engine import Joint
from sie.engines.joint.features import Extractor
from sie.engines.joint.lattice import Proposals
from sie.kernels.arrays import offsets_of, ranges, row_numbers, row_of
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array
from sie.support import store

LIKELY_NAME = 0.3
"""The least chance of a span that is written as a name."""
_LEAST = 1e-6

Revision = Callable[[Tokens, Proposals], Proposals]
"""Gives better names, from what the finder read and what it found."""


class Recased(NamedTuple):
    """`tokens` with capitals restored at the mask `changed`, and the unlabelled `names` there."""

    tokens: Tokens
    changed: Array
    names: Proposals

    def blended(self, spans: Proposals, share: float) -> Proposals:
        """A tagger's `spans` in these tokens, with a `share` of the say for the `names`."""
        inside = self.changed[spans.start]
        own = spans.take(inside)
        return Proposals.joined([spans.take(~inside), own.blended(self._labelled(own), share)])

    def _labelled(self, spans: Proposals) -> Proposals:
        """Each name with the labels of the `spans` that overlap it, if any do."""
        covered, names = ranges(spans.start, spans.end), self.names
        at, row = np.unique(covered, return_inverse=True)
        votes = np.zeros((len(at), spans.chances.shape[1]), np.float32)
        np.add.at(votes, row, np.repeat(spans.chances, spans.end - spans.start, axis=0))
        first, last = np.searchsorted(at, (names.start, names.end))
        sums = np.zeros((len(first), votes.shape[1]), np.float32)
        np.add.at(sums, row_numbers(offsets_of(last - first)), votes[ranges(first, last)])
        return names._replace(chances=names.chances * sums / (sums.sum(1, keepdims=True) + _LEAST))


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
        at = ranges(tokens.sentences[numbers], tokens.sentences[numbers + 1])
        part = tokens.take_sentences(numbers)
        words = Words.of(part.words.vocabulary)
        rows, changed = self.lexicon.rows(part, words), np.zeros(len(tokens), bool)
        changed[at] = True
        hints = self.lexicon.hints[rows]
        shown, written = _shown(tokens, changed, at[rows < 0])
        shown = np.searchsorted(at, shown)
        hints[shown] = np.minimum(written, INITIAL)
        hinted = capitals.written(part, hints)
        names = self.finder.likely(hinted)
        names = revise(hinted, names) if revise else names
        place = places(self.finder.decided(names, LIKELY_NAME), len(part))
        patterns = self.lexicon.patterns[rows, place]
        patterns[shown] = written
        patterns[capitals.openers(part, words) & (patterns == NO_CAPITAL)] = INITIAL
        names = names._replace(start=at[names.start], end=at[names.end - 1] + 1)
        return Recased(
            capitals.spliced(tokens, at, capitals.written(part, patterns).words), changed, names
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


def _shown(tokens: Tokens, changed: Array, at: Array) -> tuple[Array, Array]:
    """Those of the tokens `at` whose word is in an ordinary sentence of their document too.

    Also returns its pattern at the first such mention.
    """
    if changed.all() or not len(at):
        return at[:0], np.empty(0, np.uint16)
    words, ids = Words.of(tokens.words.vocabulary), tokens.words.ids
    group, telling = KeyIndex(words.keys[ids[at]]).find(words.keys), ~changed
    telling[tokens.sentences[tokens.sentences < len(tokens)]] = False
    others = np.flatnonzero((group >= 0)[ids] & telling)
    if not len(others):
        return at[:0], np.empty(0, np.uint16)
    documents = tokens.sentences[tokens.documents]
    wanted, offered = (
        row_of(documents, own) * len(group) + group[ids[own]] for own in (at, others)
    )
    offered, first = np.unique(offered, return_index=True)
    nearest = np.searchsorted(offered, wanted).clip(max=len(offered) - 1)
    found = offered[nearest] == wanted
    return at[found], words.patterns[ids[others[first[nearest[found]]]]]
