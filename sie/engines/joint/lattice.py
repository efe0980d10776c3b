"""The distribution over a run of tokens' possible sets of spans.

A token is outside, or in one of four states of a label: column `STATES * label` + FIRST, INNER,
LAST or LONE. A well-formed sequence weighs the product of its states' potentials, outside being 1.
There are no transition weights, so the sums are linear in the number of labels.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sie.engines.joint.dense import scores_of
from sie.engines.joint.features import Instances
from sie.engines.joint.linear import NO_SCORES, exp, row_sum
from sie.kernels.jit import Array, float_kernel, inline
from sie.kernels.simd import LANES, load, prefetch, save

STATES = 4
FIRST, INNER, LAST, LONE = range(STATES)
FORWARD, BACKWARD = range(2)
FLOOR = 0.02
"""The least probability, over all labels, of a span that is proposed."""
_AHEAD = 2  # Tokens whose weights are on their way to the cache.


class Proposals(NamedTuple):
    """Token spans in order of start, with float32 [spans, labels] probabilities."""

    start: Array
    end: Array
    chances: Array

    @classmethod
    def joined(cls, parts: Sequence["Proposals"]) -> "Proposals":
        whole = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return whole.take(np.argsort(whole.start, kind="stable"))

    def blended(self, other: "Proposals", share: float) -> "Proposals":
        """The weighted mean of two distributions, of which `other` has that `share`."""
        own, theirs = self.chances * np.float32(1 - share), other.chances * np.float32(share)
        both = Proposals.joined([self._replace(chances=own), other._replace(chances=theirs)])
        _, first, row = np.unique(np.c_[both.start, both.end], True, True, axis=0)
        chances = np.zeros_like(both.chances[first])
        np.add.at(chances, row.ravel(), both.chances)
        return Proposals(both.start[first], both.end[first], chances)

    def take(self, which: Array) -> "Proposals":
        return Proposals(self.start[which], self.end[which], self.chances[which])


class Lattice(NamedTuple):
    """float32 `weights` [features, states padded], and the `dense` weights of word vectors."""

    weights: Array
    dense: Array

    def propose(self, instances: Instances, chosen: Array, extra: Array = NO_SCORES) -> Proposals:
        """The likely spans in the `chosen` runs. `extra` is as for `likely_spans`."""
        if len(instances.window):
            width = self.weights.shape[1]
            own = scores_of(self.dense, instances.vectors, instances.window, width)
            extra = own + extra if len(extra) else own
        labels = self.dense.shape[1] // STATES
        edges, chances = likely_spans(self.weights, extra, instances, chosen, labels, FLOOR)
        return Proposals(instances.at[edges[:, 0]], instances.at[edges[:, 1]] + 1, chances)


class Paths(NamedTuple):
    """The weights of one run's paths. Position `t` lies before token `t`.

    `closed[FORWARD, t]` is the weight of the paths up to there with no entity open, and
    `opened[FORWARD, t, label]` with one open; BACKWARD has the paths from there on. With token
    `t`'s float32 `potentials` multiplied by `scale[t]`, all paths together weigh 1.
    """

    potentials: Array
    closed: Array
    opened: Array
    scale: Array


@inline
def paths_for(runs: Array, chosen: Array, labels: int, width: int) -> Paths:
    """Room for the longest of the `chosen` runs."""
    longest = 0
    for run in chosen:
        longest = max(longest, runs[run + 1] - runs[run])
    return Paths(
        np.empty((longest, width), np.float32),
        np.empty((2, longest + 1)),
        np.empty((2, longest + 1, labels)),
        np.empty(longest),
    )


@inline
def forward_backward(paths: Paths, length: int) -> None:
    """Fills `paths` from the potentials of its first `length` tokens."""
    potentials, closed, opened, scale = paths
    labels = opened.shape[2]
    closed[FORWARD, 0] = closed[BACKWARD, length] = 1.0
    for label in range(labels):
        opened[FORWARD, 0, label] = opened[BACKWARD, length, label] = 0.0
    for t in range(length):
        before = after = closed[FORWARD, t]
        inside = 0.0
        for label in range(labels):
            held, at = opened[FORWARD, t, label], STATES * label
            after += before * potentials[t, at + LONE]
            after += held * potentials[t, at + LAST]
            held = held * potentials[t, at + INNER]
            held += before * potentials[t, at + FIRST]
            opened[FORWARD, t + 1, label] = held
            inside += held
        scale[t] = 1.0 / (after + inside if t + 1 < length else after)
        closed[FORWARD, t + 1] = after * scale[t]
        for label in range(labels):
            opened[FORWARD, t + 1, label] *= scale[t]
    for t in range(length - 1, -1, -1):
        before = after = closed[BACKWARD, t + 1] * scale[t]
        for label in range(labels):
            held, at = opened[BACKWARD, t + 1, label] * scale[t], STATES * label
            before += after * potentials[t, at + LONE]
            before += held * potentials[t, at + FIRST]
            held = held * potentials[t, at + INNER]
            opened[BACKWARD, t, label] = held + after * potentials[t, at + LAST]
        closed[BACKWARD, t] = before


@inline
def marginals(paths: Paths, t: int, out: Array) -> None:
    """The probability of each of token `t`'s states but outside, after `forward_backward`."""
    potentials, closed, opened, scale = paths
    before, after = closed[FORWARD, t] * scale[t], closed[BACKWARD, t + 1]
    for label in range(opened.shape[2]):
        held, going = opened[FORWARD, t, label] * scale[t], opened[BACKWARD, t + 1, label]
        at = STATES * label
        out[at + FIRST] = before * potentials[t, at + FIRST] * going
        out[at + INNER] = held * potentials[t, at + INNER] * going
        out[at + LAST] = held * potentials[t, at + LAST] * after
        out[at + LONE] = before * potentials[t, at + LONE] * after


