"""Drops the features that are not worth their rows: rare ones before training, idle ones after."""

from dataclasses import replace

import numpy as np

from sie.engines.joint.engine import Joint, restore
from sie.engines.joint.features import Instances
from sie.engines.joint.screen import Screen
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel

_NEGLIGIBLE = 0.04


def without_rare(
    instances: Instances, index: KeyIndex, screen: Screen
) -> tuple[Instances, Array, Screen]:
    """Drops unused features, and those that join words and are seen once. Also returns the keys."""
    counts, words = _counts(instances.features, len(index)), len(screen.weights)
    weights = np.pad(screen.weights, (0, len(index) - words))
    counts[:words] *= 2
    kept = (counts > 1) | (abs(weights) > _NEGLIGIBLE)
    size = _renumber(instances.offsets, instances.features, np.where(kept, kept.cumsum() - 1, -1))
    instances = instances._replace(features=instances.features[:size])
    return instances, index.keys[kept], screen._replace(weights=weights[kept])


def compacted(engine: Joint) -> Joint:
    """The engine as it is stored: with rounded weights, and without the negligible rows."""
    screen, lattice, rescorer = engine.screen, engine.lattice, engine.rescorer
    rows = np.maximum(_largest(lattice.weights), abs(screen.weights)) > _NEGLIGIBLE
    span_rows = _largest(rescorer.weights) > _NEGLIGIBLE / 4
    state = replace(
        engine,
        index=KeyIndex(engine.index.keys[rows]),
        screen=screen._replace(weights=screen.weights[rows]),
        lattice=lattice._replace(weights=lattice.weights[rows]),
        span_index=KeyIndex(engine.span_index.keys[span_rows]),
        rescorer=rescorer._replace(weights=rescorer.weights[span_rows]),
    ).state()
    return restore(state, engine.extractor)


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


@kernel
def _largest(weights: Array) -> Array:
    """Each row's largest magnitude."""
    largest = np.zeros(len(weights), np.float32)
    for row in range(len(weights)):
        for column in range(weights.shape[1]):
            largest[row] = max(largest[row], abs(weights[row, column]))
    return largest
