"""Learns the lattice's weights by AdaGrad, with feature dropout and a softmax margin."""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.dense import PLACES, add_scores, step_down
from sie.engines.joint.instances import Instances
from sie.engines.joint.lattice import STATES, Lattice, forward_backward, marginals, paths_for
from sie.engines.joint.linear import (
    NO_SCORES,
    Dropout,
    adagrad_step,
    add_rows,
    drop_out,
    exp,
    fetch_rows,
)
from sie.engines.joint.options import Options
from sie.kernels.jit import Array, float_kernel
from sie.kernels.simd import LANES, aligned_zeros, load, padded, prefetch, save, spread
from sie.support.parallel import in_steps

# The margin by which the right state has to win: in an entity, and outside one.
MISS, SPURIOUS = 2.5, 1.3
# Each step moves a state by its own gradient, and by these shares of its label's and of all
# labels'. That is as if a feature also had a weight for each label, and one for "any entity".
BY_LABEL, BY_ENTITY = 0.3, 1.5
DENSE_RATE = 30.0
_FIRST_SQUARE, _FIRST_DENSE_SQUARE = 0.5, 100.0
_FEATURES_A_LINE = 16
_SETTLED = 0.02  # A token whose squared gradient is below this causes no update.


class Targets(NamedTuple):
    """For each instance: its int32 state, 0 outside or else its column + 1; the float32 chance
    that this state is right; and the float32 weight of its gradient. The last two may be empty."""

    states: Array
    confidence: Array = np.empty(0, np.float32)
    weights: Array = np.empty(0, np.float32)


class Optimiser(NamedTuple):
    """AdaGrad's sums of squared gradients: one a feature, and one for the dense term."""

    squares: Array
    dense_square: Array
    rate: float
    dropout: Dropout

    @classmethod
    def of(cls, features: int, options: Options, random: np.random.Generator) -> "Optimiser":
        return cls(
            np.full(features, _FIRST_SQUARE, np.float32),
            np.full(1, _FIRST_DENSE_SQUARE, np.float32),
            float(options.rate),
            Dropout.of(options.dropout, random),
        )

    def anew(self) -> "Optimiser":
        """For another epoch."""
        return self._replace(dropout=self.dropout.anew())


def blank_lattice(features: int, labels: int, instances: Instances) -> Lattice:
    dense = np.zeros((PLACES, STATES * labels, instances.vectors.shape[1]), np.float32)
    return Lattice(aligned_zeros(features, padded(STATES * labels)), dense)


def learn(
    instances: Instances,
    chosen: Array,
    targets: Targets,
    shape: tuple[int, int],
    epochs: int,
    options: Options,
    random: np.random.Generator,
) -> Lattice:
    """Weights for `shape`, features by labels, from the `chosen` runs.

    They are the mean of those after each epoch of the second half.
    """
    current, mean = (blank_lattice(*shape, instances) for _ in range(2))
    optimiser = Optimiser.of(len(current.weights), options, random)
    for epoch in range(epochs):
        optimiser = optimiser.anew()
        for runs in in_steps(random.permutation(chosen)):
            learn_runs(current, optimiser, instances, targets, runs, NO_SCORES)
        if epoch >= epochs // 2:
            for sums, weights in zip(mean, current, strict=True):
                sums += weights
    for sums in mean:
        sums /= epochs - epochs // 2
    return mean


@float_kernel
def learn_runs(
    lattice: Lattice,
    optimiser: Optimiser,
    instances: Instances,
    targets: Targets,
    order: Array,
    extra: Array,
) -> None:
    """A step for each run in `order`, down the gradient of log Z(with margins) - gold score.

    `extra`, unless empty, has a row for each instance of these runs in turn. A row is added to
    the instance's scores, and is then overwritten by their gradient.
    """
    weights, dense = lattice
    _, offsets, features, runs, vectors, window = instances
    squares, dense_square, rate, dropout = optimiser
    right_states, confidence, importance = targets
    width, states = weights.shape[1], dense.shape[1]
    most = longest = 0
    for run in order:
        most = max(most, offsets[runs[run + 1]] - offsets[runs[run]])
        longest = max(longest, runs[run + 1] - runs[run])
    paths = paths_for(longest, states // STATES, width)
    potentials = paths.potentials
    active, ends = np.empty(most + 1, np.int32), np.empty(longest + 1, np.int64)
    gradient = np.zeros(width, np.float32)
    ends[0] = row = 0
    for turn in range(len(order)):
        run = order[turn]
        base, length = runs[run], runs[run + 1] - runs[run]
        if turn + 3 < len(order):
            soon = order[turn + 1]
            prefetch(runs, order[turn + 3])
            prefetch(offsets, runs[order[turn + 2]])
            prefetch(right_states, runs[soon])
            for i in range(offsets[runs[soon]], offsets[runs[soon + 1]], _FEATURES_A_LINE):
                prefetch(features, i)
        for t in range(length):
            first, last = offsets[base + t], offsets[base + t + 1]
            ends[t + 1] = drop_out(features, first, last, dropout, active, ends[t])
            fetch_rows(weights, active, ends[t], ends[t + 1])
        for t in range(length):
            # A margin raises every wrong state. Outside stays 0, so the right one may fall instead.
            right = right_states[base + t]
            sure = confidence[base + t] if len(confidence) else np.float32(right != 0)
            for lane in range(0, width, LANES):
                scores = spread(SPURIOUS * (1 - sure))
                if len(extra):
                    scores = scores + load(extra, (row + t) * width + lane)
                save(potentials, t * width + lane, scores)
            add_rows(weights, active, ends[t], ends[t + 1], dropout.scale, potentials, t * width)
            potentials[t, max(right - 1, 0)] -= MISS * sure * (right != 0)
            if len(window):
                for place in range(PLACES):
                    add_scores(dense, place, vectors, window[base + t, place], potentials[t])
        for lane in range(0, length * width, LANES):
            save(potentials, lane, exp(load(potentials, lane)))
        forward_backward(paths, 0, length)
        for t in range(length):
            marginals(paths, t, gradient)
            right = right_states[base + t]
            if right:
                gradient[right - 1] -= confidence[base + t] if len(confidence) else np.float32(1)
            if len(importance):
                for state in range(states):
                    gradient[state] *= importance[base + t]
            if len(extra):
                for lane in range(0, width, LANES):
                    save(extra, (row + t) * width + lane, load(gradient, lane))
            square = entity = np.float32(0)
            for state in range(states):
                square += gradient[state] * gradient[state]
                entity += gradient[state]
            square += entity * entity
            if square < _SETTLED:
                continue
            for at in range(0, states, STATES):
                label = gradient[at] + gradient[at + 1] + gradient[at + 2] + gradient[at + 3]
                for state in range(at, at + STATES):
                    gradient[state] = rate * (
                        gradient[state] + BY_LABEL * label + BY_ENTITY * entity
                    )
            adagrad_step(weights, squares, active, ends[t], ends[t + 1], gradient, square)
            if len(window):
                dense_square[0] += square
                size = DENSE_RATE / np.sqrt(dense_square[0])
                step_down(dense, vectors, window[base + t], gradient, size)
        row += length
