"""Writes the project's JSONL: a document a line, with its id, text and entities."""

import json

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.strings import Strings, array, listed, rows


def render(corpus: Corpus, changes: Changes) -> bytes:
    fields = Fields(corpus)
    entities = array(
        fields.runs,
        *(b"{", *fields.span(), b', "label": "', fields.labels),
        *(b'", "text": "', fields.quotes, b'"', fields.confidence(b"confidence"), b"}"),
    )
    return rows(
        *(b'{"id": "', fields.ids, b'", "text": "', fields.texts, b'"'),
        *fields.if_known(b', "entities": [', entities, b"]", *_notes(corpus)),
        b"}\n",
    ).tobytes()


def _notes(corpus: Corpus) -> tuple[Strings, ...]:
    if not len(corpus.unknown) and not len(corpus.rejected):
        return ()
    keys = [f", {json.dumps(notes)[1:-1]}" if notes else "" for notes in unknown.notes(corpus)]
    return (listed(keys, json=False),)
