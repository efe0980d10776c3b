"""CSV with a document a row, in batches. Every cell is a string."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from sie.data.corpus import Corpus
from sie.data.rows import Rows
from sie.formats.columns import layout, token_table
from sie.formats.common.source import Source
from sie.formats.records.parsing import has_raw_text
from sie.formats.records.tables import unpacked
from sie.formats.records.values import Records
from sie.formats.tables import documents, header, headings

_GLANCE = 20
"""Rows that tell whether a table lists tokens."""


class Block(NamedTuple):
    """Rows of cells, empty ones too. Row `r` was `lines[ends[r - 1]:ends[r]]` in the file."""

    rows: list[list[str]]
    lines: list[str]
    ends: list[int]


class Table:
    """A file that is being read. `opening` has its lines up to the first row."""

    def __init__(self, source: Source) -> None:
        self.source, self.header = source, header.find(source)[0]
        self.names = header.unique(self.header.names)
        self.text, self.id = documents.columns_of(source, self.names)
        self._lines: list[str] = []
        self._passed = 0
        lines = self._each_line()
        deque(zip(range(self.header.above), lines, strict=False), 0)
        self._reader = self.header.reader(lines)
        next(self._reader)
        self.opening = self._taken()

    def _each_line(self) -> Iterator[str]:
        for _, block in self.source.blocks(exact=True):
            lines = io.StringIO(block, newline="").readlines()
            self._lines += lines
            yield from lines

    def _at(self) -> int:
        """How many of `_lines` the rows so far have used."""
        return self.header.above + self._reader.line_num - self._passed

    def _taken(self) -> list[str]:
        count = self._at()
        taken, self._lines = self._lines[:count], self._lines[count:]
        self._passed += count
        return taken

    def blocks(self) -> Iterator[Block]:
        """A block ends with the row in which a piece of the input ends."""
        rows: list[list[str]] = []
        ends: list[int] = []
        width, limit = len(self.names), len(self._lines)
        try:
            for row in self._reader:
                if len(row) != width:
                    if any(map(str.strip, row[width:])):
                        raise self._error(
                            ends,
                            f"This row has {len(row)} cells, and the header {width}. Put quotation "
                            f"marks around a cell that holds a {self.header.delimiter!r}.",
                        )
                    row = row[:width] + [""] * (width - len(row)) if row else row
                rows.append(row)
                ends.append(end := self._at())
                if end >= (limit := limit or len(self._lines)):
                    yield Block(rows, self._taken(), ends)
                    rows, ends, limit = [], [], len(self._lines)
        except csv.Error as error:
            remedy = 'A cell that opens with " must end with it, and have "" for each inside it.'
            raise self._error(ends, f"This is not valid CSV ({error}). {remedy}") from None
        if rows:
            yield Block(rows, self._taken(), ends)

    def _error(self, ends: list[int], problem: str) -> Exception:
        return self.source.error(self._passed + (ends[-1] if ends else 0) + 1, problem)


def read(source: Source) -> Iterator[Corpus]:
    """Any kind of CSV."""
    if source.to_tag and is_blank(source):
        return iter(())
    return _batches(Table(source)) if has_documents(source) else token_table.read(source)


def is_blank(source: Source) -> bool:
    return not source.head.strip(layout.DELIMITERS + " \r\n")


def has_documents(source: Source) -> bool:
    """False where the rows are tokens, or list them, and for annotations to learn from."""
    if not source.to_tag or source.text_column:
        return source.to_tag
    if layout.header_of_lists(source.head):
        found, rows = header.find(source)
        keys = list(map(headings.plain, found.names))
        items = [unpacked(dict(zip(keys, row, strict=False))) for row in rows[:_GLANCE]]
        has_text = headings.text_column(found.names, None) is not None
        return has_text and has_raw_text(Records(source, items, range(len(items))))
    if header.has_documents(source):
        return True
    has_tokens = layout.find_header(source.head) or layout.without_header(source.head, False)
    return not (has_tokens or source.columns or source.labels)


def _batches(table: Table) -> Iterator[Corpus]:
    source, names, count = table.source, table.names, 0
    own = table.text, table.id if documents.is_own_id(table.id) else None
    is_other = [name not in own for name in names]
    others = list(compress(names, is_other))
    unnamed = [new for new, old in zip(names, table.header.names, strict=True) if not old.strip()]
    may_vary = unnamed or not documents.ANNOTATION_KEYS.isdisjoint(map(headings.plain, others))
    text_at, id_at = names.index(table.text), names.index(table.id or table.text)
    for block in table.blocks():
        # With one column, a missing text is written as "", and an empty line as nothing.
        rows = [row for row in block.rows if any(map(str.strip, row)) or len(row) == 1]
        numbers = range(count + 1, (count := count + len(rows)) + 1)
        ids = [row[id_at] for row in rows] if table.id else source.document_ids(numbers)
        fields = [dict(zip(others, compress(row, is_other), strict=True)) for row in rows]
        for name in unnamed:  # Spreadsheets save empty columns that were once in use.
            for record in fields:
                if record.get(name) == "":
                    del record[name]
        fields = documents.without_annotations(fields, others)
        if rows:
            kept = Rows(ids, fields, [False] * len(rows), source.alone and not may_vary)
            yield documents.batch_of([row[text_at] for row in rows], kept)
