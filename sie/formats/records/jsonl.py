"""The project's JSONL: a document a line, with its id, text and entities."""

from collections.abc import Iterator

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.offsets import Document, batches
from sie.formats.common.strings import array, rows
from sie.formats.records.parsing import Records, missing


def read(records: Records) -> Iterator[Corpus]:
    if not any("entities" in record for record in records.items):
        missing(records, "entities")
    to_tag = records.source.to_tag
    documents = (
        Document(
            name,
            records.text(record, place),
            [] if to_tag else records.mentions(record.get("entities"), place),
        )
        for place, name, record in records
    )
    return batches(records.source, documents)


def render(corpus: Corpus, changes: Changes) -> bytes:
    fields = Fields(corpus)
    entities = array(
        fields.runs,
        *(b"{", *fields.span(), b', "label": "', fields.labels),
        *(b'", "text": "', fields.quotes, b'"', fields.confidence(b"confidence"), b"}"),
    )
    return rows(
        b'{"id": "',
        fields.ids,
        b'", "text": "',
        fields.texts,
        b'", "entities": [',
        entities,
        b"]}\n",
    ).tobytes()
