"""Learns the lattice's weights by AdaGrad, with feature dropout and a softmax margin."""

import numpy as np

from sie.engines.joint.dense import PLACES, add_scores, step_down
from sie.engines.joint.features import Instances
from sie.engines.joint.lattice import Lattice, marginals, sweep, workspace
from sie.engines.joint.linear import descend, exp, thin, total
from sie.engines.joint.options import Options
from sie.kernels.jit import Array, float_kernel
from sie.kernels.simd import LANES, aligned_zeros, load, padded, prefetch, save, spread

# The margin by which the right state has to win: in an entity, and outside one.
MISS, SPURIOUS = 2.5, 1.3
# Each step moves a state by its own gradient, and by these shares of its label's and of all
# labels'. That is as if a feature also had a weight for each label, and one for "any entity".
BY_LABEL, BY_ENTITY = 0.3, 1.5
_SETTLED = 0.02  # A token whose squared gradient is below this causes no update.
DENSE_RATE = 30.0


def learn(
    instances: Instances,
    chosen: Array,
    gold: Array,
    shape: tuple[int, int],
    options: Options,
    random: np.random.Generator,
) -> Lattice:
    """Weights for `shape`, features by labels, from the `chosen` runs and their `gold` states.

    They are the mean of those after each epoch of the second half.
    """
    size, labels = shape
    current, mean = (
        Lattice(
            aligned_zeros(size, padded(4 * labels)),
            np.zeros((PLACES, 4 * labels, instances.vectors.shape[1]), np.float32),
        )
        for _ in range(2)
    )
    squares = np.append(np.full(size, 0.5), 100).astype(np.float32)  # the last is the dense term's
    state = random.integers(2**63, size=1, dtype=np.uint64)
    for epoch in range(options.epochs):
        data = (*instances[1:], random.permutation(chosen), gold)
        run_epoch(*current, squares, *data, state, float(options.rate), float(options.dropout))
        if epoch >= options.epochs // 2:
            for sums, weights in zip(mean, current, strict=True):
                sums += weights
    for sums in mean:
        sums /= options.epochs - options.epochs // 2
    return mean


@float_kernel
def run_epoch(
    weights: Array,
    dense: Array,
    squares: Array,
    offsets: Array,
    features: Array,
    runs: Array,
    vectors: Array,
    window: Array,
    order: Array,
    gold: Array,
    random: Array,
    rate: float,
    dropout: float,
) -> None:
    """One pass over the runs in `order`, down the gradient of log Z(with margins) - gold score."""
    width, states = weights.shape[1], dense.shape[1]
    potentials, closed, opened, scale = workspace(runs, states // 4, width)
    most = 0
    for run in order:
        most = max(most, offsets[runs[run + 1]] - offsets[runs[run]])
    active, ends = np.empty(most + 1, np.int32), np.zeros(len(scale) + 1, np.int64)
    gradient, extra = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for turn in range(len(order)):
        base, length = runs[order[turn]], runs[order[turn] + 1] - runs[order[turn]]
        if turn + 2 < len(order):
            prefetch(features, offsets[runs[order[turn + 1]]])
            prefetch(offsets, runs[order[turn + 2]])
        for t in range(length):
            first, last, right = offsets[base + t], offsets[base + t + 1], gold[base + t]
            ends[t + 1] = thin(features, first, last, dropout, random, active, ends[t])
            # A margin raises every wrong state. Outside stays 0, so the right one may fall instead.
            for lane in range(0, width, LANES):
                save(extra, lane, spread(0.0 if right else SPURIOUS))
            if right:
                extra[right - 1] = -MISS
            if len(window):
                for place in range(PLACES):
                    add_scores(dense, place, vectors, window[base + t, place], extra)
            for lane in range(0, width, LANES):
                scores = total(weights, active, ends[t], ends[t + 1], lane)
                scores = scores * spread(1 / (1 - dropout)) + load(extra, lane)
                save(potentials, t * width + lane, exp(scores))
        sweep(potentials, length, closed, opened, scale)
        for t in range(length):
            marginals(potentials, t, closed, opened, scale, gradient)
            if gold[base + t]:
                gradient[gold[base + t] - 1] -= 1
            square = entity = np.float32(0)
            for state in range(states):
                square += gradient[state] * gradient[state]
                entity += gradient[state]
            square += entity * entity
            if square < _SETTLED:
                continue
            for at in range(0, states, 4):
                label = gradient[at] + gradient[at + 1] + gradient[at + 2] + gradient[at + 3]
                for state in range(at, at + 4):
                    gradient[state] = rate * (
                        gradient[state] + BY_LABEL * label + BY_ENTITY * entity
                    )
            descend(weights, squares, active, ends[t], ends[t + 1], gradient, square)
            if len(window):
                squares[-1] += square
                size = DENSE_RATE / np.sqrt(squares[-1])
                step_down(dense, vectors, window[base + t], gradient, size)
