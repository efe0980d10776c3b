"""The arithmetic of a linear model whose features each have a row of weights."""

from typing import Any, NamedTuple

import numpy as np

from sie.kernels.hashing import mix
from sie.kernels.jit import Array, inline
from sie.kernels.simd import LANES, greater, lesser, load, prefetch, save, spread

LIMIT = 40.0
"""Scores are cut off at plus and minus this, so that their exponentials fit float32."""
NO_SCORES = np.empty((0, 0), np.float32)
STEP = 2.0**-8
"""Trained weights are int16 multiples of this, so that any order of adding them is exact."""
_CHOICES, _MOST_FEATURES = 1 << 13, 256


class Dropout(NamedTuple):
    """Each use reads a stretch of the random flags `kept`, which `salt` and its number choose."""

    kept: Array
    scale: float
    salt: int

    @classmethod
    def of(cls, share: float, random: np.random.Generator) -> "Dropout":
        kept = random.random(_CHOICES + _MOST_FEATURES, np.float32) >= share
        return cls(kept, 1 / (1 - share), 0)

    def anew(self) -> "Dropout":
        """For another epoch."""
        return self._replace(salt=self.salt + 1)


@inline
def exp(scores: Any) -> Any:
    """Lanes of eˣ, to 1 part in 10⁵: a Taylor series of x / 64, to the 64th power."""
    x = lesser(greater(scores, spread(-LIMIT)), spread(LIMIT)) * spread(1 / 64)
    y = spread(1 / 720) + x * (spread(1 / 5040) + x * spread(1 / 40320))
    y = spread(1 / 6) + x * (spread(1 / 24) + x * (spread(1 / 120) + x * y))
    y = spread(1.0) + x * (spread(1.0) + x * (spread(1 / 2) + x * y))
    return _fourth_power(_fourth_power(_fourth_power(y)))


@inline
def _fourth_power(x: Any) -> Any:
    return (x * x) * (x * x)


@inline
def add_known(numbers: Array, first: int, last: int, features: Array, count: int) -> int:
    """Appends `numbers[first:last]` to `features[:count]`, less the -1s. Returns the count."""
    for i in range(np.uint64(first), np.uint64(last)):
        features[np.uint64(count)] = number = numbers[i]
        count += number >= 0
    return count


@inline
def fetch_rows(weights: Array, features: Array, first: int, last: int) -> None:
    """Starts to bring the rows `features[first:last]` into the cache."""
    width = np.uint64(weights.shape[1])
    for i in range(np.uint64(first), np.uint64(last)):
        prefetch(weights, np.uint64(features[i]) * width)
        prefetch(weights, np.uint64(features[i]) * width + width - np.uint64(1))


@inline
def add_rows(
    weights: Array, features: Array, first: int, last: int, scale: float, out: Array, at: int
) -> None:
    """Adds `scale` times the sum of the rows `features[first:last]` to `out`, from `at` on."""
    width, factor = weights.shape[1], spread(scale)
    # Three sums run side by side. In a narrow row they repeat each other, which costs nothing.
    for lane in range(0, width, 3 * LANES):
        second, third = min(lane + LANES, width - LANES), min(lane + 2 * LANES, width - LANES)
        a = b = c = spread(0.0)
        for i in range(np.uint64(first), np.uint64(last)):
            row = np.int64(features[i]) * width
            a = a + load(weights, row + lane)
            b = b + load(weights, row + second)
            c = c + load(weights, row + third)
        a = load(out, at + lane) + a * factor
        b = load(out, at + second) + b * factor
        c = load(out, at + third) + c * factor
        save(out, at + lane, a)
        save(out, at + second, b)
        save(out, at + third, c)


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
    features: Array, first: int, last: int, dropout: Dropout, kept: Array, count: int
) -> np.int64:
    """Adds `features[first:last]`, less a random share, to `kept[:count]`. Returns the count."""
    flag = mix(mix(np.uint64(dropout.salt), 0), first) % np.uint64(_CHOICES)
    at = np.uint64(count)
    for i in range(np.uint64(first), np.uint64(last)):
        kept[at] = features[i]
        at += np.uint64(dropout.kept[flag])
        flag += np.uint64(1)
    return np.int64(at)
