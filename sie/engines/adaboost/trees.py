"""Grows one tree of fixed depth on sparse binary features.

An example's path is a number: bit `level` is set if it has the feature tested at that level. The
node that path `j` reaches at a level is number `2**level - 1 + j`, and the whole path is its leaf.
"""

from typing import NamedTuple

import numpy as np

from sie.engines.adaboost.matrix import Rows
from sie.kernels.jit import Array, float_kernel, kernel

_UNIT = 2.0**30  # Weights are counted as int32 shares of this, so that subtraction is exact.
_LEAST_GAIN = 1e-6
"""A split must lower Z by this share, which is more than rounding does."""


class Sample(NamedTuple):
    """The cells among which splits are sought.

    Each has its `row`, its `channel` (twice its label, plus 1 if positive), a factor for its
    weight, and its features in `offsets` and `items`, as places in `features` counted from 1.
    """

    row: Array
    channel: Array
    boost: Array
    offsets: Array
    items: Array
    features: Array


@kernel
def grow(sample: Sample, weights: Array, columns: Rows, depth: int) -> tuple[Array, Array]:
    """Each node's feature, or -1 where no split lowers Z, and each row's leaf.

    `weights` is [labels, rows], and `columns` has the rows of each feature.
    """
    splits = np.full((1 << depth) - 1, -1, np.int32)
    path = np.zeros(weights.shape[1], np.uint8)
    shares = _shares(sample, weights)
    width = len(sample.features) + 1
    counts = np.zeros((1 << (depth - 1), 2 * len(weights), width), np.int32)
    z = np.empty(width, np.float32)
    _count(sample, shares, path, 0, counts[0])
    for level in range(depth):
        bit = 1 << level
        for node in range(bit):
            best = _best_split(counts[node], z)
            if best == 0:
                continue
            feature = splits[bit - 1 + node] = sample.features[best - 1]
            rows = columns.items[columns.offsets[feature] : columns.offsets[feature + 1]]
            for row in rows:
                path[row] |= bit * (path[row] == node)
            if level + 1 < depth:
                _divide(sample, shares, path, node, node + bit, counts)
    return splits, path


@kernel
def _shares(sample: Sample, weights: Array) -> Array:
    """Each cell's part of the sample's weight, in 1 / _UNIT."""
    total, shares = 0.0, np.empty(len(sample.row), np.int32)
    for i in range(len(shares)):
        total += weights[sample.channel[i] >> 1, sample.row[i]] * sample.boost[i]
    for i in range(len(shares)):
        weight = weights[sample.channel[i] >> 1, sample.row[i]] * sample.boost[i]
        shares[i] = weight / total * _UNIT + 0.5
    return shares


@kernel
def _count(sample: Sample, shares: Array, path: Array, node: int, counts: Array) -> None:
    """Adds a node's cells to `counts` [channels, features]. Column 0 holds the totals."""
    items, offsets = sample.items, sample.offsets
    for i in range(len(shares)):
        if path[sample.row[i]] == node:
            channel, share = np.uint64(sample.channel[i]), shares[i]
            counts[channel, 0] += share
            for j in range(offsets[i], offsets[i + 1]):
                counts[channel, items[j]] += share


@kernel
def _divide(sample: Sample, shares: Array, path: Array, no: int, yes: int, counts: Array) -> None:
    """Counts the smaller child of the node at `no`, and gets its sibling by subtraction.

    `no` and `yes` are the children's paths. `counts` is [paths, channels, features].
    """
    surplus = 0
    for row in sample.row:
        surplus += int(path[row] == yes) - int(path[row] == no)
    _count(sample, shares, path, no if surplus > 0 else yes, counts[yes])
    parent, child = counts[no].ravel(), counts[yes].ravel()
    if surplus > 0:
        for i in range(len(child)):
            parent[i], child[i] = child[i], parent[i] - child[i]
    else:
        for i in range(len(child)):
            parent[i] -= child[i]


@float_kernel
def _best_split(counts: Array, z: Array) -> int:
    """The column with the least Σ sqrt(W₊ W₋) over both children and all labels; 0 for no split.

    `counts` is as in `_count`, and `z` is room for a sum a column.
    """
    for column in range(len(z)):
        z[column] = 0
    for label in range(len(counts) // 2):
        minus, plus = counts[2 * label], counts[2 * label + 1]
        all_minus, all_plus = minus[0], plus[0]
        if all_minus and all_plus:
            for column in range(len(z)):
                n, p = minus[column], plus[column]
                without = np.float32(np.int32(all_minus - n)) * np.float32(np.int32(all_plus - p))
                z[column] += np.sqrt(np.float32(n) * np.float32(p)) + np.sqrt(without)
    best, least = 0, z[0] * np.float32(1 - _LEAST_GAIN)
    for column in range(1, len(z)):
        if z[column] < least:
            best, least = column, z[column]
    return best
