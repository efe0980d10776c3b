"""Nested entities with an encoder, whose vectors the inner tagger then reads too."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint import engine
from sie.engines.joint.contextual import gate, labeller
from sie.engines.joint.contextual.cascade import Cascade
from sie.engines.joint.contextual.head import Head
from sie.engines.joint.engine import Joint
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.nesting import Insides, Nested, surroundings
from sie.features.encoder.model import Encoder
from sie.kernels.arrays import ranges
from sie.support import store

_BLEND = 0.2
"""The fast inner tagger's share of the say."""


@dataclass(eq=False)
class NestedCascade(Nested):
    """`full`, `head` and `mix` are to the inner tagger what a cascade's are to its fast one."""

    outer: Cascade
    full: Joint
    head: Head
    mix: tuple[float, float]

    @property
    def effort(self) -> str:
        return self.outer.effort

    @property
    def encoder(self) -> Encoder:
        return self.outer.encoder

    def using(self, effort: str | None, threads: int | None) -> "NestedCascade":
        return replace(self, outer=self.outer.using(effort, threads))

    def within(self, tokens: Tokens, outer: TokenSpans, floor: float | None) -> TokenSpans:
        """The text around the spans is encoded once, for every depth."""
        outer = self.inner.holders(outer)
        if self.effort == "fast" or not len(outer):
            return super().within(tokens, outer, floor)
        at = np.unique(ranges(*surroundings(tokens, outer, gate.CONTEXT)))
        scores = self.outer.scores(gate.excerpt(tokens, at), self.head)

        def refined(insides: Insides, quick: Proposals) -> Proposals:
            states, labels = self.head.parted(scores[np.searchsorted(at, insides.source)])
            reading = self.full.extractor.read(insides.tokens)
            spans = self.full.proposer.proposed(reading, np.arange(len(states)), states)
            spans = labeller.mixed(spans, labeller.opinions(labels, spans.start, spans), self.mix)
            return self.full.rescored(reading, spans).blended(quick, _BLEND)

        floor = self.full.threshold if floor is None else floor
        return self.inner.within(tokens, outer, floor, refined)

    def state(self) -> store.State:
        full = self.full.state() | {"extractor": None}  # It is the fast inner tagger's.
        return super().state() | {"full": full, "head": self.head.state(), "mix": self.mix}

    @classmethod
    def around(cls, nested: Nested, state: store.State) -> "NestedCascade":
        """Restores what this adds to `nested`, whose outer engine has an encoder."""
        store.expect(state, full=dict, head=dict, mix=tuple[float, float])
        outer = cast(Cascade, nested.outer)
        full = engine.restore(state["full"], nested.inner.tagger.extractor)
        store.require(full.labels == outer.labels)
        head = Head.restore(state["head"], outer.encoder.width, len(full.labels))
        return cls(outer, nested.inner, full, head, tuple(state["mix"]))
