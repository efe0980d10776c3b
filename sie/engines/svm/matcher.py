"""The tag matcher: pairs predicted first and last tokens into spans.

A pair of one label in one sentence scores begin confidence × end confidence × P(length), and among
overlapping pairs the highest wins. A span's confidence is the geometric mean of its boundaries'.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sie.data.spans import TokenSpans
from sie.kernels.arrays import ranges, row_of
from sie.kernels.jit import Array
from sie.support import store

UNSEEN = 0.1
"""What a length that training never showed counts for, in entities."""
BEYOND = 10
"""By how many tokens a span may be longer than any in training."""


class Boundaries(NamedTuple):
    """Predicted boundaries in order of token, each with its task and confidence."""

    token: Array
    task: Array
    confidence: Array


@dataclass(eq=False)
class Matcher:
    """`lengths` is P(length) as [labels, lengths], from length 1 to the longest allowed.

    That limit, and pairing a beginning with only its `reach` nearest ends, keep the work linear.
    """

    labels: tuple[str, ...]
    lengths: Array
    reach: int = 16

    @classmethod
    def learn(cls, spans: TokenSpans) -> "Matcher":
        lengths = spans.end - spans.start
        counts = np.full((len(spans.labels), lengths.max() + BEYOND), UNSEEN)
        np.add.at(counts, (spans.label, lengths - 1), 1)
        return cls(spans.labels, (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32))

    def pairs(self, found: Boundaries, sentences: Array) -> tuple[TokenSpans, Array]:
        """Candidate spans, and each one's begin confidence × end confidence × P(length).

        A span's own confidence is the geometric mean of its boundaries'.
        """
        order = np.argsort(found.task, kind="stable")
        token, task, confidence = (column[order] for column in found)
        place = task * sentences[-1] + token  # rising, so one search serves every label
        begins = np.flatnonzero(task % 2 == 0)
        base = (task[begins] + 1) * sentences[-1]
        first = np.searchsorted(place, base + token[begins])
        limit = sentences[row_of(sentences, token[begins]) + 1]
        limit = np.minimum(limit, token[begins] + self.lengths.shape[1])
        last = np.minimum(np.searchsorted(place, base + limit), first + self.reach)
        begin, end = np.repeat(begins, last - first), ranges(first, last)
        label = (task[begin] // 2).astype(np.int32)
        both = confidence[begin] * confidence[end]
        prior = self.lengths[label, token[end] - token[begin]]
        return TokenSpans(
            token[begin], token[end] + 1, label, self.labels, np.sqrt(both)
        ), both * prior

    def match(self, found: Boundaries, sentences: Array) -> TokenSpans:
        """Among overlapping or nested pairs, the highest score wins."""
        spans, scores = self.pairs(found, sentences)
        order = np.argsort(spans.start, kind="stable")
        return spans.take(order).without_overlaps(scores[order])

    def state(self) -> store.State:
        return dict(vars(self))

    @classmethod
    def restore(cls, state: store.State) -> "Matcher":
        store.expect(state, labels=list[str], reach=int)
        labels = tuple(state["labels"])
        lengths = store.array(state["lengths"], np.float32, len(labels), None, within=(0, 2))
        store.require(lengths.size and 0 < state["reach"] < 1000)
        return cls(labels, lengths, int(state["reach"]))
