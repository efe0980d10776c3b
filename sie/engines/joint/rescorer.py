"""The second pass: a softmax over each likely span's labels and "no entity".

It starts from the lattice's log odds and corrects them by the span as a whole, and by the labels
of other mentions and neighbours. It learns from lattices that had not seen the spans' documents,
so its probabilities are calibrated.
"""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.candidates import Candidates
from sie.engines.joint.context import SOURCES, TOPIC
from sie.engines.joint.dense import PLACES, add_scores, pool, step_down
from sie.engines.joint.linear import LIMIT, adagrad_step, drop_out, random_state, row_sum
from sie.kernels.jit import Array, float_kernel, inline
from sie.kernels.simd import LANES, aligned_zeros, padded, save, spread
from sie.support.parallel import in_steps

# The inputs that have one weight for all labels. These differ by label: the log of its share of
# the span's probability, its probability, and each source's vote for it.
LOG_SHARE, CHANCE, VOTES = range(3)
_BY_LABEL = VOTES + SOURCES
# These do not: 1, the log odds of an entity, and for each source how far it finds any entity and
# whether it is there at all.
ONE, LOG_ODDS, SUPPORT, PRESENCE = range(4)
_COMMON = SUPPORT + 2 * SOURCES
SHARED = _BY_LABEL + _COMMON

_LEAST = 1e-4  # The floor of a probability under a logarithm.
_PRIOR = 0.5  # Votes for nothing, so that one weak voter counts for little.
_EPOCHS, _RATE, _SHARED_RATE, _DENSE_RATE, _DROPOUT = 3, 0.06, 0.25, 8.0, 0.3
_BY_ENTITY = 0.5  # As in `learner`.
_FIRST_DENSE_SQUARE = 100.0
_EACH_PLACE = tuple(range(PLACES))


class Rescorer(NamedTuple):
    """float32 `weights` [features, labels padded], `shared` [SHARED] and `dense`.

    With all of them 0, the lattice's probabilities come out as they went in.
    """

    weights: Array
    shared: Array
    dense: Array

    @classmethod
    def blank(cls, size: int, labels: int, width: int) -> "Rescorer":
        dense = np.zeros((PLACES, labels, width), np.float32)
        return cls(aligned_zeros(size, padded(labels)), np.zeros(SHARED, np.float32), dense)

    def chances(self, spans: Candidates) -> Array:
        """float32 [spans, labels]."""
        return _rescored(self, spans)

    def learn(self, spans: Candidates, gold: Array, random: np.random.Generator) -> None:
        """`gold` has each span's label, or -1."""
        optimiser = _Optimiser(
            np.ones(len(self.weights), np.float32),
            np.ones(SHARED, np.float32),
            np.full(1, _FIRST_DENSE_SQUARE, np.float32),
            random_state(random),
        )
        for _ in range(_EPOCHS):
            for order in in_steps(random.permutation(len(gold))):
                _learn(self, optimiser, spans, gold, order)


class _Optimiser(NamedTuple):
    """AdaGrad's sums of squared gradients, and the state of `drop_out`."""

    squares: Array
    shared_squares: Array
    dense_square: Array
    random: Array


class _Inputs(NamedTuple):
    """One span's inputs, and the `chances` of its labels that follow from them."""

    active: Array
    by_label: Array
    common: Array
    pooled: Array
    chances: Array


@inline
def _room_for(spans: Candidates, width: int) -> _Inputs:
    return _Inputs(
        np.empty(spans.features.shape[1] + 1, np.int32),
        np.empty((_BY_LABEL, spans.chances.shape[1]), np.float32),
        np.empty(_COMMON, np.float32),
        np.empty((PLACES, spans.vectors.shape[1]), np.float32),
        np.empty(width, np.float32),
    )


