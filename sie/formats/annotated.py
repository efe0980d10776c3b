"""The annotations in files that are to be tagged, which reading them for that passes over."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sie.data.corpus import Corpus
from sie.errors import SieError
from sie.formats.binary import arrow
from sie.formats.common.source import Source
from sie.formats.provenance import PREDICTIONS, origin
from sie.formats.reading import batches, opened, partner
from sie.formats.records import parsing
from sie.formats.records.dialects import SPAN_KEYS
from sie.formats.records.tables import unpacked
from sie.formats.records.values import TAG_KEYS, TOKEN_KEYS
from sie.formats.tables import header, headings
from sie.formats.tables.csv_input import has_documents

_SPAN_KEYS = SPAN_KEYS | {"completions", "passages"}


def annotated_parts(sources: Iterable[Source], format: str | None = None) -> Iterator[Corpus]:
    """Corpora that hold every annotated document of the files. A pipe cannot be read twice."""
    for source in sources:
        if source.is_stdin or not source.size:
            continue
        if origin(partner(source.path) or source.path) == PREDICTIONS:
            continue
        try:
            yield from _parts(source, format)
        except SieError as error:
            source.warn(f"Its annotations cannot be read, so none is passed over. {error}")


def _parts(source: Source, format: str | None) -> Iterator[Corpus]:
    """A large file has few annotations or none, so it is read whole only if it shows some."""
    seen, whole = opened(source, format), replace(source, to_tag=False)
    if seen.format == "jsonl" and not parsing.is_one_value(seen):
        for first, block in whole.blocks():
            records = parsing.of_lines(whole, first, block)
            kept = [at for at, record in enumerate(records.items) if _has_spans(record)]
            if kept:
                items = [records.items[at] for at in kept]
                numbers = [records.numbers[at] for at in kept]
                yield from parsing.corpora(replace(records, items=items, numbers=numbers))
    elif _may_be_annotated(seen):
        yield from batches(whole, format)


def _has_spans(record: object) -> bool:
    if not isinstance(record, dict):
        return isinstance(record, list)
    return any(record[key] and isinstance(record[key], list | dict) for key in _keys({*record}))


def _keys(names: set[str]) -> set[str]:
    """Those under which annotations may stand. Without tokens, tags are a document's keywords."""
    return names & (_SPAN_KEYS if names.isdisjoint(TOKEN_KEYS) else _SPAN_KEYS.union(TAG_KEYS))


def _may_be_annotated(source: Source) -> bool:
    if source.format in ("text", "lines", None):
        return partner(source.path) is not None
    if source.format == "csv":
        if not has_documents(source):
            return True
        found, rows = header.find(source)
        names = list(map(headings.plain, found.names))
        return any(_has_spans(unpacked(dict(zip(names, row, strict=False)))) for row in rows)
    if source.format in ("parquet", "arrow"):
        with arrow.opened(source) as table:
            keys = _keys({*table.schema.names})
            return any(field.name in keys and field.type.num_fields for field in table.schema)
    return True
