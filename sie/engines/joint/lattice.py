"""The distribution over a run of tokens' possible sets of spans.

A token is outside, or in one of four states of a label: column `STATES * label` + FIRST, INNER,
LAST or LONE. A well-formed sequence weighs the product of its states' potentials, outside being 1.
There are no transition weights, so the sums are linear in the number of labels.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sie.kernels.jit import Array, inline

STATES = 4
FIRST, INNER, LAST, LONE = range(STATES)
FORWARD, BACKWARD = range(2)
FLOOR = 0.02
"""The least probability, over all labels, of a span that is proposed."""
LONGEST_RUN = 4096
"""Tokens. A longer run is cut, so that memory does not follow the length of a sentence."""


class Proposals(NamedTuple):
    """Token spans in order of start, with float32 [spans, labels] probabilities."""

    start: Array
    end: Array
    chances: Array

    @classmethod
    def none(cls, labels: int) -> "Proposals":
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, labels), np.float32))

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

    def take(self, which: Array | slice) -> "Proposals":
        return Proposals(self.start[which], self.end[which], self.chances[which])


class Lattice(NamedTuple):
    """`weights` [features, states padded], and the float32 `dense` weights of word vectors."""

    weights: Array
    dense: Array


class Paths(NamedTuple):
    """The weights of a run's paths. Position `t` lies before token `t`.

    `closed[FORWARD, t]` is the weight of the paths up to there with no entity open, and
    `opened[FORWARD, t, label]` with one open; BACKWARD has the paths from there on. With token
    `t`'s float32 `potentials` multiplied by `scale[t]`, all paths together weigh 1.
    """

    potentials: Array
    closed: Array
    opened: Array
    scale: Array


@inline
def runs_of(at: Array, opens: Array) -> Array:
    """Offsets into `at` of the stretches that no filtered token or sentence end breaks."""
    runs, count, previous, length = np.empty(len(at) + 1, np.int64), 0, -1, LONGEST_RUN
    for row in range(len(at)):
        is_new = opens[at[row]] | (at[row] != previous + 1) | (length == LONGEST_RUN)
        runs[count], previous = row, at[row]
        count += is_new
        length = 1 + length * (not is_new)
    runs[count] = len(at)
    return runs[: count + 1]


@inline
def paths_for(tokens: int, labels: int, width: int) -> Paths:
    return Paths(
        np.empty((tokens, width), np.float32),
        np.empty((2, tokens + 1)),
        np.empty((2, tokens + 1, labels)),
        np.empty(tokens),
    )


@inline
def forward_backward(paths: Paths, first: int, last: int) -> None:
    """Fills `paths` from the potentials of the run of tokens `first:last`."""
    potentials, closed, opened, scale = paths
    labels = opened.shape[2]
    closed[FORWARD, first] = closed[BACKWARD, last] = 1.0
    for label in range(labels):
        opened[FORWARD, first, label] = opened[BACKWARD, last, label] = 0.0
    for t in range(first, last):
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
        scale[t] = 1.0 / (after + inside if t + 1 < last else after)
        closed[FORWARD, t + 1] = after * scale[t]
        for label in range(labels):
            opened[FORWARD, t + 1, label] *= scale[t]
    for t in range(last - 1, first - 1, -1):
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


@inline
def add_spans(
    paths: Paths, first: int, last: int, shift: int, floor: float, spans: Proposals, count: int
) -> int:
    """Appends the spans of a run whose probability tops `floor` to the first `count` of `spans`.

    Token `t` of the paths is token `t + shift` of the text. This uses up the forward paths.
    """
    potentials, closed, opened, scale = paths
    starts, ends, chances = spans
    for start in range(first, last):
        for label in range(opened.shape[2]):
            opened[FORWARD, 0, label] = closed[FORWARD, start]
        ending, continuing = LONE, FIRST
        for t in range(start, last):
            ends_here = goes_on = 0.0
            for label in range(opened.shape[2]):
                path = opened[FORWARD, 0, label] * scale[t]
                chance = path * potentials[t, STATES * label + ending] * closed[BACKWARD, t + 1]
                chances[count, label] = chance
                ends_here += chance
                opened[FORWARD, 0, label] = held = path * potentials[t, STATES * label + continuing]
                goes_on += held * opened[BACKWARD, t + 1, label]
            starts[count], ends[count] = start + shift, t + 1 + shift
            count += (ends_here > floor) & (count + 1 < len(starts))
            if not goes_on > floor:
                break
            ending, continuing = LAST, INNER
    return count


@inline
def with_room(spans: Proposals, count: int, tokens: int, floor: float) -> Proposals:
    """The first `count` of `spans`, with room for those of so many more `tokens`."""
    # The spans that start at one token exclude each other, so few of them top the floor.
    needed = count + tokens * (int(1 / floor) + 1) + 1
    if needed <= len(spans.start):
        return spans
    room, labels = count + needed, spans.chances.shape[1]
    start, end = np.empty(room, np.int64), np.empty(room, np.int64)
    chances = np.empty((room, labels), np.float32)
    for span in range(count):
        start[span], end[span] = spans.start[span], spans.end[span]
        for label in range(labels):
            chances[span, label] = spans.chances[span, label]
    return Proposals(start, end, chances)
