"""Rewrites a Parquet file without its names. Statistics and dictionaries are made afresh."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from sie.formats.binary import arrow
from sie.formats.common.source import Source
from sie.formats.tables import documents
from sie.redaction import fields
from sie.redaction.names import Names
from sie.redaction.rewriting import Part

_CODECS = ("brotli", "gzip", "lz4", "snappy", "zstd")


def parts(source: Source) -> Iterator[Part]:
    with arrow.opened(source) as (schema, tables, metadata):
        import pyarrow as pa

        from sie.formats.tables import arrow_rows
        from sie.formats.tables.parquet_output import Groups

        text, _ = documents.columns_of(source, schema.names)
        schema = _without_notes(schema)
        written: list[bytes] = []
        groups = Groups(written.append, schema, compression=_codec(metadata))

        def rewritten(table: Any, found: list[Names]) -> bytes:
            if table is None:
                groups.finish()
            else:
                columns = [_column(field, table[field.name], found, text) for field in schema]
                groups.put(pa.Table.from_arrays(columns, schema=schema))
            data = b"".join(written)
            written.clear()
            return data

        for table in tables:
            texts = arrow_rows.texts_of(source, table, text)
            yield [own or "" for own in texts], partial(rewritten, table)
        yield [], partial(rewritten, None)


def _column(field: Any, column: Any, found: list[Names], text: str) -> Any:
    import pyarrow as pa

    kind = field.type
    if pa.types.is_temporal(kind) or pa.types.is_floating(kind):
        return column
    old, name = column.to_pylist(), "" if field.name == text else field.name
    # A struct's keys belong to its type. Those of a map come as pairs, and are hidden.
    new = [fields.cell(name, *row, in_keys=False) for row in zip(old, found, strict=True)]
    # A dictionary would keep the old values, though no row used them.
    if "dictionary<" not in str(kind) and all(a is b for a, b in zip(old, new, strict=True)):
        return column
    if pa.types.is_fixed_size_binary(kind):
        new = [value and value.ljust(kind.byte_width)[: kind.byte_width] for value in new]
    if not field.nullable:
        new = [type(was)() if value is None else value for was, value in zip(old, new, strict=True)]
    return pa.array(new, kind)


def _without_notes(schema: Any) -> Any:
    """Metadata may quote anything. Only what pandas needs for its index and types is kept."""
    import pyarrow as pa

    bare = pa.schema([field.remove_metadata() for field in schema])
    if notes := (schema.metadata or {}).get(b"pandas"):
        return bare.with_metadata({"pandas": json.dumps(json.loads(notes) | {"attributes": {}})})
    return bare


def _codec(metadata: Any) -> str:
    used = metadata.row_group(0).column(0).compression.lower() if metadata.num_row_groups else ""
    return used if used in _CODECS else "none"
