"""Sorts spans that lie inside each other into levels, of which each is flat."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from sie.data.spans import Spans, TokenSpans
from sie.errors import SieError
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array

if TYPE_CHECKING:
    from sie.data.corpus import Corpus

S = TypeVar("S", bound=Spans)

MAX_DEPTH = 50
"""The most spans over one character of training data. Each costs a reading of what it covers."""


def check_depth(corpus: "Corpus") -> None:
    spans = corpus.spans
    depth = np.arange(1, len(spans) + 1) - np.sort(spans.end).searchsorted(spans.start, "right")
    if depth.max(initial=0) > MAX_DEPTH:
        at = spans.start[depth.argmax()]
        document = int(row_of(corpus.offsets, at))
        raise SieError(
            f"Document {corpus.ids[document]!r} has {depth.max():,} spans over character "
            f"{at - corpus.offsets[document]:,}, and the limit for training is {MAX_DEPTH}. "
            "Check their offsets, and keep only those that are entities."
        )


def nested_spans(corpus: "Corpus") -> TokenSpans:
    """Like `Corpus.token_spans`, with the spans that lie inside another too.

    Spans that meet only because they widen to the same token are not nested.
    """
    spans, outer = corpus.spans, corpus.token_spans()
    is_inside = spans.end[1:] <= np.maximum.accumulate(spans.end)[:-1]
    if not is_inside.any():
        return outer
    inner = corpus.in_sentences(spans.take(np.append(False, is_inside)))
    return together(*parted(together(outer, inner)))


def together(first: S, *others: S | None) -> S:
    """The spans of all, each once. They keep the labels of the `first`, if those are enough."""
    parts = [first, *filter(None, others)]
    if len(parts) == 1:
        return first
    spans = first.concatenate(parts, [0] * len(parts)).sorted()
    if set(spans.labels) == set(first.labels):
        spans = spans.relabelled(first.labels)
    edges = np.c_[spans.start, spans.end, spans.label]
    return spans.take(np.append(True, (edges[1:] != edges[:-1]).any(axis=1)))


def parted(spans: S) -> tuple[S, S | None]:
    """The outermost spans, and any inside them. Of two that cross, the shorter is left out."""
    if (spans.start[1:] >= spans.end[:-1]).all():
        return spans, None
    outer, *deeper = levels(spans)
    return outer, together(*deeper) if deeper else None


def levels(spans: S) -> Iterator[S]:
    """The outermost spans, then the outermost inside those, and so on.

    Of several labels on one span, the commonest is outermost: it is the best learnt, and where
    labels are kinds and their subkinds it is the kind.
    """
    rank = np.argsort(np.argsort(-np.bincount(spans.label), kind="stable"))
    while len(spans):
        kept = spans.apart((spans.end - spans.start) * len(rank) - rank[spans.label])
        yield (level := spans.take(kept))
        spans = spans.take(~kept & (parents(level, spans) >= 0))


def parents(flat: Spans, spans: Spans) -> Array:
    """For each span, the number of the one of `flat` that holds it whole, or -1."""
    nearest = row_of(flat.start, spans.start)
    return np.where(spans.end <= np.append(flat.end, 0)[nearest], nearest, -1)
