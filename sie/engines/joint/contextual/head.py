"""Turns the encoder's vector of a token into scores for the lattice and for the labeller.

It is linear: on development data a hidden layer added nothing.
"""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.lattice import STATES
from sie.features.encoder.model import LEVELS
from sie.kernels.jit import Array, float_kernel
from sie.kernels.simd import LANES, load, padded, save, spread
from sie.support import store

_CLIP = 5.0  # standard deviations
_ROWS = 4  # Rows that a product takes at once, so that each weight is loaded once for them all.
_SAMPLE = 4096


class Scaling(NamedTuple):
    """Each dimension's float32 mean, and 1 over its standard deviation."""

    mean: Array
    factor: Array

    @classmethod
    def of(cls, vectors: Array) -> "Scaling":
        sample = LEVELS[vectors[:: -(-len(vectors) // _SAMPLE)]]
        deviation = sample.std(axis=0)
        # A dimension that hardly varies in a few tokens may well vary in new text.
        return cls(sample.mean(axis=0), 1 / (deviation + 0.05 * deviation.mean() + 1e-6))

    def rows(self, vectors: Array, chosen: Array) -> Array:
        """float32 [chosen, width] from uint8 `vectors`, each with a mean square of 1."""
        return _standardised(vectors, chosen, LEVELS, self.mean, self.factor)


class Head(NamedTuple):
    """float32 `weights` [width, states padded + labels padded], and a `bias` for each state."""

    scaling: Scaling
    weights: Array
    bias: Array

    def scores(self, vectors: Array) -> Array:
        """float32 [tokens, columns of the weights]. No row depends on another."""
        scores = _product(self.scaling.rows(vectors, np.arange(len(vectors))), self.weights)
        scores[:, : len(self.bias)] += self.bias
        return scores

    def parted(self, scores: Array) -> tuple[Array, Array]:
        """The scores of the states, and those of the labels."""
        return np.ascontiguousarray(scores[:, : len(self.bias)]), scores[:, len(self.bias) :]

    def state(self) -> store.State:
        return {**self.scaling._asdict(), "weights": self.weights, "bias": self.bias}

    @classmethod
    def restore(cls, state: store.State, width: int, labels: int) -> "Head":
        states = padded(STATES * labels)
        return cls(
            Scaling(*(store.array(state[name], np.float32, width) for name in Scaling._fields)),
            store.array(state["weights"], np.float32, width, states + padded(labels)),
            store.array(state["bias"], np.float32, states),
        )


@float_kernel
def _standardised(
    vectors: Array, chosen: Array, levels: Array, mean: Array, factor: Array
) -> Array:
    width, limit = vectors.shape[1], np.float32(_CLIP)
    rows = np.empty((len(chosen), width), np.float32)
    for row in range(len(chosen)):
        source, target, square = vectors[chosen[row]], rows[row], np.float32(1e-6)
        for j in range(width):
            target[j] = levels[source[j]]
        for j in range(width):
            value = (target[j] - mean[j]) * factor[j]
            value = limit if value > limit else -limit if value < -limit else value
            target[j] = value
            square += value * value
        scale = np.sqrt(np.float32(width) / square)
        for j in range(width):
            target[j] *= scale
    return rows


@float_kernel
def _product(rows: Array, weights: Array) -> Array:
    """`rows @ weights`. BLAS would round a row by its place in the matrix and by its threads."""
    last, (depth, width) = len(rows) - 1, weights.shape
    out = np.empty((len(rows) + _ROWS, width), np.float32)
    for lane in range(0, width, LANES):
        for row in range(0, len(rows), _ROWS):
            second, third, fourth = min(row + 1, last), min(row + 2, last), min(row + 3, last)
            a = b = c = d = spread(0.0)
            for j in range(depth):
                column = load(weights, j * width + lane)
                a = a + spread(rows[row, j]) * column
                b = b + spread(rows[second, j]) * column
                c = c + spread(rows[third, j]) * column
                d = d + spread(rows[fourth, j]) * column
            save(out, row * width + lane, a)
            save(out, (row + 1) * width + lane, b)
            save(out, (row + 2) * width + lane, c)
            save(out, (row + 3) * width + lane, d)
    return out[: len(rows)]
