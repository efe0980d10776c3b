"""Parquet files, and the Arrow files of a Hugging Face data set that was saved to disk."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from sie.data.corpus import Corpus
from sie.formats.common.source import BATCH, Source
from sie.formats.records.parsing import corpora, has_raw_text
from sie.formats.records.tables import unpacked
from sie.formats.records.values import Records
from sie.formats.tables import headings

_ROWS = 1024
"""The most rows to read at once. A file's sizes are those before its repeats are spelt out."""
_OTHER_COLUMNS = 8
"""Bytes of a whole table that count as one of text, in a batch."""
_GLANCE = 20
"""Rows that tell whether a table lists tokens."""


class Opened(NamedTuple):
    """`tables` have about a batch of rows each. `metadata` is a Parquet file's."""

    schema: Any
    tables: Iterator[Any]
    metadata: Any = None


def read(source: Source) -> Iterator[Corpus]:
    with opened(source) as (schema, tables, metadata):
        import pyarrow as pa

        from sie.formats.tables import arrow_rows

        first, is_plain = 1, None
        if not source.to_tag:
            tables = iter([pa.concat_tables([schema.empty_table(), *tables])])
        for table in tables:
            is_plain = has_documents(source, table) if is_plain is None else is_plain
            if is_plain:
                yield arrow_rows.batch_of(source, table, first)
            else:
                yield from corpora(_records(source, table, first))
            first += len(table)
            if metadata and source.size:
                source.done = source.size * (first - 1) // max(metadata.num_rows, 1)


def has_documents(source: Source, table: Any) -> bool:
    """Whether it is to be tagged, and has raw texts: neither tokens nor a tool's tasks."""
    if not source.to_tag or source.text_column:
        return source.to_tag
    return has_raw_text(_records(source, table.slice(0, _GLANCE), 1))


def _records(source: Source, table: Any, first: int) -> Records:
    rows = table.to_pylist()
    if not any(kind.num_fields for kind in table.schema.types):
        rows = list(map(unpacked, rows))
    numbers = range(first, first + len(rows))
    return Records(source, rows, numbers, True, _label_names(source, table.schema))


@contextmanager
def opened(source: Source) -> Iterator[Opened]:
    try:
        import pyarrow as pa
        from pyarrow import ipc, parquet
    except ImportError:
        problem = "Parquet and Arrow files need PyArrow. Install sie with its `parquet` extra."
        raise source.error(None, problem) from None
    plain = source.size and not source.path.name.lower().endswith(".gz")
    with pa.OSFile(str(source.path)) if plain else pa.BufferReader(source.data()) as file:
        with _whole(source):
            if source.format == "parquet":
                # With a buffer, a large row group is read a page at a time.
                table = parquet.ParquetFile(file, buffer_size=BATCH, pre_buffer=False)
                schema, metadata = table.schema_arrow, table.metadata
                parts = table.iter_batches(_rows_at_once(metadata), use_threads=not source.to_tag)
            else:
                parts = ipc.open_stream(file)
                schema, metadata = parts.schema, None
        if len(set(schema.names)) < len(schema.names):
            raise source.error(None, "Two of its columns have the same name. Rename one.")
        yield Opened(schema, _tables(source, parts, schema), metadata)


@contextmanager
def _whole(source: Source) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError) as error:
        reason = str(error).partition("\n")[0]
        problem = f"This is no whole {source.format} file ({reason}). Get a new copy."
        raise source.error(None, problem) from None


def _rows_at_once(metadata: Any) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    sizes = (group.total_byte_size // max(group.num_rows, 1) for group in groups)
    return min(max(BATCH // max([*sizes, 1]), 1), _ROWS)


def _tables(source: Source, parts: Iterable[Any], schema: Any) -> Iterator[Any]:
    import pyarrow as pa

    text = headings.text_column(schema.names, source.text_column)
    held, size, is_empty = [], 0, True
    with _whole(source):
        for part in parts:
            weight = part.nbytes
            if text is not None:
                weight = max(part.column(text).nbytes, weight // _OTHER_COLUMNS)
            step = max(len(part) * BATCH // max(weight, BATCH), 1)
            for start in range(0, len(part), step):
                held.append(part.slice(start, step))
                size += weight * len(held[-1]) // len(part)
                if 4 * size >= 3 * BATCH:
                    yield pa.Table.from_batches(held, schema)
                    held, size, is_empty = [], 0, False
    if held or is_empty:
        yield pa.Table.from_batches(held, schema)


def _label_names(source: Source, schema: Any) -> dict[str, list[str]]:
    """Each column's class labels, from the features that `datasets` saves in or beside a file."""
    features = {}
    with suppress(KeyError, TypeError, ValueError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
    with suppress(KeyError, TypeError, ValueError, OSError):
        features = json.loads(source.path.with_name("dataset_info.json").read_bytes())["features"]
    found = {key: _class_names(feature) for key, feature in (features or {}).items()}
    return {key: names for key, names in found.items() if names}


def _class_names(feature: Any) -> list[str]:
    """The names of a list's tags, or of its spans' labels."""
    match feature:
        case {"names": [*names]}:
            return list(map(str, names))
        case {"feature": inner} | [inner] | {"label": inner} | {"type": inner}:
            return _class_names(inner)
    return []
