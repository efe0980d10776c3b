"""Writes CSV that a spreadsheet can open safely, with an entity or a document a row."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sie.data.corpus import Corpus
from sie.data.vocabulary import Column
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.source import LONGEST
from sie.formats.common.strings import Strings, listed, numbers, rows
from sie.formats.records.jsonl import entities_in
from sie.formats.tables import cells
from sie.formats.tables.documents import fields_beside, rows_of
from sie.formats.tables.headings import OF_DOCUMENTS, OF_ENTITIES
from sie.formats.tables.spool import Spool
from sie.kernels.arrays import row_numbers
from sie.kernels.characters import code_points
from sie.support.tsv import as_text

_NEEDS_QUOTES = re.compile('[",;\t\r\n]')
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?%?", re.ASCII)
"""A spreadsheet runs nothing in such a cell, so -5 needs no apostrophe."""
_GUARDED = (
    "{} cells start like a formula, and got an apostrophe in front. JSONL and Parquet add none."
)
_LATE = "Left out {} fields of later rows, as the header was already written. A file keeps them."


class Piece(NamedTuple):
    names: Sequence[str]
    data: bytes
    settled: bool = False


def render(corpus: Corpus, changes: Changes) -> Piece:
    spans, table = corpus.spans, rows_of(corpus)
    document = row_numbers(corpus.span_offsets())
    shift = corpus.offsets[document]
    quotes = Column.from_slices(code_points(corpus.text), spans.start, spans.end)
    names, others = _others(corpus, OF_ENTITIES, changes)
    data = rows(
        *(_cells(table.ids, changes).take(document), b",", numbers(spans.start - shift), b","),
        *(numbers(spans.end - shift), b",", _cells(spans.labels).take(spans.label), b","),
        *(_cells(quotes.vocabulary.strings).take(quotes.ids), b","),
        b"" if spans.confidence is None else numbers(spans.confidence, 4),
        *(part for column in others for part in (b",", column.take(document))),
        b"\r\n",
    )
    return Piece([*OF_ENTITIES, *names], data.tobytes(), table.settled)


def render_documents(corpus: Corpus, changes: Changes) -> Piece:
    """The entities are one cell of JSON."""
    table, found = rows_of(corpus), rows(b"[", entities_in(Fields(corpus)), b"]\n")
    names, others = _others(corpus, OF_DOCUMENTS, changes)
    data = rows(
        *(_cells(table.ids, changes), b",", _cells(corpus.texts(), changes), b","),
        _cells(found.tobytes().decode().split("\n")[:-1]),
        *(part for column in others for part in (b",", column)),
        b"\r\n",
    )
    return Piece([*OF_DOCUMENTS, *names], data.tobytes(), table.settled)


def _others(
    corpus: Corpus, taken: Sequence[str], changes: Changes
) -> tuple[list[str], list[Strings]]:
    names, fields = fields_beside(corpus.rows, taken) if corpus.rows else ([], [])
    return names, [_cells([record.get(name) for record in fields], changes) for name in names]


def _cells(values: Sequence[Any], changes: Changes | None = None) -> Strings:
    texts = list(values if set(map(type, values)) <= {str} else map(cells.as_text, values))
    for at in [at for at, text in enumerate(texts) if not text[:1].isalnum()]:
        if (safe := as_text(text := texts[at])) != text and not _NUMBER.fullmatch(text):
            texts[at] = safe
            if changes is not None:
                changes[_GUARDED] += 1
    needs_quotes = _NEEDS_QUOTES.search("".join(texts))
    return listed(list(map(_quoted, texts)) if needs_quotes else texts, json=False)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


class Sink:
    """Puts the pieces under one header, though later ones may bring more columns."""

    def __init__(
        self, write: Callable[[bytes], None], spool: Spool, is_pipe: bool, changes: Changes
    ) -> None:
        self._write, self._spool, self._is_pipe, self._changes = write, spool, is_pipe, changes
        self._names: dict[str, None] = {}
        self._is_open = False

    def put(self, piece: Piece) -> None:
        if not self._is_open:
            self._names |= dict.fromkeys(piece.names)
            is_awaited = self._is_pipe and tuple(piece.names) in (OF_ENTITIES, OF_DOCUMENTS)
            if len(self._spool) or not (piece.settled or is_awaited):
                self._spool.add(piece)
                return
            self._open()
        self._write(self._fitted(piece))

    def finish(self) -> None:
        if not self._is_open:
            self._open()
        for piece in self._spool:
            self._write(self._fitted(piece))

    def _open(self) -> None:
        names = _cells(list(self._names))
        self._write(rows(names, b",").tobytes()[:-1] + b"\r\n")
        self._is_open = True

    def _fitted(self, piece: Piece) -> bytes:
        if list(piece.names) == list(self._names):
            return piece.data
        if late := np.isin(piece.names, list(self._names), invert=True).sum():
            self._changes[_LATE] = max(self._changes[_LATE], int(late))
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
        records = csv.DictReader(io.StringIO(piece.data.decode(), newline=""), piece.names)
        lines = (",".join(_quoted(row.get(name, "")) for name in self._names) for row in records)
        return "".join(f"{line}\r\n" for line in lines).encode()
