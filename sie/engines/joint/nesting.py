"""Entities inside entities: a second, small tagger reads the inside of each one that is found.

This is filtering again. The inner tagger sees only entities of the labels that held others in
training, each as a sentence of its own, and then likewise what it has found in them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sie.data import levels
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.engines.joint.grouped import engine
from sie.engines.joint.grouped.engine import Tagger
from sie.engines.joint.lattice import Proposals
from sie.kernels.arrays import offsets_of, ranges, row_of
from sie.kernels.jit import Array
from sie.support import store

if TYPE_CHECKING:
    from sie.engines import Engine

CONTEXT = 2
"""Words that are read on each side of an entity, where a span may have several labels."""
# A mark is a letter for the label and an ending for the side, so that features see both and each.
_FIRST_LETTER, _OPENS, _CLOSES = ord("一"), "<<<", ">>>"
_AROUND = "|||{}|||"
"""A word of context is disguised, or a name there would be learnt as no entity."""


class Insides(NamedTuple):
    """A sentence for each of some spans. Adding its `shift` moves a token there from the text.

    `source` has the place in the text of each token, or outside the span that of a word near it.
    """

    tokens: Tokens
    shift: Array
    source: Array

    @classmethod
    def of(cls, tokens: Tokens, spans: TokenSpans, context: int) -> "Insides":
        """Each span's words between marks of its label, and `context` words around those."""
        first, last = surroundings(tokens, spans, context)
        offsets = offsets_of(last - first + 2)
        shift = offsets[:-1] - first + 1
        before, after = ranges(first, spans.start), ranges(spans.end, last)
        around = tokens.words.take(np.append(before, after))
        marks = [chr(_FIRST_LETTER + label) for label in range(len(spans.labels))]
        words = Column.concatenate(
            [
                tokens.words.take(ranges(spans.start, spans.end)),
                spelt([mark + _OPENS for mark in marks], spans.label),
                spelt([mark + _CLOSES for mark in marks], spans.label),
                spelt(list(map(_AROUND.format, around.vocabulary.strings)), around.ids),
            ]
        )
        opening, closing = spans.start + shift - 1, spans.end + shift
        places = [ranges(opening + 1, closing), opening, closing]
        places += [ranges(offsets[:-1], opening), ranges(closing + 1, offsets[1:])]
        words = words.take(np.argsort(np.concatenate(places)))
        marked, sizes = Tokens(words, offsets, np.arange(len(offsets))), np.diff(offsets)
        low, high = surroundings(tokens, spans, context + 1)
        source = np.arange(len(words)) - shift.repeat(sizes)
        return cls(marked, shift, source.clip(low.repeat(sizes), high.repeat(sizes) - 1))


Refine = Callable[[Insides, Proposals], Proposals]


def surroundings(tokens: Tokens, spans: TokenSpans, context: int) -> tuple[Array, Array]:
    """The edges of each span with `context` tokens of its sentence on either side."""
    sentence = row_of(tokens.sentences, spans.start)
    first, last = tokens.sentences[sentence], tokens.sentences[sentence + 1]
    return np.maximum(spans.start - context, first), np.minimum(spans.end + context, last)


def spelt(strings: list[str], ids: Array) -> Column:
    column = Column.from_strings(strings)
    return Column(column.ids[ids], column.vocabulary)


class Habits(NamedTuple):
    """How training's spans nest, as masks over the labels.

    `holds`: it had a shorter span inside. `shares` [outer, inner]: the two were on one span.
    """

    holds: Array
    shares: Array

    @classmethod
    def of(cls, tiers: list[TokenSpans]) -> "Habits":
        size = len(tiers[0].labels)
        holds, shares = np.zeros(size, bool), np.zeros((size, size), bool)
        for outer, inner in pairwise(tiers):
            outer = outer.take(levels.parents(outer, inner))
            is_whole = (outer.start == inner.start) & (outer.end == inner.end)
            holds[outer.label[~is_whole]] = True
            shares[outer.label[is_whole], inner.label[is_whole]] = True
        return cls(holds, shares)

    @property
    def context(self) -> int:
        return CONTEXT * bool(self.shares.any())

    def may_hold(self, spans: TokenSpans) -> Array:
        has_parts = spans.end - spans.start > 1
        return (self.holds[spans.label] & has_parts) | np.any(self.shares, axis=1)[spans.label]