@inline
def _read_shared(spans: Candidates, span: int, by_label: Array, common: Array) -> None:
    chances, (votes, offsets, voters) = spans.chances, spans.context
    labels, entity = chances.shape[1], np.float32(0)
    for label in range(labels):
        entity += chances[span, label]
    common[ONE], common[LOG_ODDS] = 1, np.log(entity / max(float(1 - entity), _LEAST))
    for label in range(labels):
        by_label[LOG_SHARE, label] = np.log(max(chances[span, label], np.float32(_LEAST)) / entity)
        by_label[CHANCE, label] = chances[span, label]
    for source in range(SOURCES):
        first, last = offsets[span * SOURCES + source], offsets[span * SOURCES + source + 1]
        row, cast = VOTES + source, np.float32(0)
        for label in range(labels):
            vote = np.float32(0)
            for j in range(np.uint64(first), np.uint64(last)):
                vote += votes[np.uint64(voters[j]), label]
            by_label[row, label] = vote
            cast += vote
        for label in range(labels):
            by_label[row, label] = (by_label[row, label] - cast / labels) / (cast + _PRIOR)
        places = cast if source == TOPIC else last - first
        common[SUPPORT + 2 * source] = cast / (places + _PRIOR)
        common[PRESENCE + 2 * source] = (last - first) / (last - first + _PRIOR)


@inline
def _score(
    rescorer: Rescorer, spans: Candidates, span: int, dropout: float, random: Array, inputs: _Inputs
) -> int:
    """Fills `inputs` for a span. Returns how many of its features are active."""
    weights, shared, dense = rescorer
    active, by_label, common, pooled, scores = inputs
    labels, size = by_label.shape[1], spans.features.shape[1]
    count = drop_out(spans.features[span], 0, size, dropout, random, active, 0)
    for lane in range(0, len(scores), LANES):
        save(scores, lane, row_sum(weights, active, 0, count, lane) * spread(1 / (1 - dropout)))
    if len(spans.vectors):
        pool(spans.vectors, spans.ids, spans.stretches[span], pooled)
        for place in range(PLACES):
            add_scores(dense, place, pooled, place, scores)
    _read_shared(spans, span, by_label, common)
    entity, whole = common[LOG_ODDS], 1.0
    for j in range(_COMMON):
        entity += shared[_BY_LABEL + j] * common[j]
    for label in range(labels):
        score = entity + by_label[LOG_SHARE, label] + scores[label]
        for j in range(_BY_LABEL):
            score += shared[j] * by_label[j, label]
        scores[label] = np.exp(np.float32(min(score, LIMIT)))
        whole += scores[label]
    for label in range(labels):
        scores[label] /= whole
    return count


@float_kernel
def _rescored(rescorer: Rescorer, spans: Candidates) -> Array:
    inputs, random = _room_for(spans, rescorer.weights.shape[1]), np.empty(1, np.uint64)
    found, chances = np.empty(spans.chances.shape, np.float32), inputs.chances
    for span in range(len(found)):
        _score(rescorer, spans, span, 0.0, random, inputs)
        for label in range(spans.chances.shape[1]):
            found[span, label] = chances[label]
    return found


@float_kernel
def _learn(
    rescorer: Rescorer, optimiser: _Optimiser, spans: Candidates, gold: Array, order: Array
) -> None:
    """An AdaGrad step on the log loss of each span in `order`."""
    weights, shared, dense = rescorer
    squares, shared_squares, dense_square, random = optimiser
    inputs = _room_for(spans, weights.shape[1])
    active, by_label, common, pooled, chances = inputs
    labels, step = by_label.shape[1], np.zeros(weights.shape[1], np.float32)
    for span in order:
        count = _score(rescorer, spans, span, _DROPOUT, random, inputs)
        square = entity = np.float32(0)
        for label in range(labels):
            step[label] = chances[label] - (gold[span] == label)
            square += step[label] * step[label]
            entity += step[label]
        for j in range(SHARED):
            slope = np.float32(0)
            for label in range(labels):
                value = by_label[j, label] if j < _BY_LABEL else common[j - _BY_LABEL]
                slope += step[label] * value
            shared_squares[j] += slope * slope
            shared[j] -= _SHARED_RATE * slope / np.sqrt(shared_squares[j])
        for label in range(labels):
            step[label] = _RATE * (step[label] + _BY_ENTITY * entity)
        adagrad_step(weights, squares, active, 0, count, step, square + entity * entity)
        dense_square[0] += square
        step_down(dense, pooled, _EACH_PLACE, step, _DENSE_RATE / np.sqrt(dense_square[0]))
