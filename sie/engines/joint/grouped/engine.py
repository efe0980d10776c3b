"""A tagger of groups of labels, and a labeller for the spans that it finds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.caseless import engine as caseless
from sie.engines.joint.caseless.engine import Caseless
from sie.engines.joint.dense import PLACES
from sie.engines.joint.engine import Joint, decide
from sie.engines.joint.features import Extractor
from sie.engines.joint.grouped.labeller import Weights, keys_of, shared_out
from sie.engines.joint.lattice import Proposals
from sie.kernels.hashing import KeyIndex
from sie.kernels.simd import LANES
from sie.support import store

GROUPS = LANES
_CHUNK = 1024  # spans


@dataclass(eq=False)
class Grouped:
    """`index` numbers the features of the labeller's `weights`."""

    labels: tuple[str, ...]
    tagger: Joint | Caseless
    index: KeyIndex
    weights: Weights
    columns: tuple[str, ...] = ()

    @property
    def extractor(self) -> Extractor:
        return self.tagger.extractor

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        """Unlike `likely`, it never holds a chance for every span and label."""
        spans, least = self.tagger.likely(tokens), self.tagger.threshold if floor is None else floor
        parts = self._labelled(tokens, spans.take(spans.chances.max(axis=1) >= least))
        found = [decide(some, self.labels, least, overlapping=True) for some in parts]
        return TokenSpans.surest(found).relabelled(self.labels)

    def likely(self, tokens: Tokens) -> Proposals:
        return Proposals.joined(list(self._labelled(tokens, self.tagger.likely(tokens))))

    def decided(self, spans: Proposals, floor: float | None = None) -> TokenSpans:
        return decide(spans, self.labels, self.tagger.threshold if floor is None else floor)

    def _labelled(self, tokens: Tokens, spans: Proposals) -> Iterator[Proposals]:
        reading = self.extractor.read(tokens)
        for first in range(0, max(len(spans.start), 1), _CHUNK):
            some = spans.take(slice(first, first + _CHUNK))
            described = keys_of(reading, some)
            described = described._replace(features=self.index.find(described.features))
            chances = shared_out(self.weights, reading, described, np.arange(len(some.start)))
            yield some._replace(chances=chances)

    def state(self) -> store.State:
        labeller = self.weights._asdict() | {"keys": self.index.keys}
        return {"labels": self.labels, "groups": self.tagger.state(), "labeller": labeller}


Tagger = Joint | Caseless | Grouped
"""What finds flat spans without an encoder."""


def restore(state: store.State) -> Tagger:
    if "groups" not in state:
        return caseless.restore(state)
    store.expect(state, labels=list[str], groups=dict, labeller=dict)
    labels, tagger, own = (
        tuple(state["labels"]),
        caseless.restore(state["groups"]),
        state["labeller"],
    )
    index = KeyIndex(store.array(own["keys"], np.uint64, None))
    values = store.array(own["values"], np.float32, None)
    weights = Weights(
        store.offsets(own["offsets"], len(values)),
        store.array(own["labels"], np.int16, len(values), within=(0, len(labels))),
        values,
        store.array(own["dense"], np.float32, PLACES, len(labels), tagger.extractor.width),
        store.array(own["group"], np.int64, len(labels), within=(0, len(tagger.labels))),
    )
    store.require(
        labels and len(tagger.labels) <= GROUPS and len(weights.offsets) == len(index) + 1
    )
    return Grouped(labels, tagger, index, weights)
