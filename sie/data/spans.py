"""Labelled spans, as columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sie.kernels.jit import Array, kernel
from sie.support import store


@dataclass(eq=False)
class Spans:
    """What both kinds share. The end is exclusive, and the order is by start and then longest.

    `start` and `end` are int64, `label` int32 into `labels`. Predictions have a `confidence`.
    """

    start: Array
    end: Array
    label: Array
    labels: tuple[str, ...]
    confidence: Array | None = None

    def __len__(self) -> int:
        return len(self.start)

    def __iter__(self) -> Iterator[tuple[int, int, str]]:
        names = [self.labels[label] for label in self.label.tolist()]
        return zip(self.start.tolist(), self.end.tolist(), names, strict=True)

    @classmethod
    def of(
        cls, spans: Iterable[tuple[int, int, str]] = (), confidence: Sequence[float] | None = None
    ) -> Self:
        """From (start, end, label) in any order. Labels are numbered alphabetically."""
        start, end, names = list(zip(*spans, strict=True)) or ((), (), ())
        numbers = {name: i for i, name in enumerate(sorted(set(names)))}
        return cls(
            np.array(start, np.int64),
            np.array(end, np.int64),
            np.array([numbers[name] for name in names], np.int32),
            tuple(numbers),
            None if confidence is None else np.array(confidence, np.float32),
        ).sorted()

    @classmethod
    def at(cls, start: Array, end: Array, like: "Spans") -> Self:
        """The labels and confidences of `like` at other places, which may count another unit."""
        return cls(start, end, like.label, like.labels, like.confidence)

    @classmethod
    def concatenate(cls, parts: Sequence[Self], shifts: Array | Sequence[int]) -> Self:
        """The parts one after another, each moved right by its shift."""
        labels = tuple(sorted({label for part in parts for label in part.labels}))
        shift = np.repeat(shifts[: len(parts)], [len(part) for part in parts])
        scores = [part.confidence for part in parts if part.confidence is not None]
        return cls(
            np.concatenate([part.start for part in parts]) + shift,
            np.concatenate([part.end for part in parts]) + shift,
            np.concatenate([part.relabelled(labels).label for part in parts]),
            labels,
            np.concatenate(scores) if scores and sum(map(len, scores)) == len(shift) else None,
        )

    @classmethod
    def surest(cls, parts: Sequence[Self]) -> Self:
        """The spans of several models on one text. Of two that overlap, the surer stays."""
        spans = cls.concatenate(parts, [0] * len(parts)).sorted()
        return spans.without_overlaps(spans.confidence)

    def take(self, which: Array | slice) -> Self:
        confidence = None if self.confidence is None else self.confidence[which]
        columns = self.start[which], self.end[which], self.label[which]
        return type(self)(*columns, self.labels, confidence)

    def with_confidence(self) -> Self:
        """The same spans, sure unless they have a confidence of their own."""
        if self.confidence is not None:
            return self
        return replace(self, confidence=np.ones(len(self), np.float32))

    def sorted(self) -> Self:
        return self.take(np.lexsort((self.label, -self.end, self.start)))

    def relabelled(self, labels: tuple[str, ...]) -> Self:
        """The same spans, numbered by `labels`, which holds every label in use."""
        numbers = {label: i for i, label in enumerate(labels)}
        new = np.array([numbers.get(label, -1) for label in self.labels], np.int32)
        return replace(self, label=new[self.label], labels=labels)

    def without_overlaps(self, priority: Array | None = None) -> Self:
        """Keeps the spans of highest priority, by default the longest, that do not overlap."""
        if len(self) < 2 or (self.start[1:] >= self.end[:-1]).all():
            return self
        return self.take(self.apart(self.end - self.start if priority is None else priority))

    def apart(self, priority: Array) -> Array:
        """A mask of the spans that `without_overlaps` keeps. There must be some."""
        order = np.argsort(-priority, kind="stable")
        return _first_come(self.start, self.end, order, int(self.end.max()))

    def state(self) -> store.State:
        return dict(vars(self))

    @classmethod
    def restore(cls, state: store.State, size: int) -> Self:
        """`size` is the number of characters or tokens that the spans lie in."""
        store.expect(state, labels=list[str], start=np.ndarray)
        labels, count = tuple(state["labels"]), len(state["start"])
        start = store.array(state["start"], np.int64, count, within=(0, size))
        end = store.array(state["end"], np.int64, count, within=(1, size + 1))
        label = store.array(state["label"], np.int32, count, within=(0, len(labels)))
        if (confidence := state["confidence"]) is not None:
            store.array(confidence, np.float32, count)
        return cls(start, end, label, labels, confidence)


class CharSpans(Spans):
    """Spans that count the characters of a corpus's text: what files hold and scores compare."""


class TokenSpans(Spans):
    """Spans that count tokens: what engines learn and find."""


def partners(spans: Spans, others: Spans, *, same_label: bool) -> Array:
    """For each span, the number of one of `others` that overlaps it, or -1."""
    if not len(spans) or not len(others):
        return np.full(len(spans), -1)
    # Each label gets a stretch of its own on one line, so one search serves them all.
    stride = np.int64(max(spans.end.max(), others.end.max()) + 1) * same_label
    starts = others.start + stride * others.label
    order = starts.argsort(kind="stable")
    ends = (others.end + stride * others.label)[order]
    reach = np.maximum.accumulate(ends)
    first = reach.searchsorted(spans.start + stride * spans.label, "right")
    overlaps = first < starts[order].searchsorted(spans.end + stride * spans.label)
    return np.where(overlaps, order.take(first, mode="clip"), -1)


@kernel
def _first_come(start: Array, end: Array, order: Array, size: int) -> Array:
    """Which spans are kept if each in `order` takes its positions unless one is taken.

    No span ends beyond `size`.
    """
    taken, kept = np.zeros(size, np.bool_), np.zeros(len(start), np.bool_)
    for span in order:
        at = start[span]
        while at < end[span] and not taken[at]:
            at += 1
        if at == end[span]:
            kept[span] = True
            for at in range(start[span], end[span]):
                taken[at] = True
    return kept
