"""Decides which gold and predicted spans match."""

from typing import NamedTuple

import numpy as np

from sie.data.spans import Spans, partners
from sie.data.unknown import is_any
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


def without_unknown(matches: Matches, unknown: Spans, rejected: Spans) -> Matches:
    """Less the unmatched predictions that may be right, because nobody has looked there."""
    gold, predicted, _, correct = matches
    any_label = unknown.take(is_any(unknown))
    own_label = unknown.relabelled(predicted.labels)
    unmarked = partners(predicted, gold, same_label=False) < 0
    open_ = unmarked & (partners(predicted, any_label, same_label=False) >= 0)
    open_ |= partners(predicted, own_label.take(own_label.label >= 0), same_label=True) >= 0
    wrong = set(rejected)
    kept = correct | ~open_ | np.array([span in wrong for span in predicted], bool)
    return match_exactly(gold, predicted.take(kept))  # A label may have gone with them.


def match_overlapping(exact: Matches) -> Matches:
    """A match has the same label and shares a position."""
    gold, predicted, found, correct = exact
    found = found | (partners(gold, predicted, same_label=True) >= 0)
    correct = correct | (partners(predicted, gold, same_label=True) >= 0)
    return Matches(gold, predicted, found, correct)
