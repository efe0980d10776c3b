"""Learns the lattice's weights by AdaGrad, with feature dropout and a softmax margin."""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.dense import PLACES, add_scores, step_down
from sie.engines.joint.features import Instances
from sie.engines.joint.lattice import STATES, Lattice, forward_backward, marginals, paths_for
from sie.engines.joint.linear import NO_SCORES, adagrad_step, drop_out, exp, random_state, row_sum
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
    random: Array
    rate: float
    dropout: float

    @classmethod
    def of(cls, features: int, options: Options, random: np.random.Generator) -> "Optimiser":
        squares = np.full(features, _FIRST_SQUARE, np.float32)
        dense_square = np.full(1, _FIRST_DENSE_SQUARE, np.float32)
        rates = float(options.rate), float(options.dropout)
        return cls(squares, dense_square, random_state(random), *rates)


def blank_lattice(features: int, labels: int, instances: Instances) -> Lattice:
    dense = np.zeros((PLACES, STATES * labels, instances.vectors.shape[1]), np.float32)
    return Lattice(aligned_zeros(features, padded(STATES * labels)), dense)


def learn(
    instances: Instances,
    chosen: Array,
    targets: Targets,
    shape: tuple[int, int],
    options: Options,
    random: np.random.Generator,
) -> Lattice:
    """Weights for `shape`, features by labels, from the `chosen` runs.

    They are the mean of those after each epoch of the second half.
    """
    current, mean = (blank_lattice(*shape, instances) for _ in range(2))
    optimiser = Optimiser.of(len(current.weights), options, random)
    for epoch in range(options.epochs):
        for runs in in_steps(random.permutation(chosen)):
            learn_runs(current, optimiser, instances, targets, runs, NO_SCORES)
        if epoch >= options.epochs // 2:
            for sums, weights in zip(mean, current, strict=True):
                sums += weights
    for sums in mean:
        sums /= options.epochs - options.epochs // 2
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
    squares, dense_square, random, rate, dropout = optimiser
    right_states, confidence, importance = targets
    width, states = weights.shape[1], dense.shape[1]
    paths = paths_for(runs, order, states // STATES, width)
    potentials = paths.potentials
    most = 0
    for run in order:
        most = max(most, offsets[runs[run + 1]] - offsets[runs[run]])
    active, ends = np.empty(most + 1, np.int32), np.empty(len(potentials) + 1, np.int64)
    gradient, margins = np.zeros(width, np.float32), np.zeros(width, np.float32)
    ends[0] = row = 0
    for turn in range(len(order)):
        base, length = runs[order[turn]], runs[order[turn] + 1] - runs[order[turn]]
        if turn + 2 < len(order):
            prefetch(features, offsets[runs[order[turn + 1]]])
            prefetch(offsets, runs[order[turn + 2]])
        for t in range(length):
            first, last, right = offsets[base + t], offsets[base + t + 1], right_states[base + t]
            ends[t + 1] = drop_out(features, first, last, dropout, random, active, ends[t])
            # A margin raises every wrong state. Outside stays 0, so the right one may fall instead.
            sure = confidence[base + t] if len(confidence) else np.float32(right != 0)
            for lane in range(0, width, LANES):
                save(margins, lane, spread(SPURIOUS * (1 - sure)))
            if right:
                margins[right - 1] -= MISS * sure
            if len(window):
                for place in range(PLACES):
                    add_scores(dense, place, vectors, window[base + t, place], margins)
            for lane in range(0, width, LANES):
                scores = row_sum(weights, active, ends[t], ends[t + 1], lane)
                scores = scores * spread(1 / (1 - dropout)) + load(margins, lane)
                if len(extra):
                    scores = scores + load(extra, (row + t) * width + lane)
                save(potentials, t * width + lane, exp(scores))
        forward_backward(paths, length)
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
