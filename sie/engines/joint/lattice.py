"""The distribution over a run of tokens' possible sets of spans.

A token is outside, or in one of four states of a label: column `4 * label` + FIRST, INNER, LAST
or LONE. A well-formed sequence weighs the product of its states' `potentials`, outside being 1.
There are no transition weights, so the sums are linear in the number of labels.
"""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.dense import scores_of
from sie.engines.joint.features import Instances
from sie.engines.joint.linear import exp, total
from sie.kernels.jit import Array, float_kernel, inline
from sie.kernels.simd import LANES, load, prefetch, save

FIRST, INNER, LAST, LONE = range(4)
FLOOR = 0.02
"""The least probability, over all labels, of a span that is proposed."""
_NO_SCORES = np.empty((0, 0), np.float32)


class Lattice(NamedTuple):
    """float32 `weights` [features, states padded], and the `dense` weights of word vectors."""

    weights: Array
    dense: Array

    def propose(self, instances: Instances, chosen: Array) -> tuple[Array, Array, Array]:
        """The starts, ends and label probabilities of the likely spans in the `chosen` runs."""
        at, offsets, features, runs, vectors, window = instances
        extra = _NO_SCORES
        if len(window):
            extra = scores_of(self.dense, vectors, window, self.weights.shape[1])
        labels = self.dense.shape[1] // 4
        edges, chances = likely_spans(
            self.weights, extra, offsets, features, runs, chosen, labels, FLOOR
        )
        return at[edges[:, 0]], at[edges[:, 1]] + 1, chances


@float_kernel
def sweep(potentials: Array, length: int, closed: Array, opened: Array, scale: Array) -> None:
    """Forward-backward over `potentials[:length]`.

    Position `t` lies before token `t`. `closed[0, t]` is the weight of the paths up to there with
    no entity open, and `opened[0, t, label]` with one open; index 1 has the paths from there on.
    With token `t`'s potentials multiplied by `scale[t]`, all paths together weigh 1.
    """
    labels = opened.shape[2]
    closed[0, 0] = closed[1, length] = 1.0
    for label in range(labels):
        opened[0, 0, label] = opened[1, length, label] = 0.0
    for t in range(length):
        before = after = closed[0, t]
        inside = 0.0
        for label in range(labels):
            held = opened[0, t, label]
            after += before * potentials[t, 4 * label + LONE]
            after += held * potentials[t, 4 * label + LAST]
            held = held * potentials[t, 4 * label + INNER]
            held += before * potentials[t, 4 * label + FIRST]
            opened[0, t + 1, label] = held
            inside += held
        scale[t] = 1.0 / (after + inside if t + 1 < length else after)
        closed[0, t + 1] = after * scale[t]
        for label in range(labels):
            opened[0, t + 1, label] *= scale[t]
    for t in range(length - 1, -1, -1):
        before = after = closed[1, t + 1] * scale[t]
        for label in range(labels):
            held = opened[1, t + 1, label] * scale[t]
            before += after * potentials[t, 4 * label + LONE]
            before += held * potentials[t, 4 * label + FIRST]
            held = held * potentials[t, 4 * label + INNER]
            opened[1, t, label] = held + after * potentials[t, 4 * label + LAST]
        closed[1, t] = before


@inline
def marginals(
    potentials: Array, t: int, closed: Array, opened: Array, scale: Array, out: Array
) -> None:
    """The probability of each of token `t`'s states but outside, after `sweep`."""
    before, after = closed[0, t] * scale[t], closed[1, t + 1]
    for label in range(opened.shape[2]):
        held, going, at = opened[0, t, label] * scale[t], opened[1, t + 1, label], 4 * label
        out[at + FIRST] = before * potentials[t, at + FIRST] * going
        out[at + INNER] = held * potentials[t, at + INNER] * going
        out[at + LAST] = held * potentials[t, at + LAST] * after
        out[at + LONE] = before * potentials[t, at + LONE] * after


@inline
def workspace(runs: Array, labels: int, width: int) -> tuple[Array, Array, Array, Array]:
    """Potentials and the three arrays of `sweep`, for the longest of `runs`."""
    longest = 0
    for run in range(len(runs) - 1):
        longest = max(longest, runs[run + 1] - runs[run])
    return (
        np.empty((longest, width), np.float32),
        np.empty((2, longest + 1)),
        np.empty((2, longest + 1, labels)),
        np.empty(longest),
    )


@float_kernel
def likely_spans(
    weights: Array,
    extra: Array,
    offsets: Array,
    features: Array,
    runs: Array,
    chosen: Array,
    labels: int,
    floor: float,
) -> tuple[Array, Array]:
    """The spans of the `chosen` runs of instances whose probability, over all labels, tops `floor`.

    `extra`, unless empty, is added to the instances' scores. Returns the spans' first and last
    instances, and float32 [spans, labels] probabilities.
    """
    width = weights.shape[1]
    potentials, closed, opened, scale = workspace(runs, labels, width)
    held = np.empty(labels)
    count = 0
    edges, chances = np.empty((0, 2), np.int64), np.empty((0, labels), np.float32)
    for run in chosen:
        base, length = runs[run], runs[run + 1] - runs[run]
        for t in range(length):
            ahead = min(base + t + 2, len(offsets) - 2)
            for i in range(np.uint64(offsets[ahead]), np.uint64(offsets[ahead + 1])):
                prefetch(weights, np.uint64(features[i]) * np.uint64(width))
            for lane in range(0, width, LANES):
                scores = total(weights, features, offsets[base + t], offsets[base + t + 1], lane)
                if len(extra):
                    scores = scores + load(extra, (base + t) * width + lane)
                save(potentials, t * width + lane, exp(scores))
        sweep(potentials, length, closed, opened, scale)
        for start in range(length):
            # The spans that start at one token exclude each other, so few of them top the floor.
            if count + 1 / floor + 2 > len(edges):
                room = 2 * count + int(1 / floor) + 2
                edges, chances = _grown(edges, count, room), _grown(chances, count, room)
            for label in range(labels):
                held[label] = closed[0, start]
            ending, continuing = LONE, FIRST
            for t in range(start, length):
                ends_here = goes_on = 0.0
                for label in range(labels):
                    path = held[label] * scale[t]
                    chance = path * potentials[t, 4 * label + ending] * closed[1, t + 1]
                    chances[count, label] = chance
                    ends_here += chance
                    held[label] = path * potentials[t, 4 * label + continuing]
                    goes_on += held[label] * opened[1, t + 1, label]
                if ends_here > floor:
                    edges[count, 0], edges[count, 1] = base + start, base + t
                    count += 1
                if not goes_on > floor or count == len(edges):
                    break
                ending, continuing = LAST, INNER
    return edges[:count], chances[:count]


@inline
def _grown(table: Array, count: int, room: int) -> Array:
    grown = np.empty((room, table.shape[1]), table.dtype)
    for row in range(count):
        for column in range(table.shape[1]):
            grown[row, column] = table[row, column]
    return grown
