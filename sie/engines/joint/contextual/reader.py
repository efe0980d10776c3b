"""A tagger that adds what an encoder makes of each token to its own features."""

from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.joint import engine
from sie.engines.joint.contextual import gate, labeller
from sie.engines.joint.contextual.head import Head
from sie.engines.joint.engine import Joint
from sie.engines.joint.grouped.engine import Tagger
from sie.engines.joint.lattice import Proposals
from sie.kernels.jit import Array
from sie.support import store


class Reader(NamedTuple):
    """`full` adds the `head`'s scores to its lattice's, and has no filters of its own.

    `mix` is the labeller's. The fast tagger in front keeps a share `blend` of the say.
    """

    full: Joint
    head: Head
    mix: tuple[float, float]
    blend: float

    def revised(self, tokens: Tokens, quick: Proposals, sent: Array, scores: Array) -> Proposals:
        """The fast tagger's `quick` spans, after the head's `scores` for the mask `sent`."""
        (states, labels), at = self.head.parted(scores), np.flatnonzero(sent)
        reading = self.full.extractor.read(tokens)
        spans = self.full.proposer.proposed(reading, at, states)
        opinion = labeller.opinions(labels, np.searchsorted(at, spans.start), spans)
        # The second pass draws on the whole document: the fast spans stand in for what is unsent.
        sure = quick.take(~gate.touching(quick, sent))
        spans = Proposals.joined([labeller.mixed(spans, opinion, self.mix), sure])
        return self.full.rescored(reading, spans).blended(quick, self.blend)

    def state(self) -> store.State:
        full = {**self.full.state(), "extractor": None}
        return {**self._asdict(), "full": full, "head": self.head.state()}

    @classmethod
    def restore(cls, state: store.State, fast: Tagger, width: int) -> "Reader":
        """It shares the lists and word vectors of `fast`. `width` is the encoder's."""
        store.expect(state, full=dict, head=dict, mix=tuple[float, float], blend=float)
        full = engine.restore(state["full"], fast.extractor)
        store.require(full.labels == fast.labels and 0 <= state["blend"] <= 1)
        head = Head.restore(state["head"], width, len(fast.labels))
        return cls(full, head, tuple(state["mix"]), state["blend"])
