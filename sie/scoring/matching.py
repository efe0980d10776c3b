"""Decides which gold and predicted spans match."""

from typing import NamedTuple

import numpy as np

from sie.data.spans import Spans
from sie.kernels.jit import Array


class Matches(NamedTuple):
    """Distinct spans under one numbering of labels, and a flag for each: has it a match?"""

    gold: Spans
    predicted: Spans
    found: Array
    correct: Array


def match_exactly(gold: Spans, predicted: Spans) -> Matches:
    """A match has the same start, end and label. A span given twice counts once."""
    used = {
        spans.labels[label]
        for spans in (gold, predicted)
        for label in np.bincount(spans.label).nonzero()[0].tolist()
    }
    labels = tuple(sorted(used))
    gold, predicted = gold.relabelled(labels), predicted.relabelled(labels)
    start = np.concatenate([gold.start, predicted.start])
    rest = np.concatenate([s.end * len(labels) + s.label for s in (gold, predicted)])
    order = np.lexsort((-rest, start))  # stable, so that equal spans lie together, gold first
    start, rest, is_gold = start[order], rest[order], order < len(gold)
    repeats = np.zeros(len(order), bool)
    repeats[1:] = (start[1:] == start[:-1]) & (rest[1:] == rest[:-1])
    kept = ~repeats
    kept[1:] |= is_gold[1:] != is_gold[:-1]
    order, is_gold, repeats = order[kept], is_gold[kept], repeats[kept]
    return Matches(
        gold.take(order[is_gold]),
        predicted.take(order[~is_gold] - len(gold)),
        np.append(repeats, False)[1:][is_gold],
        repeats[~is_gold],
    )


def match_overlapping(exact: Matches) -> Matches:
    """A match has the same label and shares a position."""
    gold, predicted, found, correct = exact
    found = found | (partners(gold, predicted, same_label=True) >= 0)
    correct = correct | (partners(predicted, gold, same_label=True) >= 0)
    return Matches(gold, predicted, found, correct)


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
