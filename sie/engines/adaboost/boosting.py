"""AdaBoost.MH with confidence-rated trees (Schapire and Singer 1999). One label makes it binary.

A cell is an example with a label, and has a weight. Splits are sought among the cells of weight;
leaf values, Z and the new weights always come from all cells, so the error bound holds exactly.

With W₊ and W₋ the weights of a leaf's positive and negative cells, a split minimises
Z = 2 Σ √(W₊ W₋), and a leaf predicts rate · ½ ln((W₊ + δ) / (W₋ + δ)).
"""

from collections.abc import Sequence

import numpy as np

from sie.engines.adaboost.matrix import Matrix, Rows
from sie.engines.adaboost.trees import Sample, grow
from sie.kernels.jit import Array, float_kernel, kernel

REDRAW = 8
"""Rounds that a sample serves, once the weights have settled."""
HISTOGRAM = 1 << 17
"""The most pairs of a feature and a label that a sample keeps."""
LIGHT = 2.0
"""A sample keeps no feature that weighs less than this many of its lightest cells."""
_FEWEST_FEATURES = 512
_LANES = 8
"""Partial sums side by side, so that an addition need not wait for the last."""
_TINY = np.float32(1e-30)  # Arithmetic on denormal numbers is many times slower.


class Booster:
    """Learns `labels` scores a row. `target` is each row's label, or any other number for none.

    δ is `smoothing` over the number of cells. A cell under 1 / `sample` of the weight is drawn in
    proportion to its weight; 0 searches all cells and features.
    """

    def __init__(
        self,
        matrix: Matrix,
        target: Array,
        labels: int,
        depth: int,
        smoothing: float = 1.0,
        rate: float = 1.0,
        sample: int = 0,
        seed: int | Sequence[int] = 0,
    ) -> None:
        self.matrix, self.depth, self.rate, self.sample_size = matrix, depth, rate, sample
        self.positive = (target == np.arange(labels)[:, None]).view(np.uint8)
        cells = max(self.positive.size, 1)
        self.weights = np.full(self.positive.shape, 1 / cells, np.float32)
        self.delta = smoothing / cells
        self.splits: list[Array] = []
        self.leaves: list[Array] = []
        self.z: list[float] = []
        self._random = np.random.default_rng(seed)
        self._redraw_at = 0

    def grow_to(self, rounds: int) -> None:
        """Adds to `splits`, `leaves` and `z`. Growing in several steps gives the same trees."""
        for done in range(len(self.z), rounds):
            if done == self._redraw_at:
                self._sample = self._draw()
                self._redraw_at += min(1 + done // REDRAW, REDRAW)
            splits, leaf = grow(self._sample, self.weights, self.matrix.columns, self.depth)
            values, z = _settle(
                self.weights, self.positive, leaf, 1 << self.depth, self.delta, self.rate
            )
            self.splits.append(splits)
            self.leaves.append(values)
            self.z.append(z)

    def _draw(self) -> Sample:
        floor = 1 / self.sample_size if self.sample_size else float(_TINY) / 2
        cells, boost = _draw(self.weights.ravel(), floor, self._random.random())
        label, row = np.divmod(cells, max(self.matrix.shape[0], 1))
        weight = self.weights.ravel()[cells] * boost
        mass, size = _masses(self.matrix.rows, row, weight, self.matrix.shape[1])
        features = np.flatnonzero(mass >= LIGHT * floor)
        room = max(HISTOGRAM // len(self.weights), _FEWEST_FEATURES)
        if self.sample_size and len(features) > room:
            features = np.sort(features[np.argsort(-mass[features], kind="stable")[:room]])
        offsets, items = _compact(self.matrix.rows, row, features, len(mass), size)
        channel = 2 * label + self.positive.ravel()[cells]
        return Sample(row, channel, boost, offsets, items, features)


@kernel
def _draw(weights: Array, floor: float, phase: float) -> tuple[Array, Array]:
    """Systematic sampling: the cells drawn, and what each one's weight is to be multiplied by.

    A cell under `floor` is drawn in proportion to its weight. `phase` is random, from 0 to 1.
    """
    cells, count, owed = np.empty(len(weights), np.int64), 0, phase * floor
    for cell in range(len(weights)):
        if weights[cell] < floor:
            owed += weights[cell]
            if owed < floor:
                continue
            owed -= floor
        cells[count] = cell
        count += 1
    boost = np.empty(count, np.float64)
    for i in range(count):
        boost[i] = max(floor / weights[cells[i]], 1.0)
    return cells[:count], boost


@kernel
def _masses(matrix: Rows, rows: Array, weight: Array, features: int) -> tuple[Array, int]:
    """Each feature's weight in those rows, each of a `weight`; and their number of items."""
    offsets, items = matrix
    mass, size = np.zeros(features, np.float32), 0
    for i in range(len(rows)):
        first, last, share = offsets[rows[i]], offsets[rows[i] + 1], np.float32(weight[i])
        size += last - first
        for j in range(np.uint64(first), np.uint64(last)):
            mass[items[j]] += share
    return mass, size


@kernel
def _compact(
    matrix: Rows, rows: Array, kept: Array, features: int, size: int
) -> tuple[Array, Array]:
    """The offsets and items of those rows with only the `kept` features, numbered from 1.

    The matrix has so many `features`, and those rows have `size` items.
    """
    offsets, items = matrix
    numbers = np.zeros(features, np.uint32)
    for i in range(len(kept)):
        numbers[kept[i]] = i + 1
    starts, compact = np.zeros(len(rows) + 1, np.uint64), np.empty(size, np.uint32)
    at = np.uint64(0)
    for i in range(len(rows)):
        for j in range(np.uint64(offsets[rows[i]]), np.uint64(offsets[rows[i] + 1])):
            number = numbers[items[j]]
            compact[at] = number
            at += np.uint64(number != 0)
        starts[i + 1] = at
    return starts, compact


@float_kernel
def _settle(
    weights: Array, positive: Array, leaf: Array, leaves: int, delta: float, rate: float
) -> tuple[Array, float]:
    """Gives a tree its values, float32 [leaves, labels], and reweights the cells. Also returns Z.

    A leaf predicts h = rate · ½ ln((W₊ + δ) / (W₋ + δ)), and a weight becomes w exp(-y h) / Z.
    `weights` and `positive` are [labels, rows], and `leaf` is each row's, one of so many `leaves`.
    Sums and factors have two rows a leaf: for its negative cells, and then its positive ones.
    """
    labels, rows = weights.shape
    values, factors = np.empty((leaves, labels), np.float32), np.empty((labels, 2 * leaves))
    z, two = 0.0, np.uint64(2)
    for label in range(labels):
        weight, sign = weights[label], positive[label]
        sums = np.zeros((2 * leaves, _LANES))
        for row in range(np.uint64(rows)):
            sums[two * leaf[row] + sign[row], row & np.uint64(_LANES - 1)] += weight[row]
        for j in range(leaves):
            minus = plus = 0.0
            for lane in range(_LANES):
                minus, plus = minus + sums[2 * j, lane], plus + sums[2 * j + 1, lane]
            values[j, label] = rate * 0.5 * np.log((plus + delta) / (minus + delta))
            up = np.exp(np.float64(values[j, label]))
            factors[label, 2 * j], factors[label, 2 * j + 1] = up, 1 / up
            z += minus * up + plus / up
    factor = np.empty(2 * leaves, np.float32)
    for label in range(labels):
        weight, sign = weights[label], positive[label]
        for j in range(2 * leaves):
            factor[j] = factors[label, j] / z
        for row in range(np.uint64(rows)):
            weight[row] = max(weight[row] * factor[two * leaf[row] + sign[row]], _TINY)
    return values, z
