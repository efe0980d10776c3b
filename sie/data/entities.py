"""Entities as Python users get them."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sie.data.corpus import Corpus

if TYPE_CHECKING:
    import pandas as pd


class Entity(NamedTuple):
    """`text` is the document's `[start:end]`. An annotation has no `confidence`."""

    start: int
    end: int
    label: str
    text: str
    confidence: float | None = None


def entities_of(corpus: Corpus) -> list[list[Entity]]:
    """A list a document."""
    spans, offsets, text = corpus.spans, corpus.span_offsets(), corpus.text
    shift = np.repeat(corpus.offsets[:-1], np.diff(offsets))
    rows = zip(
        (spans.start - shift).tolist(),
        (spans.end - shift).tolist(),
        [spans.labels[label] for label in spans.label.tolist()],
        [text[a:b] for a, b in zip(spans.start.tolist(), spans.end.tolist(), strict=True)],
        [None] * len(spans) if spans.confidence is None else spans.confidence.tolist(),
        strict=True,
    )
    entities = list(map(Entity._make, rows))
    return [entities[a:b] for a, b in pairwise(offsets.tolist())]


def to_dataframe(found: Corpus | Iterable[Entity] | Iterable[Sequence[Entity]]) -> "pd.DataFrame":
    """A row an entity, from a corpus or the result of `Model.tag` or `Model.tag_many`.

    The `document` column has a corpus's ids, or else each text's position.
    """
    import pandas as pd

    documents: list = entities_of(found) if isinstance(found, Corpus) else list(found)
    if documents and isinstance(documents[0], Entity):
        documents = [documents]
    ids = found.ids if isinstance(found, Corpus) else range(len(documents))
    rows = [(name, *e) for name, entities in zip(ids, documents, strict=True) for e in entities]
    return pd.DataFrame(rows, columns=["document", *Entity._fields])
