"""Tables with a record a row, as a data frame saves them: lists and objects stand in cells."""

import ast
import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sie.data.corpus import Corpus
from sie.formats.columns.layout import Header, is_tag
from sie.formats.common.source import LONGEST, Source
from sie.formats.records.dialects import SPAN_KEYS, TEXT_KEYS
from sie.formats.records.parsing import corpora
from sie.formats.records.values import TAG_KEYS, TOKEN_KEYS, Record, Records

_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,]+""")
_NESTED = re.compile(r"\[\s*[\[({]|\{")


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
    return corpora(Records(source, items, [line for line, _ in rows]))


def unpacked(row: Record) -> Record:
    """The row with the lists that its cells spell out."""
    for key, cell in row.items():
        if type(cell) is str and key not in TEXT_KEYS and cell.lstrip()[:1] in ("[", "{"):
            row[key] = _value(cell.strip())
        elif cell == "" and key in SPAN_KEYS:
            row[key] = None
    key = next((key for key in TAG_KEYS if _lists_tags(row.get(key))), "")
    words = next(filter(None, map(row.get, (*TOKEN_KEYS, "word", *TEXT_KEYS))), None)
    if key and type(words) is str:
        words = _value(words) if words.startswith(("['", '["')) else words.split()
    if key and type(words) is list:
        row["tokens"], row[key] = words, row[key].split() if type(row[key]) is str else row[key]
    return row


def _lists_tags(cell: Any) -> bool:
    tags = cell.split() if type(cell) is str else cell
    return type(tags) is list and any(type(tag) is str and is_tag(tag) for tag in tags)


def _value(cell: str) -> Any:
    """JSON, Python's syntax, or NumPy's, which has no commas. Anything else stays a string."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if _NESTED.match(cell):
            return ast.literal_eval(cell)
        return [
            item[1:-1] if item[0] in "'\"" and "\\" not in item else ast.literal_eval(item)
            for item in _ITEM.findall(cell[1:-1])
        ]
    return cell
