"""The rows of a Parquet or Arrow table, which stay in Arrow's columns and so keep their types."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from sie.data.corpus import Corpus
from sie.data.rows import Record, Rows
from sie.formats.common.source import Source
from sie.formats.common.strings import Strings, listed
from sie.formats.tables import cells, documents, headings
from sie.kernels.jit import Array


class ArrowRows(Rows):
    """`table` has the id, the text and then the other fields, and keeps the file's metadata."""

    def __init__(self, table: Any, settled: bool) -> None:
        self.table, self.settled = table, settled

    @property
    def others(self) -> Any:
        return self.table.select(range(2, self.table.num_columns))

    @cached_property
    def ids(self) -> list[Any]:  # type: ignore[override]
        return self.table.column(0).to_pylist()

    @cached_property
    def missing(self) -> list[bool]:  # type: ignore[override]
        texts = self.table.column(1)
        return texts.is_null().to_pylist() if texts.null_count else [False] * len(texts)

    @cached_property
    def fields(self) -> list[Record]:  # type: ignore[override]
        return self.others.to_pylist() if self.names else [{} for _ in range(len(self.table))]

    @property
    def names(self) -> list[str]:
        return self.table.column_names[2:]

    def take(self, numbers: Sequence[int]) -> Rows:
        return ArrowRows(taken(self.table, np.array(numbers)), self.settled)

    def followed_by(self, others: Sequence[Rows]) -> Rows:
        tables = [rows.table for rows in (self, *others) if isinstance(rows, ArrowRows)]
        if len(tables) > len(others) and all(t.schema == self.table.schema for t in tables):
            return ArrowRows(pa.concat_tables(tables), self.settled)
        return super().followed_by(others)


def texts_of(source: Source, table: Any, name: str) -> list[str | None]:
    column = table.column(name)
    texts = column.to_pylist()
    if not set(map(type, texts)) <= {str, type(None)} and any(
        t == t and t is not None for t in texts
    ):
        raise source.error(
            None, f"Its column {name!r} holds {column.type}, not text. Use --text-column."
        )
    return texts if not pa.types.is_floating(column.type) else [None] * len(texts)


def batch_of(source: Source, table: Any, first: int) -> Corpus:
    """`first` is the number of the table's first row in its file."""
    names = table.column_names
    text, own_id = documents.columns_of(source, names)
    texts = texts_of(source, table, text)
    if own_id is None:
        ids = source.document_ids(range(first, first + len(table)))
        id_column = strings(listed(ids, json=False))
    else:
        id_column = table.column(own_id)
        ids = id_column.to_pylist()
        ids = list(map(str if set(map(type, ids)) <= {str, int} else cells.as_text, ids))
    new = documents.annotations_apart(names, lambda name: table.column(name).to_pylist())
    may_vary = not documents.ANNOTATION_KEYS.isdisjoint(map(headings.plain, names))
    own = dict.fromkeys([text, own_id] if own_id and documents.is_own_id(own_id) else [text])
    others = renamed(table, new | own)
    columns = [id_column, table.column(text), *others.columns]
    fields = [pa.field("id", id_column.type), pa.field("text", columns[1].type), *others.schema]
    kept = pa.Table.from_arrays(columns, schema=pa.schema(fields, others.schema.metadata))
    corpus = Corpus.from_texts([text or "" for text in texts], ids)
    corpus.rows = ArrowRows(kept, source.alone and not may_vary)
    return corpus


def renamed(table: Any, new: Mapping[str, str | None]) -> Any:
    """Less the columns whose new name is None. pandas's notes on the others follow them."""
    metadata = table.schema.metadata or {}
    names = [new.get(name, name) for name in table.column_names]
    table = table.select([at for at, name in enumerate(names) if name is not None])
    table = table.rename_columns([name for name in names if name is not None])
    if b"pandas" not in metadata:
        return table.replace_schema_metadata()
    notes = json.loads(metadata[b"pandas"])
    for column in notes["columns"]:
        if (name := column.get("field_name")) in new:
            column["name"] = column["field_name"] = new[name] or name
    return table.replace_schema_metadata({"pandas": json.dumps(notes)})


def taken(table: Any, numbers: Array) -> Any:
    """An index that pandas noted only as a range goes, as it would fall on other rows."""
    schema = table.schema
    if notes := json.loads((schema.metadata or {}).get(b"pandas", "{}")):
        stored = [name for name in notes.get("index_columns", []) if type(name) is str]
        schema = schema.with_metadata({"pandas": json.dumps(notes | {"index_columns": stored})})
    columns = [picked(column, numbers) for column in table.columns]
    return pa.Table.from_arrays(columns, schema=schema)


def picked(column: Any, numbers: Array) -> Any:
    try:
        return column.take(array(numbers.astype(np.int64)))
    except pa.ArrowNotImplementedError:  # As for string views, which Polars has.
        return pa.array(list(map(column.to_pylist().__getitem__, numbers.tolist())), column.type)


def array(values: Array) -> Any:
    """`pyarrow.array` would first import pandas, which takes longer than a small job."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def strings(values: Strings) -> Any:
    """From fresh `rows`, or a plain list."""
    offsets = np.append(values.start, len(values.data)).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(values.data)]
    return pa.Array.from_buffers(pa.string(), len(values.start), buffers)
