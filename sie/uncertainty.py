"""Picks the documents that a model is least sure of, for the next round of annotation."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from sie import formats
from sie.data import inputs
from sie.data.corpus import NO_SPANS, Corpus
from sie.data.spans import Spans
from sie.data.unknown import touched
from sie.formats.common.source import Source
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array
from sie.model import Model
from sie.support.checks import Range, checked
from sie.support.files import PathLike
from sie.tagging import tag_stream
from sie.text.seen import row_edges, row_keys

log = logging.getLogger(__name__)

FLOOR = 0.05
"""The confidence from which an entity counts as nearly found."""
Documents = Corpus | PathLike | Iterable[str] | Iterable[Corpus | PathLike]
"""A corpus, a file or a folder; or a list of texts, or of corpora and `Path`s."""
_TEXTS_AT_ONCE = 1000


def most_uncertain(
    model: Model, documents: Documents, count: int, *, skip: Documents = (), threads: int = 1
) -> Corpus:
    """The `count` documents most worth annotating next, with the model's predictions.

    It passes over those that have annotations, those that the model learnt from, and all in
    `skip`. The id of a plain text is its position, from 0, or its label in a Series.
    """
    if not isinstance(model, Model):
        raise inputs.wrong("model", model, "Give a model, from sie.train or sie.load.")
    count = checked("count", count, Annotated[int, Range(1)])
    threads = checked("threads", threads, Annotated[int, Range(1)])
    files, batches = _given(documents, "documents")
    done = keys_to_skip(files, _given(skip, "skip")[1])
    return model.annotate(choose(model, batches, count, done, threads))


def keys_to_skip(
    files: list[Source], skipped: Iterable[Corpus], format: str | None = None
) -> set[int]:
    """Of the documents that have annotations in `files`, and of all that are `skipped`."""
    from sie.formats.annotated import annotated_parts

    keys: set[int] = set()
    for corpus in annotated_parts(files, format):
        keys.update(_keys(corpus)[_has_annotations(corpus)].tolist())
    for corpus in skipped:
        keys.update(_keys(corpus).tolist())
    return keys


def choose(
    model: Model, batches: Iterable[Corpus], count: int, done: set[int], threads: int = 1
) -> Corpus:
    """The `count` documents of greatest doubt, in the input's order, with each text once.

    They come back with the spans that were weighed; tag them again for the usual predictions.
    """
    if model.seen is not None:
        done = done | set(model.seen.documents.tolist())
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

    tag_stream(
        model, _waiting(batches, done), weigh, consider, threads=threads, min_confidence=FLOOR
    )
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


def _waiting(batches: Iterable[Corpus], done: set[int]) -> Iterator[Corpus]:
    """The documents that are not `done`. Where a column file marks none, each sentence is one."""
    sentences = passed = 0
    for batch in batches:
        is_done = _has_annotations(batch) | np.array(
            [key in done for key in _keys(batch).tolist()], bool
        )
        if batch.tokens is not None and not batch.tokens.marked:
            count = len(batch.tokens.sentences) - 1
            ids = [str(sentences + number + 1) for number in range(count)]
            batch = Corpus.from_tokens(
                replace(batch.tokens, documents=np.arange(count + 1)), None, ids
            )
            sentences += count
        passed += int(is_done.sum())
        if not is_done.all():
            yield batch.take_documents(np.flatnonzero(~is_done)) if is_done.any() else batch
    if passed:
        log.warning(f"Passed over {passed:,} documents that are annotated already, or to skip.")


def _keys(corpus: Corpus) -> Array:
    return row_keys(corpus.text, row_edges(corpus))


def _has_annotations(corpus: Corpus) -> Array:
    """A flag for each row of `row_edges`. Spans with a confidence are a model's."""
    spans = corpus.spans if corpus.spans.confidence is None else NO_SPANS
    return touched(spans, row_edges(corpus))


def _given(documents: Any, name: str) -> tuple[list[Source], Iterable[Corpus]]:
    """The files among the documents, and the documents in batches."""
    if isinstance(documents, Corpus | str | os.PathLike):
        documents = [Path(documents) if isinstance(documents, str) else documents]
    inputs.check_rows(documents, name, "Give a path, a Corpus, or a list of texts.")
    if inputs.has_index(documents):
        labels = (key if type(key) is int else str(key) for key in documents.index)
        return [], _batches(zip(labels, inputs.filled(documents), strict=True), name)
    rest = iter(documents)
    head = list(islice(rest, 1))
    if head and isinstance(head[0], os.PathLike):
        paths = [*head, *rest]
        return formats.sources(paths), formats.stream(paths)
    if head and isinstance(head[0], Corpus):
        return [], chain(head, rest)
    return [], _batches(enumerate(chain(head, rest)), name)


def _batches(texts: Iterator[tuple[Any, Any]], name: str) -> Iterator[Corpus]:
    while batch := list(islice(texts, _TEXTS_AT_ONCE)):
        for key, text in batch:
            if not isinstance(text, str):
                raise inputs.wrong_text(f"{name}[{key}]", text)
        yield Corpus.from_texts([text for _, text in batch], [key for key, _ in batch])
