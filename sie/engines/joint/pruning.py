"""Drops the features that are not worth their rows: rare ones before training, idle ones after."""

import numpy as np

from sie.engines.joint.instances import Instances
from sie.engines.joint.linear import STEP
from sie.engines.joint.screen import Screen
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, float_kernel, kernel
from sie.kernels.simd import aligned_zeros

NEGLIGIBLE = 0.06
_MOST_STEPS = np.float32(np.iinfo(np.int16).max)


def without_rare(
    instances: Instances, index: KeyIndex, screen: Screen
) -> tuple[Instances, Array, Screen]:
    """Drops unused features, and those that join words and are seen once. Also returns the keys."""
    counts, words = _counts(instances.features, len(index)), len(screen.weights)
    weights = np.pad(screen.weights, (0, len(index) - words))
    counts[:words] *= 2
    kept = (counts > 1) | (abs(weights) > NEGLIGIBLE)
    numbers = np.where(kept, kept.cumsum(dtype=np.int32) - 1, np.int32(-1))
    size = _renumber(instances.offsets, instances.features, numbers)
    instances = instances._replace(features=instances.features[:size])
    return instances, index.keys[kept], screen._replace(weights=weights[kept])


def packed(weights: Array, needed: Array, negligible: float) -> tuple[Array, Array]:
    """The rows that are `needed` or not negligible, with their weights in int16 STEPs."""
    rows = np.flatnonzero(needed | _exceeds(weights, np.float32(negligible)))
    steps = aligned_zeros(len(rows), weights.shape[1], np.int16)
    _round(weights, rows, steps)
    return rows, steps


@kernel
def _counts(features: Array, size: int) -> Array:
    """Up to 2. NumPy's `bincount` would copy the features as int64."""
    counts = np.zeros(size, np.uint8)
    for feature in features:
        counts[feature] = min(counts[feature] + 1, 2)
    return counts


@kernel
def _renumber(offsets: Array, features: Array, numbers: Array) -> int:
    """Renumbers in place, drops the features numbered -1, and returns how many are left."""
    first = count = 0
    for row in range(1, len(offsets)):
        for i in range(first, offsets[row]):
            features[count] = numbers[features[i]]
            count += features[count] >= 0
        first, offsets[row] = offsets[row], count
    return count


@float_kernel
def _exceeds(weights: Array, limit: float) -> Array:
    """For each row, whether any of its magnitudes is above `limit`."""
    found = np.empty(len(weights), np.bool_)
    for row in range(len(weights)):
        above = 0
        for column in range(weights.shape[1]):
            above += abs(weights[row, column]) > limit
        found[row] = above > 0
    return found


@float_kernel
def _round(weights: Array, rows: Array, steps: Array) -> None:
    for row in range(len(rows)):
        for column in range(weights.shape[1]):
            value = np.rint(weights[rows[row], column] * np.float32(1 / STEP))
            steps[row, column] = min(max(value, -_MOST_STEPS), _MOST_STEPS)
