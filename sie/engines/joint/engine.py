"""A trained joint engine: filters, lattice, second pass."""

from dataclasses import dataclass

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.candidates import describe
from sie.engines.joint.dense import PLACES
from sie.engines.joint.features import Extractor, Reading
from sie.engines.joint.lattice import STATES, Lattice, Proposals
from sie.engines.joint.linear import NO_SCORES
from sie.engines.joint.rescorer import SHARED, Rescorer
from sie.engines.joint.screen import Screen
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel
from sie.kernels.simd import aligned_zeros, padded
from sie.support import store

STEP = 2.0**-8
"""Weights are multiples of this, and are stored as int16."""


@dataclass(eq=False)
class Joint:
    """`index` numbers the rows of the screen and the lattice, `span_index` the rescorer's."""

    labels: tuple[str, ...]
    extractor: Extractor
    index: KeyIndex
    screen: Screen
    lattice: Lattice
    span_index: KeyIndex
    rescorer: Rescorer
    threshold: float
    columns: tuple[str, ...] = ()

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        return self.decided(self.likely(tokens), floor)

    def likely(self, tokens: Tokens) -> Proposals:
        """Every span that the lattice finds likely, with the second pass's probabilities."""
        reading = self.extractor.read(tokens, self.index.find)
        at = self.screen.kept(reading, self.extractor.screen_shifts)
        return self.rescored(reading, self.proposed(reading, at))

    def proposed(self, reading: Reading, at: Array, extra: Array = NO_SCORES) -> Proposals:
        """The lattice's spans among the tokens `at`, whose scores `extra` may add to."""
        if not len(at):
            return Proposals(at, at, np.empty((0, len(self.labels)), np.float32))
        instances = self.extractor.instances(reading, at, self.index.find)
        return self.lattice.propose(instances, np.arange(len(instances.runs) - 1), extra)

    def rescored(self, reading: Reading, spans: Proposals) -> Proposals:
        if not len(spans.start):
            return spans
        chances = self.rescorer.chances(describe(reading, spans, self.span_index.find))
        return Proposals(spans.start, spans.end, chances)

    def decided(self, spans: Proposals, floor: float | None = None) -> TokenSpans:
        return decide(spans, self.labels, self.threshold if floor is None else floor)

    def state(self) -> store.State:
        labels = len(self.labels)
        return {
            "labels": self.labels,
            "extractor": self.extractor.state(),
            "keys": self.index.keys,
            "screen": self.screen._asdict(),
            "weights": _packed(self.lattice.weights, STATES * labels),
            "dense": self.lattice.dense,
            "span_keys": self.span_index.keys,
            "span_weights": _packed(self.rescorer.weights, labels),
            "shared": self.rescorer.shared,
            "span_dense": self.rescorer.dense,
            "threshold": self.threshold,
        }


def decide(spans: Proposals, labels: tuple[str, ...], least: float) -> TokenSpans:
    """The spans with a label that likely, best first, without overlaps."""
    which, label, confidence = _best(spans.chances, float(least))
    best = TokenSpans(spans.start[which], spans.end[which], label, labels, confidence)
    return best.without_overlaps(confidence)


@kernel
def _best(chances: Array, least: float) -> tuple[Array, Array, Array]:
    """The rows whose highest value is at least `least`, with its column and the value."""
    size, count = len(chances), 0
    rows, columns, values = (
        np.empty(size, np.int64),
        np.empty(size, np.int32),
        np.empty(size, np.float32),
    )
    for row in range(size):
        best = 0
        for column in range(chances.shape[1]):
            best = column if chances[row, column] > chances[row, best] else best
        rows[count], columns[count], values[count] = row, best, chances[row, best]
        count += chances[row, best] >= least
    return rows[:count], columns[:count], values[:count]


def restore(state: store.State, extractor: Extractor | None = None) -> Joint:
    """With an `extractor` to share, the state needs none."""
    store.expect(state, labels=list[str], screen=dict, threshold=float)
    store.expect(state["screen"], threshold=float)
    labels = tuple(state["labels"])
    store.require(labels)
    index = KeyIndex(store.array(state["keys"], np.uint64, None))
    span_index = KeyIndex(store.array(state["span_keys"], np.uint64, None))
    screen = store.array(state["screen"]["weights"], np.float32, len(index))
    if extractor is None:
        store.expect(state, extractor=dict)
        extractor = Extractor.restore(state["extractor"])
    width = extractor.vectors.width if extractor.vectors else 0
    return Joint(
        labels,
        extractor,
        index,
        Screen(screen, float(state["screen"]["threshold"])),
        Lattice(
            _unpacked(state["weights"], len(index), STATES * len(labels)),
            store.array(state["dense"], np.float32, PLACES, STATES * len(labels), width),
        ),
        span_index,
        Rescorer(
            _unpacked(state["span_weights"], len(span_index), len(labels)),
            store.array(state["shared"], np.float32, SHARED),
            store.array(state["span_dense"], np.float32, PLACES, len(labels), width),
        ),
        float(state["threshold"]),
    )


def _packed(weights: Array, columns: int) -> Array:
    steps = weights[:, :columns] / np.float32(STEP)
    return np.rint(steps, out=steps).clip(-32767, 32767, out=steps).astype(np.int16)


def _unpacked(steps: Array, rows: int, columns: int) -> Array:
    store.array(steps, np.int16, rows, columns)
    weights = aligned_zeros(rows, padded(columns))
    np.multiply(steps, np.float32(STEP), out=weights[:, :columns])
    return weights
