"""The second pass: a softmax over each likely span's labels and "no entity".

It starts from the lattice's log odds and corrects them by the span as a whole, and by the labels
of other mentions and neighbours. It learns from lattices that had not seen the spans' documents,
so its probabilities are calibrated.
"""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.candidates import VOICES, Candidates
from sie.engines.joint.dense import PLACES, add_scores, pool, step_down
from sie.engines.joint.linear import LIMIT, descend, thin, total
from sie.kernels.jit import Array, float_kernel
from sie.kernels.simd import LANES, aligned_zeros, padded, save, spread

TIES = 4 + 3 * VOICES
"""Weights that all labels share: on the lattice's own probabilities, and three on each voice."""
_EPOCHS, _RATE, _TIE_RATE, _DROPOUT = 3, 0.06, 0.25, 0.3
_DENSE_RATE = 8.0
_NO_GOLD, _NO_RANDOM = np.empty(0, np.int64), np.zeros(1, np.uint64)


class Rescorer(NamedTuple):
    """float32 `weights` [features, labels padded], `ties` [TIES] and `dense`; 0 changes nothing."""

    weights: Array
    ties: Array
    dense: Array

    @classmethod
    def blank(cls, size: int, labels: int, width: int) -> "Rescorer":
        dense = np.zeros((PLACES, labels, width), np.float32)
        return cls(aligned_zeros(size, padded(labels)), np.zeros(TIES, np.float32), dense)

    def chances(self, spans: Candidates) -> Array:
        """float32 [spans, labels]."""
        return _pass(*self, self.ties, *spans[2:], _NO_GOLD, _NO_GOLD, _NO_RANDOM)

    def learn(self, spans: Candidates, gold: Array, random: np.random.Generator) -> None:
        """`gold` has each span's label, or -1."""
        squares = np.ones(len(self.weights) + TIES + 1, np.float32)
        squares[-1] = 100  # the dense term's
        state = random.integers(2**63, size=1, dtype=np.uint64)
        for _ in range(_EPOCHS):
            _pass(*self, squares, *spans[2:], gold, random.permutation(len(gold)), state)


@float_kernel
def _pass(
    weights: Array,
    ties: Array,
    dense: Array,
    squares: Array,
    chances: Array,
    features: Array,
    votes: Array,
    offsets: Array,
    voters: Array,
    vectors: Array,
    ids: Array,
    stretches: Array,
    gold: Array,
    order: Array,
    random: Array,
) -> Array:
    """Scores every span. With `gold` labels, it visits them in `order` and learns from each."""
    count, labels = chances.shape
    learning, width = len(gold) > 0, weights.shape[1]
    dropout = _DROPOUT if learning else 0.0
    rescored = np.empty((count, labels), np.float32)
    # The first 2 + VOICES inputs differ by label; the rest are the same for all.
    own, common = np.empty((2 + VOICES, labels), np.float32), np.empty(2 + 2 * VOICES, np.float32)
    scores, step = np.empty(width, np.float32), np.zeros(width, np.float32)
    active = np.empty(features.shape[1] + 1, np.int32)
    pooled = np.empty((PLACES, vectors.shape[1]), np.float32)
    for turn in range(count):
        i = order[turn] if learning else turn
        present = thin(features[i], 0, features.shape[1], dropout, random, active, 0)
        for lane in range(0, width, LANES):
            save(scores, lane, total(weights, active, 0, present, lane) * spread(1 / (1 - dropout)))
        if len(vectors):
            pool(vectors, ids, stretches[i], pooled)
            for place in range(PLACES):
                add_scores(dense, place, pooled, place, scores)
        entity = np.float32(0)
        for label in range(labels):
            entity += chances[i, label]
        common[0], common[1] = 1, np.log(entity / max(float(1 - entity), 1e-4))
        for label in range(labels):
            own[0, label] = np.log(max(chances[i, label], np.float32(1e-4)) / entity)
            own[1, label] = chances[i, label]
        for voice in range(VOICES):
            first, last = offsets[i * VOICES + voice], offsets[i * VOICES + voice + 1]
            heard = np.float32(0)
            for label in range(labels):
                vote = np.float32(0)
                for j in range(np.uint64(first), np.uint64(last)):
                    vote += votes[np.uint64(voters[j]), label]
                own[2 + voice, label] = vote
                heard += vote
            for label in range(labels):
                own[2 + voice, label] = (own[2 + voice, label] - heard / labels) / (heard + 0.5)
            places = last - first if voice < VOICES - 1 else heard
            common[2 + 2 * voice] = heard / (places + 0.5)
            common[3 + 2 * voice] = (last - first) / (last - first + 0.5)
        shared, whole = common[1], 1.0
        for j in range(len(common)):
            shared += ties[len(own) + j] * common[j]
        for label in range(labels):
            score = shared + own[0, label] + scores[label]
            for j in range(len(own)):
                score += ties[j] * own[j, label]
            scores[label] = np.exp(np.float32(min(score, LIMIT)))
            whole += scores[label]
        for label in range(labels):
            rescored[i, label] = scores[label] / whole
        if not learning:
            continue
        square = inside = np.float32(0)
        for label in range(labels):
            step[label] = rescored[i, label] - (gold[i] == label)
            square += step[label] * step[label]
            inside += step[label]
        for j in range(TIES):
            slope = np.float32(0)
            for label in range(labels):
                slope += step[label] * (own[j, label] if j < len(own) else common[j - len(own)])
            squares[len(weights) + j] += slope * slope
            ties[j] -= _TIE_RATE * slope / np.sqrt(squares[len(weights) + j])
        for label in range(labels):
            step[label] = _RATE * (step[label] + inside / 2)
        descend(weights, squares, active, 0, present, step, square + inside * inside)
        squares[-1] += square
        step_down(dense, pooled, (0, 1, 2), step, _DENSE_RATE / np.sqrt(squares[-1]))
    return rescored
