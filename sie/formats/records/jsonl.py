"""Writes the project's JSONL: a document a line, with its id, text and entities."""

import json
from collections.abc import Sequence

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.strings import Strings, array, dumped, listed, rows
from sie.formats.tables import cells
from sie.formats.tables.documents import fields_beside
from sie.formats.tables.headings import OF_DOCUMENTS, OF_ENTITIES
from sie.kernels.arrays import row_numbers

Parts = tuple[Strings | bytes, ...]


def render(corpus: Corpus, changes: Changes) -> bytes:
    fields = Fields(corpus)
    texts: Parts = b'"', fields.texts, b'"'
    if corpus.rows and any(missing := corpus.rows.missing):
        marks = listed(['"', "null", ""], json=False)
        texts = (
            marks.take(np.where(missing, 1, 0)),
            fields.texts,
            marks.take(np.where(missing, 2, 0)),
        )
    return rows(
        *(b'{"id": ', *_ids(fields), b', "text": ', *texts),
        *fields.if_known(b', "entities": [', entities_in(fields), b"]", *_notes(corpus)),
        *_others(corpus, OF_DOCUMENTS),
        b"}\n",
    ).tobytes()


def render_entities(corpus: Corpus, changes: Changes) -> bytes:
    """An entity a line."""
    fields = Fields(corpus)
    document = row_numbers(fields.runs)

    def repeated(parts: Parts) -> Parts:
        return tuple(part if isinstance(part, bytes) else part.take(document) for part in parts)

    return rows(
        *(b'{"document": ', *repeated(_ids(fields)), b", ", *_entity(fields)),
        *(*repeated(_others(corpus, OF_ENTITIES)), b"}\n"),
    ).tobytes()


def entities_in(fields: Fields) -> Strings:
    """The inside of each document's array."""
    return array(fields.runs, b"{", *_entity(fields), b"}")


def _entity(fields: Fields) -> Parts:
    return (
        *(*fields.span(), b', "label": "', fields.labels),
        *(b'", "text": "', fields.quotes, b'"', fields.confidence(b"confidence")),
    )


def _ids(fields: Fields) -> Parts:
    table = fields.corpus.rows
    if table is None or set(map(type, table.ids)) <= {str}:
        return b'"', fields.ids, b'"'
    return (dumped(list(map(cells.dumps, table.ids))),)


def _others(corpus: Corpus, taken: Sequence[str]) -> Parts:
    names, records = fields_beside(corpus.rows, taken) if corpus.rows else ([], [])
    if not names:
        return ()
    return (dumped([b", " + cells.dumps(record)[1:-1] if record else b"" for record in records]),)


def _notes(corpus: Corpus) -> tuple[Strings, ...]:
    if not len(corpus.unknown) and not len(corpus.rejected):
        return ()
    keys = [f", {json.dumps(notes)[1:-1]}" if notes else "" for notes in unknown.notes(corpus)]
    return (listed(keys, json=False),)
