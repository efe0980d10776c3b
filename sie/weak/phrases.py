"""Features of any run of tokens, for the classifiers that tell what resembles a rule's matches."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.features.attributes import SPELLING, TRIGRAMS, spelling
from sie.kernels.arrays import offsets_of
from sie.kernels.characters import LOWER_CASE
from sie.kernels.hashing import BASE
from sie.kernels.jit import Array

_HALF = np.uint64(32)
_BEFORE, _AFTER = np.uint64(1), np.uint64(2)
"""What lies beyond a sentence's edges."""
_SHARES = (0.1, 0.5, 0.9)


class Runs(NamedTuple):
    """The tokens `start:end`, each within a sentence."""

    start: Array
    end: Array

    @classmethod
    def of(cls, spans: TokenSpans) -> "Runs":
        return cls(spans.start, spans.end)

    @classmethod
    def joined(cls, parts: Sequence["Runs"]) -> "Runs":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Array | slice) -> "Runs":
        return Runs(self.start[which], self.end[which])


class Phrases:
    """Features are uint64 [runs, features], where 0 is none."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, ids = tokens, tokens.words.ids
        words = dict(zip(SPELLING, spelling(tokens.words.vocabulary).T, strict=True))
        self._of = {name: keys[ids] for name, keys in words.items()}
        self._first = tokens.per_token(tokens.sentences[:-1])
        self._last = tokens.per_token(tokens.sentences[1:])
        # How often a word is spelt as here, where no sentence begins: "The" is seldom so.
        inner = np.arange(len(ids)) > self._first
        same, any_case = (totals(self._of[name], inner) for name in ("word", "lower"))
        usual = np.where(any_case, np.digitize(same / any_case.clip(1), _SHARES), -1)
        self._of["casing"] = joined(self._of["initial"], usual)
        self._of["count"] = joined(self._of["initial"], _size(any_case))
        self._powers, self._inverses = (
            np.full(len(ids), base, np.uint64).cumprod()
            for base in (BASE, pow(int(BASE), -1, 2**64))
        )
        self._sums = {
            name: np.append(np.uint64(0), (self._of[name] * self._powers).cumsum())
            for name in ("word", "initial", "shape")
        }

    def of_length(self, length: int) -> Runs:
        start = np.flatnonzero(np.arange(len(self._last)) + length <= self._last)
        return Runs(start, start + length)

    def keys(self, runs: Runs, attribute: str = "word") -> Array:
        """A hash of that attribute of all of a run's tokens."""
        sums = self._sums[attribute]
        return joined((sums[runs.end] - sums[runs.start]) * self._inverses[runs.start], 0)

    def _around(self, runs: Runs, attribute: str, step: int) -> Array:
        """The attribute of the token so many steps before (negative) or after a run."""
        keys = self._of[attribute]
        if step < 0:
            at = runs.start + step
            return np.where(at >= self._first[runs.start], keys.take(at, mode="clip"), _BEFORE)
        at = runs.end - 1 + step
        return np.where(at < self._last[runs.start], keys.take(at, mode="clip"), _AFTER)

    def outline(self, runs: Runs) -> list[Array]:
        """What tells a name from other words, and where it ends, but for its own words."""
        of, first, last = self._of, runs.start, runs.end - 1
        left, right = (self._around(runs, "casing", step) for step in (-1, 1))
        return [
            joined(runs.end - runs.start, 0),
            *(self.keys(runs, name) for name in ("initial", "shape")),
            *(left, right, joined(left, of["casing"][first]), joined(of["casing"][last], right)),
            *(of[name][at] for name in ("casing", "long_shape") for at in (first, last)),
            *(self._around(runs, name, step) for name in ("folded", "count") for step in (-1, 1)),
        ]

    def words(self, runs: Runs) -> list[Array]:
        """The two words at each end."""
        of, first, last = self._of, runs.start, runs.end - 1
        return [
            *(of[name][at] for name in ("folded", "suffix3") for at in (first, last)),
            *(self.folded(at) * (last - first > 1) for at in (first + 1, last - 1)),
        ]

    def context(self, runs: Runs) -> list[Array]:
        near = [self._around(runs, "folded", step) for step in (-2, -1, 1, 2)]
        sides = (self._around(runs, name, s) for name in ("initial", "suffix3") for s in (-1, 1))
        return [*near, joined(*near[:2]), joined(*near[2:]), *sides]

    def form(self, runs: Runs) -> list[Array]:
        """How the phrase itself is spelt."""
        both = ("folded", "count", "casing")
        ending = (*both, "long_shape", "suffix1", "suffix2", "suffix3", "suffix4", "prefix4")
        return [
            *(self.keys(runs, name) for name in ("initial", "shape")),
            *(self._of[name][runs.start] for name in (*both, "prefix3", "prefix5")),
            *(self._of[name][runs.end - 1] for name in ending),
        ]

    def folded(self, at: Array) -> Array:
        """The words at those positions, in lower case."""
        return self._of["folded"].take(at, mode="clip")

    def trigrams(self, at: Array) -> Array:
        """The first few inside each of those words, in lower case."""
        words, ids = self.tokens.words.vocabulary, self.tokens.words.ids[at, None]
        start = words.offsets[ids] + 1 + np.arange(TRIGRAMS)
        a, b, c = (LOWER_CASE[words.chars.take(start + step, mode="clip")] for step in range(3))
        return joined(joined(a, b), c) * (start + 3 < words.offsets[ids + 1])


def joined(first: Array, second: Array | int) -> Array:
    """A key for each pair."""
    keys = (first.astype(np.uint64) + _AFTER) * BASE
    keys = ((keys ^ keys >> _HALF) + np.asarray(second).astype(np.uint64)) * BASE
    return keys ^ keys >> _HALF


def keyed(features: list[Array]) -> Array:
    """uint64 [runs, features], in which no two columns share a key."""
    return np.stack([np.where(own, joined(own, i), 0) for i, own in enumerate(features)], axis=1)


def matrix(numbers: Array, width: int) -> csr_array:
    """From a KeyIndex's numbers."""
    has = numbers >= 0
    offsets = offsets_of(has.sum(axis=1)).astype(np.int32)
    return csr_array((np.ones(offsets[-1]), numbers[has], offsets), (len(numbers), width))


def totals(keys: Array, weights: Array | None = None) -> Array:
    """For each item, the number or the total weight of those with its key."""
    group = np.unique(keys, return_inverse=True)[1]
    return np.bincount(group, weights)[group]


def _size(counts: Array) -> Array:
    """A count's order of magnitude, in powers of 4."""
    return np.log2(counts + 1).astype(np.int64) // 2
