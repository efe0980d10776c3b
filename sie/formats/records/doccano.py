"""doccano's JSONL, in the shapes that its versions export."""

from collections.abc import Iterator

import numpy as np

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.offsets import CODE_POINTS, UTF16, Document, batches
from sie.formats.common.strings import array, listed, numbers, rows
from sie.formats.records.parsing import Records, missing
from sie.kernels.characters import code_points

# doccano keeps unknown keys as metadata, and exports them again.
_UNIT_KEY = "offset_unit"


def read(records: Records) -> Iterator[Corpus]:
    source = records.source
    key = None if source.to_tag else records.key("entities", "label", "labels", "annotations")
    if key is None:
        missing(records, "label")
    documents = [
        Document(
            name,
            records.text(
                record, place, "data" if "data" in record and "text" not in record else "text"
            ),
            records.mentions(record.get(key), place) if key else [],
        )
        for place, name, record in records
    ]
    if key and (empty := sum(not document.mentions for document in documents)):
        source.warn(
            f"{empty} of {len(documents)} documents have no entities, and are kept. "
            "Remove any that nobody has annotated."
        )
    if (
        key == "annotations"
        and not source.labels
        and any(mention[2].isdecimal() for document in documents for mention in document.mentions)
    ):
        source.warn("Its labels are numbers. To name them, list names from 0 up with --labels.")
    stated = any(record.get(_UNIT_KEY) == "utf-16" for record in records.items)
    # Scripts write "entities" too, and count code points.
    scripted = key == "entities" and "relations" not in records.items[0]
    units = (CODE_POINTS, UTF16) if scripted else (UTF16, CODE_POINTS)
    return batches(source, documents, (UTF16,) if stated else units)


def render(corpus: Corpus, changes: Changes) -> bytes:
    """Offsets count UTF-16 units, as doccano's page does; records where that matters say so."""
    fields, spans = Fields(corpus), corpus.spans
    wide = np.flatnonzero(code_points(corpus.text) > 0xFFFF)
    start, end, offsets = (
        at + np.searchsorted(wide, at) for at in (spans.start, spans.end, corpus.offsets)
    )
    shift = fields.per_span(offsets)
    labels = array(
        fields.runs,
        *(b"[", numbers(start - shift), b", ", numbers(end - shift), b', "', fields.labels, b'"]'),
    )
    differs = np.diff(offsets) > np.diff(corpus.offsets)
    unit = listed(["", f', "{_UNIT_KEY}": "utf-16"'], json=False).take(differs.astype(np.int64))
    return rows(
        *(b'{"id": "', fields.ids, b'", "text": "', fields.texts),
        *(b'", "label": [', labels, b"]", unit, b"}\n"),
    ).tobytes()
