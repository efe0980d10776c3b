"""Writes Parquet, with a document or an entity a row."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes
from sie.formats.common.strings import listed, rows, slices
from sie.formats.tables import cells, headings
from sie.formats.tables.arrow_rows import ArrowRows, array, picked, renamed, strings, taken
from sie.formats.tables.documents import rows_of
from sie.formats.tables.headings import OF_DOCUMENTS, OF_ENTITIES
from sie.formats.tables.spool import Spool
from sie.kernels.arrays import row_numbers
from sie.kernels.characters import code_points

_ROW_GROUP = 1 << 24
"""Bytes in memory that make a row group."""
_MISFITS = (pa.ArrowException, OverflowError, UnicodeError, TypeError)


class Piece(NamedTuple):
    table: Any
    settled: bool = False


def render(corpus: Corpus, changes: Changes) -> Piece:
    ids, texts, others = _parts(corpus, OF_DOCUMENTS)
    offsets = array(corpus.span_offsets().astype(np.int32))
    found = pa.StructArray.from_arrays(_entities(corpus), OF_ENTITIES[1:])
    columns = [ids, texts, pa.ListArray.from_arrays(offsets, found)]
    return _piece(corpus, dict(zip(OF_DOCUMENTS, columns, strict=True)), others)


def render_entities(corpus: Corpus, changes: Changes) -> Piece:
    ids, _, others = _parts(corpus, OF_ENTITIES)
    document = row_numbers(corpus.span_offsets())
    columns = [picked(ids, document), *_entities(corpus)]
    others = taken(others, document)
    return _piece(corpus, dict(zip(OF_ENTITIES, columns, strict=True)), others)


def _piece(corpus: Corpus, own: dict[str, Any], others: Any) -> Piece:
    fields = [*(pa.field(name, column.type) for name, column in own.items()), *others.schema]
    schema = pa.schema(fields, others.schema.metadata)
    table = pa.Table.from_arrays([*own.values(), *others.columns], schema=schema)
    return Piece(table, bool(corpus.rows and corpus.rows.settled))


def _parts(corpus: Corpus, own: Sequence[str]) -> tuple[Any, Any, Any]:
    """The ids, the texts, and a table of the other fields under names apart from the `own`."""
    table = rows_of(corpus)
    new = headings.apart(table.names, own)
    if isinstance(table, ArrowRows):
        return table.table.column(0), table.table.column(1), renamed(table.others, new)
    texts = [
        None if null else text for text, null in zip(corpus.texts(), table.missing, strict=True)
    ]
    columns = [_column([record.get(name) for record in table.fields]) for name in table.names]
    others = pa.Table.from_arrays(columns, [new.get(name, name) for name in table.names])
    return _column(table.ids), _text_column(texts), others


def _entities(corpus: Corpus) -> list[Any]:
    spans = corpus.spans
    shift = np.repeat(corpus.offsets[:-1], np.diff(corpus.span_offsets()))
    quotes = slices(code_points(corpus.text), spans.start, spans.end, json=False)
    confidence = pa.nulls(len(spans), pa.float64())
    if spans.confidence is not None:
        confidence = array(spans.confidence.astype(np.float64).round(4))
    labels = rows(listed(spans.labels, json=False).take(spans.label))
    edges = array(spans.start - shift), array(spans.end - shift)
    return [*edges, strings(labels), strings(quotes), confidence]


def _column(values: list[Any]) -> Any:
    """Of the values' own type or, if no one type holds them all exactly, of text."""
    if set(map(type, values)) - {str}:
        with suppress(*_MISFITS):
            plain = list(map(cells.as_python, values))
            column = pa.array(plain)
            # Parquet has no empty objects, and among floats Arrow takes true for 1.
            is_mixed = bool in map(type, plain) and column.type != pa.bool_()
            if "struct<>" not in str(column.type) and not is_mixed:
                return column
    return _text_column(values)


def _text_column(values: list[Any]) -> Any:
    column = strings(listed(list(map(cells.as_text, values)), json=False))
    if None not in values:
        return column
    valid = np.packbits([value is not None for value in values], bitorder="little")
    buffers = [pa.py_buffer(valid), *column.buffers()[1:]]
    return pa.Array.from_buffers(column.type, len(column), buffers)


class _File(io.RawIOBase):
    def __init__(self, write: Callable[[bytes], None]) -> None:
        self.put: Callable[[bytes], None] | None = write

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.put:
            self.put(data)
        return len(data)


class Groups:
    """Writes tables of one schema in row groups of a useful size. `options` are PyArrow's."""

    def __init__(self, write: Callable[[bytes], None], schema: Any, **options: Any) -> None:
        self._file = _File(write)
        self._writer = parquet.ParquetWriter(self._file, schema, **options)
        self._held: list[Any] = []
        self._size = 0

    def put(self, table: Any) -> None:
        self._held.append(table)
        self._size += table.nbytes
        if self._size >= _ROW_GROUP:
            self._flush()

    def _flush(self) -> None:
        if self._held:
            self._writer.write_table(pa.concat_tables(self._held))
        self._held, self._size = [], 0

    def finish(self) -> None:
        self._flush()
        self._writer.close()

    def __del__(self) -> None:
        """PyArrow ends its file when it is collected, which would make a failed one look whole."""
        self._file.put = None


class Sink:
    """Puts the pieces under one schema, though later ones may bring other columns and types."""

    def __init__(
        self, write: Callable[[bytes], None], spool: Spool, is_pipe: bool, changes: Changes
    ) -> None:
        self._write, self._spool = write, spool
        self._groups: Groups | None = None
        self._schemas: list[Any] = []

    def put(self, piece: Piece) -> None:
        table = piece.table
        if table.schema not in self._schemas:
            self._schemas.append(table.schema)
        if self._groups is None and (len(self._spool) or not piece.settled):
            self._spool.add(table)
            return
        self._groups = self._groups or Groups(self._write, table.schema)
        self._groups.put(_fitted(table, self._schemas[0]))

    def finish(self) -> None:
        if self._groups is None:
            schema = self._schemas[0] if len(self._schemas) == 1 else self._common_schema()
            self._groups = Groups(self._write, schema)
            for table in self._spool:
                self._groups.put(_fitted(table, schema))
        self._groups.finish()

    def _common_schema(self) -> Any:
        """A column whose pieces fit no one type becomes text."""
        types: dict[str, dict[Any, None]] = {}
        for schema in self._schemas:
            for field in schema:
                types.setdefault(field.name, {})[field.type] = None
        common = {name: _common_type(list(kinds)) for name, kinds in types.items()}
        for table in self._spool:
            for name, column in zip(table.column_names, table.columns, strict=True):
                try:
                    _as(column, common[name])
                except _MISFITS:
                    common[name] = pa.string()
        return pa.schema(common)


def _common_type(kinds: list[Any]) -> Any:
    with suppress(*_MISFITS):
        schemas = [pa.schema({"column": kind}) for kind in kinds]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    return pa.string()


def _fitted(table: Any, schema: Any) -> Any:
    if table.schema == schema:
        return table
    given = dict(zip(table.column_names, table.columns, strict=True))
    columns = [_as(given.get(field.name, pa.nulls(len(table))), field.type) for field in schema]
    return pa.Table.from_arrays(columns, schema=schema)


def _as(column: Any, kind: Any) -> Any:
    if column.type == kind:
        return column
    values = column.to_pylist()
    return _text_column(values) if kind == pa.string() else pa.array(values, kind)
