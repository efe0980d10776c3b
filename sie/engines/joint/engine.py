"""A trained joint engine: filters, lattice, second pass."""

from dataclasses import dataclass

import numpy as np

from sie import store
from sie.engines.joint.candidates import describe
from sie.engines.joint.features import Extractor, Instances
from sie.engines.joint.lattice import likely_spans
from sie.engines.joint.rescorer import TIES, Rescorer
from sie.engines.joint.screen import Screen
from sie.hashing import KeyIndex
from sie.jit import Array
from sie.simd import aligned_zeros, padded
from sie.spans import Spans
from sie.tokens import Tokens

FLOOR = 0.02
"""The least probability in the lattice at which a span reaches the second pass."""
STEP = 2.0**-8
"""Weights are multiples of this, and are stored as int16."""


@dataclass(eq=False)
class Joint:
    """`index` numbers the rows of `weights` and of the screen, `span_index` the rescorer's."""

    labels: tuple[str, ...]
    extractor: Extractor
    index: KeyIndex
    screen: Screen
    weights: Array
    span_index: KeyIndex
    rescorer: Rescorer
    threshold: float
    columns: tuple[str, ...] = ()

    def find(self, tokens: Tokens, floor: float | None = None) -> Spans:
        reading = self.extractor.read(tokens, self.index.find)
        at = self.screen.kept(reading, self.extractor.screen_shifts)
        instances = self.extractor.instances(reading, at, self.index.find)
        every = np.arange(len(instances.runs) - 1)
        start, end, chances = propose(self.weights, instances, every, len(self.labels))
        if len(start):
            chances = self.rescorer.chances(
                describe(reading, start, end, chances, self.span_index.find)
            )
        confidence = chances.max(axis=1)
        spans = Spans(start, end, chances.argmax(axis=1).astype(np.int32), self.labels, confidence)
        spans = spans.take(confidence >= (self.threshold if floor is None else floor))
        return spans.without_overlaps(spans.confidence)

    def state(self) -> store.State:
        labels = len(self.labels)
        return {
            "labels": self.labels,
            "extractor": self.extractor.state(),
            "keys": self.index.keys,
            "screen": self.screen._asdict(),
            "weights": packed(self.weights, 4 * labels),
            "span_keys": self.span_index.keys,
            "span_weights": packed(self.rescorer.weights, labels),
            "ties": self.rescorer.ties,
            "threshold": self.threshold,
        }


def restore(state: store.State) -> Joint:
    labels = tuple(map(str, state["labels"]))
    store.require(labels)
    index = KeyIndex(store.array(state["keys"], np.uint64, None))
    span_index = KeyIndex(store.array(state["span_keys"], np.uint64, None))
    screen = store.array(state["screen"]["weights"], np.float32, len(index))
    return Joint(
        labels,
        Extractor.restore(state["extractor"]),
        index,
        Screen(screen, float(state["screen"]["threshold"])),
        _unpacked(state["weights"], len(index), 4 * len(labels)),
        span_index,
        Rescorer(
            _unpacked(state["span_weights"], len(span_index), len(labels)),
            store.array(state["ties"], np.float32, TIES),
        ),
        float(state["threshold"]),
    )


def propose(
    weights: Array, instances: Instances, runs: Array, labels: int
) -> tuple[Array, Array, Array]:
    """The starts, ends and label probabilities of the likely spans in those runs."""
    edges, chances = likely_spans(weights, *instances[1:], runs, labels, FLOOR)
    return instances.at[edges[:, 0]], instances.at[edges[:, 1]] + 1, chances


def packed(weights: Array, columns: int) -> Array:
    steps = weights[:, :columns] / np.float32(STEP)
    return np.rint(steps, out=steps).clip(-32767, 32767, out=steps).astype(np.int16)


def _unpacked(steps: Array, rows: int, columns: int) -> Array:
    store.array(steps, np.int16, rows, columns)
    weights = aligned_zeros(rows, padded(columns))
    np.multiply(steps, np.float32(STEP), out=weights[:, :columns])
    return weights