@dataclass(eq=False)
class Inner:
    """Finds up to `depth` levels of spans inside given ones."""

    tagger: Tagger
    habits: Habits
    depth: int

    def holders(self, spans: TokenSpans) -> TokenSpans:
        """Those of any model's spans that may hold others, under this one's labels."""
        spans = spans.with_confidence().relabelled(self.tagger.labels)
        return spans.take((spans.label >= 0) & self.habits.may_hold(spans))

    def within(
        self, tokens: Tokens, outer: TokenSpans, floor: float | None, refine: Refine | None = None
    ) -> TokenSpans:
        """The spans inside the flat `outer` ones. None is surer than the one that holds it."""
        found = [(level := self.holders(outer)).take(slice(0))]
        while len(level) and len(found) <= self.depth:
            found.append(self._children(tokens, level, floor, refine))
            level = self.holders(found[-1])
        return levels.together(*found)

    def _children(
        self, tokens: Tokens, parents: TokenSpans, floor: float | None, refine: Refine | None
    ) -> TokenSpans:
        insides = Insides.of(tokens, parents, self.habits.context)
        likely = self.tagger.likely(insides.tokens)
        likely = refine(insides, likely) if refine else likely
        parent = row_of(insides.tokens.sentences, likely.start)
        start, end = likely.start - insides.shift[parent], likely.end - insides.shift[parent]
        first, last, label = parents.start[parent], parents.end[parent], parents.label[parent]
        is_whole = (start == first) & (end == last)
        allowed = np.where(is_whole[:, None], self.habits.shares[label], True)
        likely = likely._replace(start=start, end=end, chances=likely.chances * allowed)
        found = self.tagger.decided(likely.take((start >= first) & (end <= last)), floor)
        found = found.take(chances_of(found) > 0)
        limit = chances_of(parents)[levels.parents(parents, found)]
        return replace(found, confidence=np.minimum(chances_of(found), limit))

    def state(self) -> store.State:
        return {"tagger": self.tagger.state(), **self.habits._asdict(), "depth": self.depth}

    @classmethod
    def restore(cls, state: store.State) -> "Inner":
        store.expect(state, tagger=dict, depth=int)
        store.require(0 < state["depth"] <= levels.MAX_DEPTH)
        tagger = engine.restore(state["tagger"])
        size = len(tagger.labels)
        holds = store.array(state["holds"], np.bool_, size)
        shares = store.array(state["shares"], np.bool_, size, size)
        return cls(tagger, Habits(holds, shares), state["depth"])


@dataclass(eq=False)
class Nested:
    """An engine that finds flat spans, and an `inner` tagger for what they hold."""

    outer: "Engine"
    inner: Inner
    nests = True

    @property
    def labels(self) -> tuple[str, ...]:
        return self.outer.labels

    @property
    def columns(self) -> tuple[str, ...]:
        return self.outer.columns

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        outer = self.outer.find(tokens, floor)
        return levels.together(outer, self.within(tokens, outer, floor))

    def within(self, tokens: Tokens, outer: TokenSpans, floor: float | None) -> TokenSpans:
        return self.inner.within(tokens, outer, floor)

    def state(self) -> store.State:
        return {"outer": self.outer.state(), "inner": self.inner.state()}

    @classmethod
    def restore(
        cls, state: store.State, restore_outer: Callable[[store.State], "Engine"]
    ) -> "Nested":
        store.expect(state, outer=dict, inner=dict)
        store.require("outer" not in state["outer"])
        nested = cls(restore_outer(state["outer"]), Inner.restore(state["inner"]))
        store.require(nested.labels == nested.inner.tagger.labels)
        return nested


def chances_of(spans: TokenSpans) -> Array:
    return np.ones(len(spans), np.float32) if spans.confidence is None else spans.confidence
