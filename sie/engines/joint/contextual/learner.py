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

HIDDEN = 64
EPOCHS = 6
BATCH_TOKENS = 256
FEWEST_STEPS = 200
RATE, OUTER_RATE, SPARSE_RATE = 5e-4, 5e-3, 0.25
DROPOUT, HIDDEN_DROPOUT = 0.3, 0.2
# Each step moves a state by its own gradient, and by these shares of its label's and of that of
# the same state of every label. So labels learn their boundaries from each other.
BY_LABEL, BY_STATE = 3.0, 1.0
# A token outside entities whose states' chances add up to less than this is settled, and then
# only so large a share of the epochs look at it.
SETTLED, REVISITED = 0.003, 0.2
NEGLIGIBLE = 0.01  # A token with a smaller gradient causes no update.
_OUTSIDE = -30.0
_DECAY = 0.99
_MASKS = 251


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
    network, settled = _Network(vectors.shape[1], labels, random), np.zeros(len(vectors), bool)
    epochs = epochs_for(int(np.diff(runs)[chosen].sum()))
    for epoch in range(epochs):
        batches = _batches(random.permutation(chosen), runs)
        for number, batch in enumerate(batches):
            check_stop()
            tokens = ranges(runs[batch], runs[batch + 1])
            seen = np.flatnonzero(~settled[tokens] | (random.random(len(tokens)) < REVISITED))
            scores = np.full((len(tokens), lattice.weights.shape[1]), _OUTSIDE, np.float32)
            scores[seen] = network.forward(scaling.rows(vectors, tokens[seen]))
            learner.learn_runs(lattice, optimiser, instances, targets, batch, scores)
            gradient = scores[seen]
            size = abs(gradient).sum(axis=1)
            settled[tokens[seen]] = (size < SETTLED) & (targets.states[tokens[seen]] == 0)
            left = 1 - (epoch + number / len(batches)) / epochs
            network.backward(gradient, size > NEGLIGIBLE, min(1, 2 * left))
        advance(1 / epochs)
    labelling = np.zeros((len(network.first), padded(labels)), np.float32)
    return lattice, Head(
        scaling, np.hstack([network.first, labelling]), network.outer, network.bias
    )


def _batches(order: Array, runs: Array) -> list[Array]:
    batch = offsets_of(runs[order + 1] - runs[order])[:-1] // BATCH_TOKENS
    return np.split(order, np.flatnonzero(np.diff(batch)) + 1)


class _Network:
    """A `Head` as it learns: by RMSProp with one mean square a matrix, and with dropout."""

    def __init__(self, width: int, labels: int, random: np.random.Generator) -> None:
        states, self._labels, self._random = padded(STATES * labels), labels, random
        self.first = np.zeros((width, HIDDEN + states), np.float32)
        self.first[:, :HIDDEN] = random.normal(0, width**-0.5, (width, HIDDEN))
        self.outer, self.bias = np.zeros((HIDDEN, states), np.float32), np.zeros(states, np.float32)
        self._masks = self._mask((_MASKS, width), DROPOUT)
        self._squares, self._steps = np.zeros(4), 0

    def _mask(self, shape: tuple[int, ...], dropout: float) -> Array:
        return (self._random.random(shape, np.float32) > dropout) / np.float32(1 - dropout)

    def forward(self, rows: Array) -> Array:
        rows *= self._masks[self._random.integers(_MASKS, size=len(rows))]
        sums = rows @ self.first
        slopes = (sums[:, :HIDDEN] > 0) * self._mask((len(rows), HIDDEN), HIDDEN_DROPOUT)
        hidden = sums[:, :HIDDEN] * slopes
        self._inputs = rows, slopes, hidden
        return sums[:, HIDDEN:] + hidden @ self.outer + self.bias

    def backward(self, gradient: Array, chosen: Array, pace: float) -> None:
        """A step on the `chosen` rows of the last `forward`."""
        if not chosen.any():
            return
        rows, slopes, hidden = (part[chosen] for part in self._inputs)
        gradient = gradient[chosen]
        own = gradient[:, : STATES * self._labels].reshape(len(gradient), self._labels, STATES)
        own = own + BY_LABEL * own.sum(2, keepdims=True) + BY_STATE * own.sum(1, keepdims=True)
        gradient[:, : STATES * self._labels] = own.reshape(len(gradient), -1)
        first = rows.T @ np.hstack([gradient @ self.outer.T * slopes, gradient])
        outer, bias = hidden.T @ gradient, gradient.sum(axis=0)
        self._steps += 1
        squares = np.einsum("ij,ij->j", first, first) / len(first)
        used = STATES * self._labels
        parts = squares[:HIDDEN], squares[HIDDEN:][:used], outer[:, :used] ** 2, bias[:used] ** 2
        self._squares += (1 - _DECAY) * ([part.mean() for part in parts] - self._squares)
        sizes = pace / np.sqrt(self._squares / (1 - _DECAY**self._steps) + 1e-12)
        inner, direct, outer_size, bias_size = sizes.astype(np.float32)
        first *= RATE * np.repeat([inner, direct], [HIDDEN, len(bias)])
        self.first -= first
        self.outer -= OUTER_RATE * outer_size * outer
        self.bias -= OUTER_RATE * bias_size * bias