@float_kernel
def likely_spans(
    weights: Array, extra: Array, instances: Instances, chosen: Array, labels: int, floor: float
) -> tuple[Array, Array]:
    """The spans of the `chosen` runs whose probability, over all labels, tops `floor`.

    `extra`, unless empty, is float32 [instances, states padded] and is added to their scores.
    Returns the spans' first and last instances, and float32 [spans, labels] probabilities.
    """
    offsets, features, runs = instances.offsets, instances.features, instances.runs
    width = weights.shape[1]
    paths = paths_for(runs, chosen, labels, width)
    potentials, closed, opened, scale = paths
    held = np.empty(labels)
    # The spans that start at one token exclude each other, so few of them top the floor.
    count, most_from_a_token = 0, int(1 / floor) + 2
    edges, chances = np.empty((0, 2), np.int64), np.empty((0, labels), np.float32)
    for run in chosen:
        base, length = runs[run], runs[run + 1] - runs[run]
        for t in range(length):
            ahead = min(base + t + _AHEAD, len(offsets) - 2)
            for i in range(np.uint64(offsets[ahead]), np.uint64(offsets[ahead + 1])):
                prefetch(weights, np.uint64(features[i]) * np.uint64(width))
            for lane in range(0, width, LANES):
                scores = row_sum(weights, features, offsets[base + t], offsets[base + t + 1], lane)
                if len(extra):
                    scores = scores + load(extra, (base + t) * width + lane)
                save(potentials, t * width + lane, exp(scores))
        forward_backward(paths, length)
        for start in range(length):
            if count + most_from_a_token > len(edges):
                room = 2 * count + most_from_a_token
                edges, chances = _grown(edges, count, room), _grown(chances, count, room)
            for label in range(labels):
                held[label] = closed[FORWARD, start]
            ending, continuing = LONE, FIRST
            for t in range(start, length):
                ends_here = goes_on = 0.0
                for label in range(labels):
                    path = held[label] * scale[t]
                    chance = path * potentials[t, STATES * label + ending] * closed[BACKWARD, t + 1]
                    chances[count, label] = chance
                    ends_here += chance
                    held[label] = path * potentials[t, STATES * label + continuing]
                    goes_on += held[label] * opened[BACKWARD, t + 1, label]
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
