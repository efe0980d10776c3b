"""Picks the documents that a model is least sure of, for the next round of annotation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import Spans
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array
from sie.model import Model
from sie.tagging import tag_stream

FLOOR = 0.05
"""The confidence from which an entity counts as nearly found."""


def most_uncertain(model: Model, batches: Iterable[Corpus], count: int, threads: int = 1) -> Corpus:
    """The `count` documents of greatest doubt, in the input's order, with each text once.

    They come back with the spans that were weighed; tag them again for the usual predictions.
    """
    chosen, doubts = Corpus.from_texts([]), np.empty(0)

    def consider(weighed: tuple[Corpus, Array]) -> None:
        nonlocal chosen, doubts
        batch, doubt = weighed
        rivals = np.flatnonzero(doubt > (doubts.min() if len(doubts) == count else -1))
        if len(rivals):
            new = batch.take_documents(rivals)
            chosen = Corpus.concatenate([chosen, new]) if len(chosen) else new
            doubts = np.append(doubts, doubt[rivals])
            texts = chosen.texts()
            best: dict[str, int] = {}
            for document in np.argsort(-doubts, kind="stable").tolist():
                if len(best) < count:
                    best.setdefault(texts[document], document)
            kept = np.sort(list(best.values()))
            chosen, doubts = chosen.take_documents(kept), doubts[kept]

    def weigh(batch: Corpus) -> tuple[Corpus, Array]:
        return batch, doubt_of(batch)

    tag_stream(model, _units(batches), weigh, consider, threads=threads, min_confidence=FLOOR)
    return chosen


def doubt_of(tagged: Corpus) -> Array:
    """Each document's expected number of mistakes, over the square root of its length.

    The plain number would always pick the longest documents, and a rate the shortest.
    A document without tokens gets -1.
    """
    spans = tagged.spans
    total = np.bincount(row_of(tagged.offsets, spans.start), mistakes_of(spans), len(tagged))
    lengths = np.diff(tagged.tokenised.sentences[tagged.tokenised.documents])
    return np.where(lengths > 0, total / np.sqrt(np.maximum(lengths, 1)), -1)


def mistakes_of(spans: Spans) -> Array:
    """The chance that the decision on each span is wrong."""
    confidence = np.ones(len(spans)) if spans.confidence is None else spans.confidence
    return np.minimum(confidence, 1 - confidence)


def _units(batches: Iterable[Corpus]) -> Iterator[Corpus]:
    """Where a column file marks no documents, each sentence is one."""
    seen = 0
    for batch in batches:
        if batch.tokens is not None and not batch.tokens.marked:
            count = len(batch.tokens.sentences) - 1
            ids = [str(seen + number + 1) for number in range(count)]
            batch = Corpus.from_tokens(
                replace(batch.tokens, documents=np.arange(count + 1)), None, ids
            )
            seen += count
        yield batch
