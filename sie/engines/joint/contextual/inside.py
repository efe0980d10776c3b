"""Nested entities with an encoder, whose vectors the inner tagger then reads too."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.contextual import gate
from sie.engines.joint.contextual.cascade import Cascade
from sie.engines.joint.contextual.reader import Reader
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.nesting import Insides, Nested, surroundings
from sie.features.encoder.model import Encoder
from sie.kernels.arrays import ranges
from sie.support import store


@dataclass(eq=False)
class NestedCascade(Nested):
    """`reader` is to the inner tagger what a cascade's is to its fast one."""

    outer: Cascade
    reader: Reader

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
        scores = self.outer.scores(gate.excerpt(tokens, at), self.reader.head)

        def refined(insides: Insides, quick: Proposals) -> Proposals:
            own = scores[np.searchsorted(at, insides.source)]
            return self.reader.revised(insides.tokens, quick, np.ones(len(own), bool), own)

        floor = self.reader.full.threshold if floor is None else floor
        return self.inner.within(tokens, outer, floor, refined)

    def state(self) -> store.State:
        return super().state() | self.reader.state()

    @classmethod
    def around(cls, nested: Nested, state: store.State) -> "NestedCascade":
        """Restores what this adds to `nested`, whose outer engine has an encoder."""
        outer = cast(Cascade, nested.outer)
        reader = Reader.restore(state, nested.inner.tagger, outer.encoder.width)
        store.require(reader.full.labels == outer.labels)
        return cls(outer, nested.inner, reader)
