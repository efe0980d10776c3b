"""CSV with a token a row, as on Kaggle. Every cell is a string."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.formats.columns.layout import (
    EXTRAS,
    Header,
    find_header,
    header_of_lists,
    without_header,
)
from sie.formats.common.source import Source
from sie.formats.common.tags import spans_of
from sie.kernels.jit import Array

_ROWS = 1 << 18
"""Rows in a batch to tag, before those that finish its last sentence."""


def read(source: Source) -> Iterator[Corpus]:
    if not source.columns and (header := header_of_lists(source.head)):
        from sie.formats.records.tables import read_csv

        return read_csv(source, header)
    return _batches(source)


def _batches(source: Source) -> Iterator[Corpus]:
    header = find_header(source.head) or without_header(source.head, bool(source.labels))
    header = header or Header(0, ",", {})
    if source.columns:
        named = [(name, at) for at, name in enumerate(source.columns) if name != "_"]
        levels = [at for name, at in named if name == "tag"][1:]
        header = header._replace(columns=dict(reversed(named)), levels=levels)
    needs_tags = source.annotated or not (source.to_tag or source.columns)
    if "word" not in header.columns or (needs_tags and "tag" not in header.columns):
        raise source.error(
            header.line or 1,
            "A CSV file needs a token a row, under a header such as Sentence #,Word,POS,Tag.",
        )
    # A tab-separated file quotes only if a spreadsheet saved it.
    quoted = header.delimiter != "\t" or re.search(r'(^|\t)"[^\t\n]+"(\t|\r?$)', source.head, re.M)
    lines = chain.from_iterable(io.StringIO(block) for _, block in source.blocks())
    reader = csv.reader(
        islice(lines, header.line, None),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    line, count = header.line + 1, 0
    held: list[list[str]] = []
    try:
        while rows := held + list(islice(reader, _ROWS if source.to_tag else None)):
            held = _finish_sentence(rows, reader, header.columns.get("sentence"))
            yield (corpus := _corpus(source, rows, header, line, count))
            line, count = line + len(rows), count + len(corpus)
    except csv.Error as error:
        problem = f"This is not valid CSV ({error}). Look above it for a stray quotation mark."
        raise source.error(header.line + reader.line_num, problem) from None


def _finish_sentence(
    rows: list[list[str]], reader: Iterator[list[str]], at: int | None
) -> list[list[str]]:
    """Adds the rest of the last sentence to `rows`. Returns the row after it, if there is one."""
    for row in islice(reader, _ROWS):
        if at is None:
            if not any(row):
                return [row]
        elif row[at : at + 1] not in ([], [""], rows[-1][at : at + 1]):
            return [row]
        rows.append(row)
    return []


def _corpus(source: Source, rows: list[list[str]], header: Header, line: int, count: int) -> Corpus:
    """`line` is that of the first row, and `count` the number of documents before it."""
    levels = {f"level {position}": position for position in header.levels}
    at = header.columns | levels
    width = max(at.values()) + 1
    if min(map(len, rows)) < width:
        rows = [[] if len(row) == 1 and row[0].startswith("# ") else row for row in rows]
        rows = [row + [""] * (width - len(row)) for row in rows]
    columns = {name: _column(list(map(itemgetter(i), rows))) for name, i in at.items()}
    broken = np.array(["\n" in word for word in columns["word"].vocabulary.strings])
    if broken.any():
        raise source.error(
            line + int(np.argmax(broken[columns["word"].ids])),
            'This token runs on over several lines. Write a quotation mark as """".',
        )
    used = _filled(columns["word"]) | _filled(columns.get("tag", columns["word"]))
    kept = np.flatnonzero(used)
    if len(kept) < len(rows):
        columns = {name: column.take(kept) for name, column in columns.items()}
    opens = _changes(columns["sentence"]) if "sentence" in at else np.diff(kept, prepend=-2) > 1
    marked = "document" in at
    new = _changes(columns["document"]) if marked else np.arange(len(kept)) == 0
    sentences = np.append(np.flatnonzero(opens | new), len(kept))
    first = np.flatnonzero(new)
    documents = np.searchsorted(sentences, np.append(first, len(kept)))
    extras = {name: columns[name] for name in EXTRAS if name in columns}
    tokens, spans = Tokens(columns["word"], sentences, documents, extras, marked), None
    if "tag" in at and not source.to_tag:
        tags = [columns[name] for name in ("tag", *levels)]
        spans = spans_of(source, tags, sentences, lambda token: line + int(kept[token]))
    ids = source.document_ids(range(count + 1, count + len(first) + 1))
    return Corpus.from_tokens(
        tokens, spans, columns["document"].take(first).strings() if marked else ids
    )


def _column(cells: list[str]) -> Column:
    """Without the spaces around cells."""
    column = Column.from_strings(cells)
    clean = Column.from_strings([cell.strip(" \t") for cell in column.vocabulary.strings])
    return Column(clean.ids[column.ids], clean.vocabulary)


def _filled(column: Column) -> Array:
    return (np.diff(column.vocabulary.offsets) > 0)[column.ids]


def _changes(column: Column) -> Array:
    """Where an id is new. It may stand in every row, or only in the first."""
    filled, new = np.flatnonzero(_filled(column)), np.zeros(len(column), bool)
    new[filled] = np.diff(column.ids[filled], prepend=-1) != 0
    new[:1] = True
    return new
