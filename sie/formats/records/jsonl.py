"""Writes the project's JSONL: a document a line, with its id, text and entities."""

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.strings import array, rows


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
