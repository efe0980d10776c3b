"""Sorts the spans that have no exact match into kinds of error."""

from typing import NamedTuple

import numpy as np

from sie.data.spans import Spans, partners
from sie.kernels.jit import Array
from sie.scoring.matching import Matches

KINDS = ("missed", "spurious", "boundary", "label")
MISSED, SPURIOUS, BOUNDARY, LABEL = range(4)


class Mistakes(NamedTuple):
    """A row an error, in the order of the text.

    `gold` and `predicted` have the columns start, end and label, all -1 for a side that has no
    span. `kind` indexes KINDS. `confidence` is the prediction's, or -1.
    """

    kind: Array
    gold: Array
    predicted: Array
    confidence: Array

    def extent(self) -> tuple[Array, Array]:
        """Where each error begins and ends."""
        starts = self.gold[:, 0], self.predicted[:, 0]
        start = np.where(self.kind < BOUNDARY, np.maximum(*starts), np.minimum(*starts))
        return start, np.maximum(self.gold[:, 1], self.predicted[:, 1])


def mistakes(matches: Matches) -> Mistakes:
    """Pairs each unmatched span with an unmatched one that it overlaps, of its label if it can."""
    gold, predicted = matches.gold.take(~matches.found), matches.predicted.take(~matches.correct)
    chosen, choosing = _partners(gold, predicted), _partners(predicted, gold)
    left = np.flatnonzero(np.append(chosen, -1)[choosing] != np.arange(len(predicted)))
    g, p = np.append(np.arange(len(gold)), choosing[left]), np.append(chosen, left)
    first, second = _rows(gold)[g], _rows(predicted)[p]
    kind = np.select(
        [p < 0, g < 0, first[:, 2] == second[:, 2]], [MISSED, SPURIOUS, BOUNDARY], LABEL
    )
    confidence = np.full(len(predicted) + 1, -1.0)
    if predicted.confidence is not None:
        confidence[:-1] = predicted.confidence
    found = Mistakes(kind, first, second, confidence[p])
    order = found.extent()[0].argsort(kind="stable")
    return Mistakes(*(column[order] for column in found))


def confusion(matches: Matches, errors: Mistakes) -> Array:
    """Counts by gold label (rows) and predicted label (columns).

    A last row has the spurious spans. Two last columns have wrong boundaries and missed spans.
    """
    size = len(matches.gold.labels)
    counts = np.zeros((size + 1, size + 2), np.int64)
    correct = matches.gold.label[matches.found]
    columns = np.where(errors.kind == BOUNDARY, size, errors.predicted[:, 2])
    np.add.at(counts, (np.append(correct, errors.gold[:, 2]), np.append(correct, columns)), 1)
    return counts


def _partners(spans: Spans, others: Spans) -> Array:
    alike = partners(spans, others, same_label=True)
    return np.where(alike >= 0, alike, partners(spans, others, same_label=False))


def _rows(spans: Spans) -> Array:
    """Start, end and label, with a last row of -1 for the index -1."""
    return np.vstack([np.column_stack([spans.start, spans.end, spans.label]), [-1, -1, -1]])
