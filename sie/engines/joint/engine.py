"""A trained joint engine: filters, lattice, second pass."""

from dataclasses import dataclass

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint import first_pass
from sie.engines.joint.dense import PLACES, scores_of, windows
from sie.engines.joint.features import Extractor, Reading, Text, read
from sie.engines.joint.first_pass import FirstPass
from sie.engines.joint.lattice import FLOOR, STATES, Lattice, Proposals
from sie.engines.joint.linear import NO_SCORES
from sie.engines.joint.rescorer import SHARED, Rescorer, rescored, rescored_chances
from sie.engines.joint.screen import NEVER, Screen
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, float_kernel, kernel
from sie.kernels.simd import aligned_zeros, padded
from sie.support import store


@dataclass(eq=False)
class Proposer:
    """The filters and the lattice, whose rows `index` numbers. Its weights are int16."""

    index: KeyIndex
    screen: Screen
    lattice: Lattice

    def __post_init__(self) -> None:
        labels = self.lattice.dense.shape[1] // STATES
        self.arrays = FirstPass(self.index.slots, *self.screen, self.lattice.weights, labels, FLOOR)

    def kept(self, reading: Reading) -> Array:
        """The positions of the tokens that pass the filters."""
        return first_pass.kept_tokens(self.arrays, reading)

    def proposed(self, reading: Reading, at: Array, extra: Array = NO_SCORES) -> Proposals:
        """The lattice's spans among the tokens `at`, whose scores `extra` may add to."""
        (weights, dense), text = self.lattice, reading.text
        if len(text.vectors):
            own = scores_of(dense, text.vectors, windows(text, at), weights.shape[1])
            extra = own + extra if len(extra) else own
        return first_pass.likely_spans(self.arrays, reading, at, extra)


@dataclass(eq=False)
class Joint:
    """`span_index` numbers the rescorer's rows."""

    labels: tuple[str, ...]
    extractor: Extractor
    proposer: Proposer
    span_index: KeyIndex
    rescorer: Rescorer
    threshold: float
    columns: tuple[str, ...] = ()

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        return self.decided(self.likely(tokens), floor)

    def likely(self, tokens: Tokens) -> Proposals:
        """Every span that the lattice finds likely, with the second pass's probabilities."""
        if not self.extractor.vectors:
            text = self.extractor.text(tokens)
            return Proposals(*_likely(self.proposer.arrays, self.rescorer, text))
        reading = self.extractor.read(tokens)
        return self.rescored(reading, self.proposer.proposed(reading, self.proposer.kept(reading)))

    def rescored(self, reading: Reading, spans: Proposals) -> Proposals:
        return spans._replace(chances=rescored_chances(self.rescorer, reading, spans))

    def decided(self, spans: Proposals, floor: float | None = None) -> TokenSpans:
        return decide(spans, self.labels, self.threshold if floor is None else floor)

    def state(self) -> store.State:
        labels, first = len(self.labels), self.proposer
        return {
            "labels": self.labels,
            "extractor": self.extractor.state(),
            "keys": first.index.keys,
            "screen": first.screen._asdict(),
            "weights": np.ascontiguousarray(first.lattice.weights[:, : STATES * labels]),
            "dense": first.lattice.dense,
            "span_keys": self.span_index.keys,
            "span_weights": np.ascontiguousarray(self.rescorer.weights[:, :labels]),
            "shared": self.rescorer.shared,
            "span_dense": self.rescorer.dense,
            "threshold": self.threshold,
        }


@float_kernel
def _likely(first: FirstPass, second: Rescorer, text: Text) -> tuple[Array, Array, Array]:
    """Both passes in one call, since for one sentence each call costs as much as the work."""
    reading = read(text)
    rows = first_pass.word_rows(first, reading)
    at = first_pass.screened(first, reading, rows)
    spans = first_pass.proposed(first, reading, rows, at, np.empty((0, 0), np.float32))
    return spans.start, spans.end, rescored(second, reading, spans)


def decide(
    spans: Proposals, labels: tuple[str, ...], least: float, overlapping: bool = False
) -> TokenSpans:
    """The spans with a label that likely. Unless `overlapping`, of two that overlap the best."""
    start, end, label, confidence, overlap = _best(*spans, float(least))
    best = TokenSpans(start, end, label, labels, confidence)
    return best.without_overlaps(confidence) if overlap and not overlapping else best


@kernel
def _best(
    start: Array, end: Array, chances: Array, least: float
) -> tuple[Array, Array, Array, Array, bool]:
    """The spans whose highest chance is at least `least`, with its label and that chance.

    Last comes whether any two of them overlap.
    """
    size, count, overlap = len(chances), 0, False
    starts, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    labels, values = np.empty(size, np.int32), np.empty(size, np.float32)
    for row in range(size):
        best = 0
        for label in range(chances.shape[1]):
            best = label if chances[row, label] > chances[row, best] else best
        if chances[row, best] >= least:
            overlap |= count > 0 and start[row] < ends[count - 1]
            starts[count], ends[count] = start[row], end[row]
            labels[count], values[count] = best, chances[row, best]
            count += 1
    return starts[:count], ends[:count], labels[:count], values[:count], overlap


def restore(state: store.State, extractor: Extractor | None = None) -> Joint:
    """With an `extractor` to share, the state needs none."""
    store.expect(state, labels=list[str], screen=dict, threshold=float)
    store.expect(state["screen"], threshold=float, hopeless=float)
    store.require(NEVER <= state["screen"]["hopeless"] < 0)
    labels = tuple(state["labels"])
    store.require(labels)
    index = KeyIndex(store.array(state["keys"], np.uint64, None))
    span_index = KeyIndex(store.array(state["span_keys"], np.uint64, None))
    screen = store.array(state["screen"]["weights"], np.float32, len(index))
    if extractor is None:
        store.expect(state, extractor=dict)
        extractor = Extractor.restore(state["extractor"])
    lattice = Lattice(
        _padded(state["weights"], len(index), STATES * len(labels)),
        store.array(state["dense"], np.float32, PLACES, STATES * len(labels), extractor.width),
    )
    rescorer = Rescorer(
        span_index.slots,
        _padded(state["span_weights"], len(span_index), len(labels)),
        store.array(state["shared"], np.float32, SHARED),
        store.array(state["span_dense"], np.float32, PLACES, len(labels), extractor.width),
    )
    levels = (float(state["screen"][name]) for name in ("threshold", "hopeless"))
    proposer = Proposer(index, Screen(screen, *levels), lattice)
    return Joint(labels, extractor, proposer, span_index, rescorer, float(state["threshold"]))


def _padded(steps: Array, rows: int, columns: int) -> Array:
    store.array(steps, np.int16, rows, columns)
    weights = aligned_zeros(rows, padded(columns), np.int16)
    weights[:, :columns] = steps
    return weights
