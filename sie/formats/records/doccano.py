"""Writes doccano's JSONL."""

import numpy as np

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.strings import array, numbers, rows
from sie.formats.records.dialects import UNIT_KEY
from sie.kernels.characters import code_points


def render(corpus: Corpus, changes: Changes) -> bytes:
    """Offsets count UTF-16 units, as doccano's page does.

    Every record says so, since doccano's importer fails on a key that only some records have.
    """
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
    return rows(
        *(b'{"id": "', fields.ids, b'", "text": "', fields.texts),
        *(b'", "label": [', labels, f'], "{UNIT_KEY}": "utf-16"}}\n'.encode()),
    ).tobytes()
