"""Stretches of text in which entities may be unmarked, because nobody has looked for them.

They are spans that lie within one document each, and may overlap. The label of one is the label
that is unknown there, or ANY. Its confidence is 1 unless it is a guess from the data.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from sie.data.spans import CharSpans, Spans
from sie.kernels.arrays import offsets_of, row_of
from sie.kernels.jit import Array

if TYPE_CHECKING:
    from sie.data.corpus import Corpus

S = TypeVar("S", bound=Spans)

ANY = ""
LIKELY = 0.8
"""Below this confidence, a stretch may yet prove a true negative to a model of the rest."""
SURE = 0.9
"""Scores leave out a stretch only at this confidence, lest they hide a false positive."""


def marked(
    corpus: "Corpus", start: Array, end: Array, label: str = ANY, confidence: Array | float = 1.0
) -> "Corpus":
    """The corpus with those stretches unknown too."""
    chances = np.broadcast_to(np.float32(confidence), len(start))
    added = CharSpans(start, end, np.zeros(len(start), np.int32), (label,), chances)
    both = CharSpans.concatenate([corpus.unknown, added.take(start < end)], [0, 0])
    return replace(corpus, unknown=both.sorted())


def in_documents(corpus: "Corpus", numbers: Array, label: str = ANY) -> "Corpus":
    """The corpus with those documents unknown too."""
    return marked(corpus, corpus.offsets[numbers], corpus.offsets[numbers + 1] - 1, label)


def is_any(stretches: Spans) -> Array:
    return stretches.relabelled((ANY,)).label == 0


def of_label(stretches: S, label: str) -> S:
    """The stretches in which that label is unknown."""
    return stretches.take(stretches.relabelled((ANY, label)).label >= 0)


def sure(stretches: S) -> S:
    chances = stretches.confidence
    return stretches if chances is None else stretches.take(chances >= SURE)


def is_doubtful(stretches: Spans) -> Array:
    chances = stretches.confidence
    return np.zeros(len(stretches), bool) if chances is None else chances < LIKELY


def covered(spans: Spans, size: int) -> Array:
    """A mask over `size` positions: those in any of the spans."""
    steps = np.bincount(spans.start, minlength=size + 1) - np.bincount(
        spans.end, minlength=size + 1
    )
    return steps.cumsum()[:-1] > 0


def touched(spans: Spans, offsets: Array) -> Array:
    """A mask over the rows that begin at `offsets`: those that share a position with a span."""
    first, last = row_of(offsets, spans.start).clip(0), row_of(offsets, spans.end - 1) + 1
    return covered(Spans.at(first, last, spans), len(offsets) - 1)


def count_in(mask: Array, offsets: Array) -> Array:
    """How many positions of each row are in the mask."""
    return np.diff(offsets_of(mask)[offsets])


def whole_documents(corpus: "Corpus") -> Array:
    """A mask over the documents: those of which nothing at all is known."""
    blank, offsets = np.zeros(len(corpus), bool), corpus.offsets
    stretches = sure(corpus.unknown)
    document = row_of(offsets, stretches.start)
    is_whole = stretches.end - stretches.start == np.diff(offsets)[document] - 1
    blank[document[is_whole & is_any(stretches)]] = True
    for spans in (corpus.spans, corpus.rejected):
        blank[row_of(offsets, spans.start)] = False
    return blank


def notes(corpus: "Corpus") -> list[dict[str, Any] | None]:
    """The keys that each document's record has beside its entities. None: it has no such list."""
    found: list[dict[str, Any]] = [{} for _ in range(len(corpus))]
    for key, spans in ("unknown", sure(corpus.unknown)), ("rejected", corpus.rejected):
        documents = row_of(corpus.offsets, spans.start)
        shifts = corpus.offsets[documents].tolist()
        for number, shift, (start, end, label) in zip(documents, shifts, spans, strict=True):
            span = {"start": start - shift, "end": end - shift}
            found[number].setdefault(key, []).append(span | {"label": label} if label else span)
    return [
        None if blank else own for own, blank in zip(found, whole_documents(corpus), strict=True)
    ]
