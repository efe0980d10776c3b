"""Rewrites a text, CSV or JSON file in place of its names, and keeps all its other characters."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any

from sie.formats.common.source import Source
from sie.formats.plain.text import document
from sie.formats.records import parsing
from sie.formats.records.values import Records
from sie.formats.tables import cells, csv_input, documents
from sie.formats.tables.csv_input import Block, Table
from sie.redaction import fields
from sie.redaction.names import Edit, Names, edited

Part = tuple[list[str], Callable[[list[Names]], Any]]
"""Some documents' texts, and what gives their stretch of the output."""

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(?P<key>\s*:)?|[{}\[\]]|-?\d[\d.eE+-]*', re.DOTALL)
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False, parse_int=str)


def text_parts(source: Source) -> Iterator[Part]:
    _, text = document(source)
    yield [text], lambda found: found[0].hidden(text)


def line_parts(source: Source) -> Iterator[Part]:
    for _, block in source.blocks(exact=True):
        yield block.split("\n"), lambda found: "\n".join(own.hidden(own.text) for own in found)


def csv_parts(source: Source) -> Iterator[Part]:
    if csv_input.is_blank(source):
        yield from text_parts(source)
        return
    if not csv_input.has_documents(source):
        raise unfit(source)
    table = Table(source)
    at, blocks = table.names.index(table.text), table.blocks()
    for number, block in enumerate(chain([next(blocks, Block([], [], []))], blocks)):
        rewritten = _csv_rows if number else _csv_start
        yield [row[at] if row else "" for row in block.rows], partial(rewritten, table, block)


def _csv_start(table: Table, block: Block, found: list[Names]) -> str:
    """A title belongs to no row, so it loses the names of all in the first batch."""
    rows, title = _csv_rows(table, block, found), "".join(table.opening[: table.header.above])
    for names in found if title else ():
        title = names.hidden(title)
    return "".join([title, *table.opening[table.header.above :], rows])


def _csv_rows(table: Table, block: Block, found: list[Names]) -> str:
    rows = ("".join(block.lines[first:last]) for first, last in pairwise([0, *block.ends]))
    return "".join(
        edited(line, _csv_edits(table, line, row, names)) if names else line
        for line, row, names in zip(rows, block.rows, found, strict=True)
    )


def _csv_edits(table: Table, line: str, row: list[str], names: Names) -> Iterator[Edit]:
    at, header = 0, table.header
    for name, cell in zip(table.names, row, strict=True):
        while header.padded and line.startswith(" ", at):
            at += 1
        has_quotes = header.quoted and line.startswith('"', at)
        end = at + len(cell) + (cell.count('"') + len('""') if has_quotes else 0)
        new = "" if name != table.text and fields.quotes(name, cell) else names.hidden(cell)
        if new != cell:
            if has_quotes or new.count(header.delimiter) > cell.count(header.delimiter):
                new = '"' + new.replace('"', '""') + '"'
            yield Edit(at, end, new)
        at = end + len(header.delimiter)


def json_parts(source: Source) -> Iterator[Part]:
    if parsing.is_one_value(source):
        text = source.text()
        value = parsing.parse(source, text, 1)
        items = value if type(value) is list else [value]
        yield _json_part(Records(source, items, range(1, len(items) + 1), True), text)
        return
    for first, block in source.blocks(exact=True):
        lines = block if block.endswith("\n") else block + "\n"
        yield _json_part(parsing.of_lines(source, first, lines), block)


def _json_part(records: Records, raw: str) -> Part:
    source = records.source
    if set(map(type, records.items)) - {dict}:
        raise unfit(source)
    keys = documents.text_keys(records)
    texts = [text or "" for text in documents.texts_of(records, keys)]
    return texts, lambda found: edited(raw, _json_edits(raw, found))


def _json_edits(raw: str, found: list[Names]) -> Iterator[Edit]:
    """`raw` is valid JSON: an array of records, or records one after another."""
    each, at, depth = iter(found), raw.find("{"), 0
    while at >= 0 and (token := _JSON_TOKEN.search(raw, at)):
        start, at = token.span()
        sign = raw[start]
        if not depth and sign == "{" and not (names := next(each)):
            at = _DECODER.raw_decode(raw, start)[1]
        elif sign in "{[]}":
            depth = max(depth + (1 if sign in "{[" else -1), 0)
        elif sign != '"':
            if token[0].isdecimal() and (new := names.hidden(token[0])) != token[0]:
                yield Edit(start, at, json.dumps(new))
        elif depth > 1 or not token["key"]:
            end = token.start("key") if token["key"] else at
            yield from _string_edits(raw[start:end], start, names)
        elif fields.may_quote(key := _DECODER.raw_decode(raw, start)[0]):
            start = next(i for i in range(at, len(raw)) if not raw[i].isspace())
            end = _DECODER.raw_decode(raw, start)[1]
            value = cells.loads(raw[start:end])
            if value != names.text and fields.quotes(key, value):
                yield Edit(start, at := end, "null")


def _string_edits(string: str, shift: int, names: Names) -> Iterator[Edit]:
    """`string` has its quotation marks, and stands at `shift`."""
    inside = string[1:-1]
    if edits := names.edits(_DECODER.decode(string) if "\\" in inside else inside):
        places: Any = range(len(inside) + 1)
        if "\\" in inside:
            places = [0, *accumulate(map(len, _JSON_CHARACTER.findall(inside)))]
        for start, end, new in edits:
            yield Edit(shift + 1 + places[start], shift + 1 + places[end], json.dumps(new)[1:-1])


def unfit(source: Source) -> Exception:
    return source.error(
        None,
        "Only plain text, and tables with a text a row, can be redacted. "
        "Use --text-column for a table, or --from text to take it as plain text.",
    )
