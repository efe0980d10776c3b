"""The arithmetic of a linear model whose features each have a row of weights."""

from typing import Any

import numpy as np

from sie.kernels.jit import Array, inline
from sie.kernels.simd import LANES, greater, lesser, load, save, spread

LIMIT = 40.0
"""Scores are cut off at plus and minus this, so that their exponentials fit float32."""
NO_SCORES = np.empty((0, 0), np.float32)
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)  # Knuth's


@inline
def exp(scores: Any) -> Any:
    """Lanes of eˣ, to 1 part in 10⁵: a Taylor series of x / 64, squared six times."""
    x = lesser(greater(scores, spread(-LIMIT)), spread(LIMIT)) * spread(1 / 64)
    y = spread(1 / 5040) + x * spread(1 / 40320)
    for coefficient in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        y = spread(coefficient) + x * y
    for _ in range(6):
        y = y * y
    return y


@inline
def row_sum(weights: Array, features: Array, first: int, last: int, lane: int) -> Any:
    """Lanes `lane:lane + LANES` of the sum of the rows `features[first:last]`."""
    width = np.uint64(weights.shape[1])
    lanes = spread(0.0)
    for i in range(np.uint64(first), np.uint64(last)):
        lanes = lanes + load(weights, np.uint64(features[i]) * width + np.uint64(lane))
    return lanes


@inline
def adagrad_step(
    weights: Array,
    squares: Array,
    features: Array,
    first: int,
    last: int,
    step: Array,
    square: float,
) -> None:
    """For each row of `features[first:last]`: squares += square; weights -= step / √squares."""
    width = np.uint64(weights.shape[1])
    for i in range(np.uint64(first), np.uint64(last)):
        row = np.uint64(features[i])
        squares[row] += np.float32(square)
        size = spread(np.float32(1) / np.sqrt(squares[row]))
        for lane in range(np.uint64(0), width, np.uint64(LANES)):
            at = row * width + lane
            save(weights, at, load(weights, at) - size * load(step, lane))


@inline
def drop_out(
    features: Array, first: int, last: int, dropout: float, random: Array, kept: Array, count: int
) -> np.int64:
    """Adds `features[first:last]` to `kept[:count]`, less -1s and a random share.

    Returns the new count. `random` holds the state of a linear congruential generator.
    """
    state, limit, at = random[0], np.uint64(dropout * 2.0**32), np.uint64(count)
    for i in range(np.uint64(first), np.uint64(last)):
        state = state * _MULTIPLIER + _INCREMENT
        kept[at] = features[i]
        at += np.uint64((state >> np.uint64(32) >= limit) & (features[i] >= 0))
    random[0] = state
    return np.int64(at)


def random_state(random: np.random.Generator) -> Array:
    """A state for `drop_out`."""
    return random.integers(2**63, size=1, dtype=np.uint64)
