"""A tagger that is given text with its capitals restored."""

from dataclasses import dataclass

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint import engine
from sie.engines.joint.caseless.recaser import Recaser
from sie.engines.joint.engine import Joint
from sie.engines.joint.features import Extractor
from sie.engines.joint.lattice import Proposals
from sie.support import store

FINDER_SHARE = 0.5
"""The finder's say in where names are. The tagger trusts capitals, even those that were guessed."""


@dataclass(eq=False)
class Caseless:
    """On ordinary sentences it is its `tagger`."""

    tagger: Joint
    recaser: Recaser
    columns: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tagger.labels

    @property
    def extractor(self) -> Extractor:
        return self.tagger.extractor

    @property
    def threshold(self) -> float:
        return self.tagger.threshold

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        return self.decided(self.likely(tokens), floor)

    def likely(self, tokens: Tokens) -> Proposals:
        if (recased := self.recaser.recased(tokens)) is None:
            return self.tagger.likely(tokens)
        return recased.blended(self.tagger.likely(recased.tokens), FINDER_SHARE)

    def decided(self, spans: Proposals, floor: float | None = None) -> TokenSpans:
        return self.tagger.decided(spans, floor)

    def state(self) -> store.State:
        return {**self.tagger.state(), "recaser": self.recaser.state()}


def around(tagger: Joint, recaser: Recaser | None) -> Joint | Caseless:
    return tagger if recaser is None else Caseless(tagger, recaser)


def restore(state: store.State) -> Joint | Caseless:
    tagger = engine.restore(state)
    return around(tagger, Recaser.of(state, tagger.extractor))
