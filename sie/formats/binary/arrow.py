"""Hugging Face data sets: Parquet files, and the Arrow files of a folder that was saved to disk."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sie.data.corpus import Corpus
from sie.formats.common.source import Source
from sie.formats.records.parsing import corpora
from sie.formats.records.tables import unpacked
from sie.formats.records.values import Records

_ROWS = 4096
"""Rows in a batch to tag."""


def read(source: Source) -> Iterator[Corpus]:
    try:
        import pyarrow as pa
    except ImportError:
        problem = "Parquet and Arrow files need PyArrow. Install sie with its `parquet` extra."
        raise source.error(None, problem) from None
    try:
        plain = source.size and not source.path.name.lower().endswith(".gz")
        with pa.OSFile(str(source.path)) if plain else pa.BufferReader(source.data()) as file:
            schema, parts = _opened(file, source.format)
            names, first = _label_names(source, schema), 1
            for part in parts if source.to_tag else [pa.Table.from_batches(list(parts), schema)]:
                rows = part.to_pylist()
                if not any(pa.types.is_nested(kind) for kind in schema.types):
                    rows = list(map(unpacked, rows))
                yield from corpora(
                    Records(source, rows, range(first, first + len(rows)), True, names)
                )
                first += len(rows)
    except (pa.ArrowException, OSError) as error:
        reason = str(error).partition("\n")[0]
        problem = f"This is no whole {source.format} file ({reason}). Get a new copy."
        raise source.error(None, problem) from None


def _opened(file: Any, format: str | None) -> tuple[Any, Iterator[Any]]:
    """The schema, and the rows in batches."""
    from pyarrow import ipc, parquet

    if format == "parquet":
        table = parquet.ParquetFile(file)
        return table.schema_arrow, table.iter_batches(_ROWS)
    stream = ipc.open_stream(file)
    return stream.schema, iter(stream)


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
