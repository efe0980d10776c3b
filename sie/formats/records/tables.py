"""Tables with a record a row, as a data frame saves them: lists and objects stand in cells."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

from sie.data.corpus import Corpus
from sie.formats.columns.layout import Header, is_tag
from sie.formats.common.source import LONGEST, Source
from sie.formats.records.dialects import SPAN_KEYS
from sie.formats.records.parsing import corpora
from sie.formats.records.values import TAG_KEYS, TOKEN_KEYS, Record, Records, value_of
from sie.formats.tables.headings import OF_DOCUMENTS, TEXT_KEYS
from sie.support.tsv import as_text


def read_csv(source: Source, header: Header) -> Iterator[Corpus]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
    text, delimiter = source.text(), header.delimiter
    # A tab-separated file quotes only if a program for tables saved it.
    quoted = delimiter != "\t" or re.search(r'\t"\[|""', text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )
    try:
        (_, headings), *rows = [
            (reader.line_num, row)
            for row in reader
            if reader.line_num >= header.line and any(map(str.strip, row))
        ]
    except csv.Error as error:
        raise source.error(reader.line_num, f"This is not valid CSV ({error}).") from None
    keys = [heading.strip().lower().replace(" ", "_") for heading in headings]
    items = [unpacked(dict(zip(keys, row, strict=False))) for _, row in rows]
    if tuple(keys[: len(OF_DOCUMENTS)]) == OF_DOCUMENTS:
        items = list(map(_unguarded, items))
    return corpora(Records(source, items, [line for line, _ in rows]))


def _unguarded(row: Record) -> Record:
    """Takes off the apostrophe that sie put before a formula, which offsets do not count."""
    match row:
        case {"text": text, "entities": [{"start": int(a), "end": int(b), "text": quote}, *_]}:
            if as_text(text[1:]) == text and text[1:][a:b] == quote:
                row["text"] = text[1:]
    return row


def unpacked(row: Record) -> Record:
    """The row with the lists that its cells spell out."""
    for key, cell in row.items():
        if type(cell) is str and key not in TEXT_KEYS and cell.lstrip()[:1] in ("[", "{"):
            row[key] = value_of(cell.strip())
        elif cell == "" and key in SPAN_KEYS:
            row[key] = None
    key = next((key for key in TAG_KEYS if _lists_tags(row.get(key))), "")
    words = next(filter(None, map(row.get, (*TOKEN_KEYS, "word", *TEXT_KEYS))), None)
    if key and type(words) is str:
        words = value_of(words) if words.startswith(("['", '["')) else words.split()
    if key and type(words) is list:
        row["tokens"], row[key] = words, row[key].split() if type(row[key]) is str else row[key]
    return row


def _lists_tags(cell: Any) -> bool:
    tags = cell.split() if type(cell) is str else cell
    return type(tags) is list and any(type(tag) is str and is_tag(tag) for tag in tags)
