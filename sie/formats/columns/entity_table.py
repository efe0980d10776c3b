"""A table of entities, as CSV that a spreadsheet can open safely."""

import re

import numpy as np

from sie.data.corpus import Corpus
from sie.data.vocabulary import Column
from sie.formats.common.fields import Changes
from sie.formats.common.strings import Strings, listed, numbers, rows
from sie.kernels.characters import code_points
from sie.support.tsv import as_text

HEADER = b"document,start,end,label,text,confidence\r\n"

_NEEDS_QUOTES = re.compile('[",;\t\r\n]')


def render(corpus: Corpus, changes: Changes) -> bytes:
    spans = corpus.spans
    document = np.repeat(np.arange(len(corpus)), np.diff(corpus.span_offsets()))
    shift = corpus.offsets[document]
    quotes = Column.from_slices(code_points(corpus.text), spans.start, spans.end)
    return rows(
        *(_cells(corpus.ids).take(document), b",", numbers(spans.start - shift), b","),
        *(numbers(spans.end - shift), b",", _cells(list(spans.labels)).take(spans.label), b","),
        *(_cells(quotes.vocabulary.strings).take(quotes.ids), b","),
        *(b"" if spans.confidence is None else numbers(spans.confidence, 4), b"\r\n"),
    ).tobytes()


def _cells(texts: list[str]) -> Strings:
    cells = list(map(as_text, texts))
    cells = ['"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells]
    return listed(cells, json=False)
