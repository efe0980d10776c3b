"""Learns the lattice's weights by AdaGrad, with feature dropout and a softmax margin."""

import numpy as np

from sie.engines.joint.features import Instances
from sie.engines.joint.lattice import marginals, sweep, workspace
from sie.engines.joint.linear import descend, exp, thin, total
from sie.engines.joint.options import Options
from sie.jit import Array, float_kernel, inline
from sie.simd import LANES, aligned_zeros, padded, prefetch, save, spread

_SETTLED = 0.02
"""A token whose squared gradient is below this causes no update."""


def learn(
    instances: Instances,
    chosen: Array,
    gold: Array,
    shape: tuple[int, int],
    options: Options,
    random: np.random.Generator,
) -> Array:
    """Weights for `shape`, features by labels, from the `chosen` runs and their `gold` states.

    They are the mean of those after each epoch of the second half.
    """
    size, labels = shape
    weights, mean = (aligned_zeros(size, padded(4 * labels)) for _ in range(2))
    squares = np.full(size, options.sq, np.float32)
    state = random.integers(2**63, size=1, dtype=np.uint64)
    for epoch in range(options.epochs):
        data = (*instances[1:], random.permutation(chosen), gold, labels)
        _epoch(weights, squares, *data, state, float(options.rate), float(options.dropout), np.array([options.miss, options.spur, options.al, options.aa], float))
        if epoch >= options.epochs // 2:
            mean += weights
    mean /= options.epochs - options.epochs // 2
    return mean


@inline
def loss(potentials: Array, gold: Array) -> float:
    return 0.0


@float_kernel
def _epoch(
    weights: Array,
    squares: Array,
    offsets: Array,
    features: Array,
    runs: Array,
    order: Array,
    gold: Array,
    labels: int,
    random: Array,
    rate: float,
    dropout: float,
    P: Array,
) -> None:
    """One pass over the runs in `order`."""
    width = weights.shape[1]
    potentials, closed, opened, scale = workspace(runs, labels, width)
    most = 0
    for run in order:
        most = max(most, offsets[runs[run + 1]] - offsets[runs[run]])
    active, ends = np.empty(most + 1, np.int32), np.zeros(len(scale) + 1, np.int64)
    gradient = np.zeros(width, np.float32)
    missed, spurious = np.float32(np.exp(-P[0])), np.float32(np.exp(P[1]))
    for turn in range(len(order)):
        base, length = runs[order[turn]], runs[order[turn] + 1] - runs[order[turn]]
        if turn + 2 < len(order):
            prefetch(features, offsets[runs[order[turn + 1]]])
            prefetch(offsets, runs[order[turn + 2]])
        for t in range(length):
            first, last = offsets[base + t], offsets[base + t + 1]
            ends[t + 1] = thin(features, first, last, dropout, random, active, ends[t])
            # The margin raises every wrong state. Outside stays 1, so in an entity the right one falls.
            state = gold[base + t]
            margin = spread(1.0 if state else spurious)
            for lane in range(0, width, LANES):
                scores = total(weights, active, ends[t], ends[t + 1], lane)
                save(potentials, t * width + lane, exp(scores * spread(1 / (1 - dropout))) * margin)
            if state:
                potentials[t, state - 1] *= missed
        sweep(potentials, length, closed, opened, scale)
        for t in range(length):
            marginals(potentials, t, closed, opened, scale, gradient)
            if gold[base + t]:
                gradient[gold[base + t] - 1] -= 1
            square = inside = np.float32(0)
            for state in range(4 * labels):
                square += gradient[state] * gradient[state]
                inside += gradient[state]
            square += inside * inside
            if square < _SETTLED:
                continue
            # As if each feature also had a weight for outside, and one for each label as a whole.
            for at in range(0, 4 * labels, 4):
                label = gradient[at] + gradient[at + 1] + gradient[at + 2] + gradient[at + 3]
                for state in range(at, at + 4):
                    gradient[state] = rate * (gradient[state] + P[2] * label + P[3] * inside)
            descend(weights, squares, active, ends[t], ends[t + 1], gradient, square)
