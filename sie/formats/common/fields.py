"""A corpus's documents and spans as columns of JSON values, for the writers of JSON formats."""

from collections import Counter
from functools import cached_property

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.formats.common.strings import Strings, listed, numbers, rows, slices
from sie.kernels.characters import code_points
from sie.kernels.jit import Array

Changes = Counter[str]
"""What a format could not hold: a sentence with {} for its count, and that count."""


class Fields:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.runs = corpus.span_offsets()
        self.ids = listed(corpus.ids)
        self._chars = code_points(corpus.text)
        self.texts = slices(self._chars, corpus.offsets[:-1], corpus.offsets[1:] - 1)
        self.labels = listed(corpus.spans.labels).take(corpus.spans.label)

    def per_span(self, per_document: Array) -> Array:
        return np.repeat(per_document[: len(self.corpus)], np.diff(self.runs))

    @cached_property
    def edges(self) -> tuple[Strings, Strings]:
        """Each span's start and end in its document."""
        spans, shift = self.corpus.spans, self.per_span(self.corpus.offsets)
        return numbers(spans.start - shift), numbers(spans.end - shift)

    @cached_property
    def quotes(self) -> Strings:
        return slices(self._chars, self.corpus.spans.start, self.corpus.spans.end)

    def span(self) -> tuple[Strings | bytes, ...]:
        """The keys that most formats give a span, without the braces."""
        start, end = self.edges
        return b'"start": ', start, b', "end": ', end

    def if_known(self, *parts: Strings | bytes) -> tuple[Strings | bytes, ...]:
        """Those parts of each document's record, unless nobody has annotated it."""
        if not len(self.corpus.unknown):
            return parts
        joined, blank = rows(*parts), unknown.whole_documents(self.corpus)
        return (joined._replace(end=np.where(blank, joined.start, joined.end)),)

    def confidence(self, key: bytes) -> Strings | bytes:
        """A comma and the key with its value, for predictions only."""
        if (confidence := self.corpus.spans.confidence) is None:
            return b""
        return rows(b', "' + key + b'": ', numbers(np.nan_to_num(confidence).clip(0, 1), 4))
