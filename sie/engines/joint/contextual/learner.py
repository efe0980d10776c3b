"""Learns the head and the lattice's weights together, a few sentences a step."""

from collections.abc import Callable

import numpy as np

from sie.engines.joint import learner
from sie.engines.joint.contextual.head import Head, Scaling
from sie.engines.joint.lattice import STATES, Lattice
from sie.engines.joint.options import Options
from sie.engines.joint.training import Problem
from sie.kernels.arrays import offsets_of, ranges
from sie.kernels.jit import Array
from sie.kernels.simd import padded
from sie.support.parallel import check_stop

EPOCHS = 6
BATCH_TOKENS = 256
FEWEST_STEPS = 200
RATE, BIAS_RATE, SPARSE_RATE = 4e-4, 5e-3, 0.25
DROPOUT = 0.4
# Each step moves a state by its own gradient, and by these shares of its label's and of that of
# the same state of every label. So labels learn their boundaries from each other.
BY_LABEL, BY_STATE = 3.0, 1.0
# A token outside entities whose states' chances add up to less than this is settled, and then
# only so large a share of the epochs look at it.
SETTLED, REVISITED = 0.003, 0.2
NEGLIGIBLE = 0.01  # A token with a smaller gradient causes no update.
_OUTSIDE = -30.0
_DECAY = 0.99
_MASKS = 251  # Dropout draws from so many, as a new one for each token would take most of the time.
_TINY = 1e-12


def epochs_for(tokens: int) -> int:
    return int(np.clip(FEWEST_STEPS * BATCH_TOKENS // tokens, EPOCHS, 5 * EPOCHS))


def learn(
    problem: Problem,
    vectors: Array,
    scaling: Scaling,
    labels: int,
    chosen: Array,
    options: Options,
    random: np.random.Generator,
    advance: Callable[[float], None],
) -> tuple[Lattice, Head]:
    """From the `chosen` runs, in which every token is an instance. `advance` gets shares of 1."""
    instances, targets, runs = problem.instances, problem.targets, problem.instances.runs
    lattice = learner.blank_lattice(len(problem.keys), labels, instances)
    optimiser = learner.Optimiser.of(len(problem.keys), options, random)
    optimiser = optimiser._replace(rate=optimiser.rate * SPARSE_RATE)
    dense, settled = _Dense(vectors.shape[1], labels, random), np.zeros(len(vectors), bool)
    epochs = epochs_for(int(np.diff(runs)[chosen].sum()))
    for epoch in range(epochs):
        optimiser, batches = optimiser.anew(), _batches(random.permutation(chosen), runs)
        for number, batch in enumerate(batches):
            check_stop()
            tokens = ranges(runs[batch], runs[batch + 1])
            seen = np.flatnonzero(~settled[tokens] | (random.random(len(tokens)) < REVISITED))
            scores = np.full((len(tokens), lattice.weights.shape[1]), _OUTSIDE, np.float32)
            scores[seen] = dense.forward(scaling.rows(vectors, tokens[seen]))
            learner.learn_runs(lattice, optimiser, instances, targets, batch, scores)
            gradient = scores[seen]
            size = abs(gradient).sum(axis=1)
            settled[tokens[seen]] = (size < SETTLED) & (targets.states[tokens[seen]] == 0)
            left = 1 - (epoch + number / len(batches)) / epochs
            dense.backward(gradient, size > NEGLIGIBLE, min(1, 2 * left))
        advance(1 / epochs)
    weights = np.pad(dense.weights, ((0, 0), (0, padded(labels))))
    return lattice, Head(scaling, weights, dense.bias)


def _batches(order: Array, runs: Array) -> list[Array]:
    batch = offsets_of(runs[order + 1] - runs[order])[:-1] // BATCH_TOKENS
    return np.split(order, np.flatnonzero(np.diff(batch)) + 1)


class _Dense:
    """The head's weights for the states, as they learn: by RMSProp with one mean square for all."""

    def __init__(self, width: int, labels: int, random: np.random.Generator) -> None:
        self._labels, self._random = labels, random
        self.weights = np.zeros((width, padded(STATES * labels)), np.float32)
        self.bias = np.zeros(padded(STATES * labels), np.float32)
        self._masks = (random.random((_MASKS, width)) > DROPOUT) / np.float32(1 - DROPOUT)
        self._squares, self._steps = np.zeros(2), 0

    def forward(self, rows: Array) -> Array:
        rows *= self._masks[self._random.integers(_MASKS, size=len(rows))]
        self._rows = rows
        return rows @ self.weights + self.bias

    def backward(self, gradient: Array, chosen: Array, pace: float) -> None:
        """A step on the `chosen` rows of the last `forward`."""
        if not chosen.any():
            return
        gradient, states = gradient[chosen], STATES * self._labels
        own = gradient[:, :states].reshape(-1, self._labels, STATES)
        own = own + BY_LABEL * own.sum(2, keepdims=True) + BY_STATE * own.sum(1, keepdims=True)
        gradient[:, :states] = own.reshape(-1, states)
        slopes, bias = self._rows[chosen].T @ gradient, gradient.sum(axis=0)
        squares = np.array([np.vdot(slopes, slopes) / len(slopes), bias @ bias]) / states
        self._steps += 1
        self._squares += (1 - _DECAY) * (squares - self._squares)
        sizes = pace / np.sqrt(self._squares / (1 - _DECAY**self._steps) + _TINY)
        self.weights -= np.float32(RATE * sizes[0]) * slopes
        self.bias -= np.float32(BIAS_RATE * sizes[1]) * bias
