from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie.data.tokens import Tokens
from sie.engines.joint import learner
from sie.engines.joint.features import Extractor
from sie.engines.joint.first_pass import FirstPass, likely_spans
from sie.engines.joint.instances import Instances
from sie.engines.joint.lattice import Lattice
from sie.engines.joint.linear import Dropout
from sie.engines.joint.screen import NEVER
from sie.kernels.hashing import KeyIndex
from sie.kernels.simd import padded

NOTHING, NO_WINDOW = np.empty((0, 0), np.float32), np.empty((0, 3), np.int32)


def paths(length, labels):
    """Every set of spans without overlaps, with its state a token: 0 outside."""
    if not length:
        yield (), ()
        return
    for spans, states in paths(length - 1, labels):
        yield spans, (*states, 0)
    for size, label in product(range(1, length + 1), range(labels)):
        own = (4,) if size == 1 else (1, *[2] * (size - 2), 3)
        for spans, states in paths(length - size, labels):
            yield (
                (*spans, (length - size, length - 1, label)),
                (*states, *(4 * label + s for s in own)),
            )


def path_score(scores, states):
    return sum(float(scores[t, state - 1]) for t, state in enumerate(states) if state)


def one_run(length, vectors=NOTHING, window=NO_WINDOW):
    """Token t has feature t alone."""
    features = np.arange(length + 1), np.arange(length, dtype=np.int32)
    return Instances(np.arange(length), *features, np.array([0, length]), vectors, window)


def spans_by(scores, labels, floor):
    """Those of one sentence with these scores, by a lattice that has no features."""
    weights = np.zeros((0, scores.shape[1]), np.int16)
    model = FirstPass(KeyIndex().slots, np.zeros(0, np.float32), 0.0, NEVER, weights, labels, floor)
    reading = Extractor().read(Tokens.from_lists([["a"] * len(scores)]))
    return likely_spans(model, reading, np.arange(len(scores)), scores)


def random_scores(seed, length, labels, spread):
    scores = np.zeros((length, padded(4 * labels)), np.float32)
    scores[:, : 4 * labels] = np.random.default_rng(seed).normal(0, spread, (length, 4 * labels))
    return scores


@given(st.integers(0, 999), st.integers(1, 5), st.integers(1, 3), st.sampled_from([0.5, 3, 10]))
def test_span_probabilities_equal_those_by_enumeration(seed, length, labels, spread):
    scores = random_scores(seed, length, labels, spread)
    expected = np.zeros((length, length, labels))
    whole = 0
    for spans, states in paths(length, labels):
        whole += (weight := np.exp(path_score(scores, states)))
        for span in spans:
            expected[span] += weight
    start, end, chances = spans_by(scores, labels, 1e-4)
    found = np.zeros_like(expected)
    found[start, end - 1] = chances
    np.testing.assert_allclose(found, expected / whole, atol=3e-4)


@pytest.mark.parametrize("gold", [(0, 1, 3, 8), (5, 6, 7, 0), (4, 4, 0, 0)])
def test_a_step_follows_the_gradient_by_finite_differences(gold):
    length, labels, width = 4, 2, 3
    random = np.random.default_rng(1)
    weights = random_scores(2, length, labels, 1.0)
    dense = random.normal(0, 0.3, (3, 8, width)).astype(np.float32)
    vectors = random.normal(0, 1, (length, width)).astype(np.float32)
    window = random.integers(length, size=(length, 3), dtype=np.int32)

    def loss(weights, dense):
        scores = weights + np.einsum("psw,tpw->ts", dense, vectors[window])
        terms = []
        for _, states in paths(length, labels):
            wrong = [right for right, state in zip(gold, states, strict=True) if right != state]
            margin = sum(learner.MISS if right else learner.SPURIOUS for right in wrong)
            terms.append(path_score(scores, states) + margin)
        return np.logaddexp.reduce(terms) - path_score(scores, gold)

    def slopes(which):
        point = [weights.astype(float), dense.astype(float)]
        found = np.zeros(point[which].shape)
        for cell in np.ndindex(found.shape):
            for sign in (1, -1):
                point[which][cell] += sign * 1e-4
                found[cell] += sign * loss(*point) / 2e-4
                point[which][cell] -= sign * 1e-4
        return found

    # With a huge AdaGrad history the step size is a constant, here 1 for the sparse weights.
    moved, moved_dense = weights.copy(), dense.copy()
    squares = np.full(length, 1e8, np.float32), np.full(1, 1e8 * learner.DENSE_RATE**2, np.float32)
    optimiser = learner.Optimiser(*squares, 1e4, Dropout.of(0, random))
    data = one_run(length, vectors, window), learner.Targets(np.array(gold, np.int32))
    extra = np.zeros_like(weights)
    learner.learn_runs(Lattice(moved, moved_dense), optimiser, *data, np.arange(1), extra)
    np.testing.assert_allclose(extra, slopes(0), atol=1e-3)
    same_label = np.kron(np.eye(labels), np.ones((4, 4)))
    sharing = np.eye(8) + learner.BY_LABEL * same_label + learner.BY_ENTITY
    np.testing.assert_allclose(weights - moved, slopes(0) @ sharing, atol=2e-3)
    np.testing.assert_allclose(dense - moved_dense, sharing @ slopes(1), atol=5e-3)


def test_extreme_scores_over_a_long_run_stay_finite():
    scores = random_scores(0, 20_000, 2, 100.0)
    chances = spans_by(scores, 2, 0.02).chances
    assert len(chances) > 1000
    assert ((chances >= 0) & (chances <= 1.001)).all()
