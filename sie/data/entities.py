"""Entities as Python users get them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sie.data import inputs
from sie.data.corpus import Corpus
from sie.support import highlight

if TYPE_CHECKING:
    import pandas as pd


class Entity(NamedTuple):
    """`text` is the document's `[start:end]`. An annotation has no `confidence`."""

    start: int
    end: int
    label: str
    text: str
    confidence: float | None = None


class Tagged(list[Entity]):
    """One text's entities, which a notebook shows highlighted in that text."""

    __slots__ = ("_labels", "_text")
    _labels: Sequence[str]
    _text: str

    @classmethod
    def of(cls, entities: list[Entity], text: str, labels: Sequence[str]) -> "Tagged":
        """Keeps only so much text as is shown, and a character to tell that there is more."""
        found = cls(entities)
        found._text, found._labels = text[: highlight.PREVIEW_CHARACTERS + 1], labels
        return found

    def _repr_html_(self) -> str | None:
        """None, for the plain display, if the list was given what is not in its text."""
        text = getattr(self, "_text", None)
        if text is None or not all(
            isinstance(e, Entity) and e.text.startswith(text[e.start : e.end]) for e in self
        ):
            return None
        return highlight.preview([(None, text, self)], self._labels)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain list, and does not carry the text away."""
        return list, (list(self),)


class OfRow(list[Entity]):
    """The entities of a text in a Series, which remember its place in that Series's index."""

    __slots__ = ("labels", "row")
    labels: Any
    row: int

    @classmethod
    def each(cls, found: Iterable[list[Entity]], index: Any) -> Iterator["OfRow"]:
        for row, entities in enumerate(map(cls, found)):
            entities.labels, entities.row = index, row
            yield entities


def preview_of(corpus: Corpus) -> str:
    """Its first documents, as HTML for a notebook."""
    offsets = corpus.offsets[: highlight.PREVIEW_DOCUMENTS + 1]
    end = min(offsets[-1], highlight.PREVIEW_CHARACTERS + len(offsets))
    spans = corpus.spans.take(slice(corpus.spans.start.searchsorted(end)))
    head = Corpus(corpus.text[: end + 1], offsets, corpus.ids[: len(offsets) - 1], spans)
    rows = zip(head.ids, head.texts(), entities_of(head), strict=True)
    return highlight.preview(rows, spans.labels, len(corpus))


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

    The `document` column has a corpus's ids, or else each text's position. For the texts of
    a Series it has their index labels, and so does the result's own index, to join on.
    """
    import pandas as pd

    documents = entities_of(found) if isinstance(found, Corpus) else _documents(found)
    ids = found.ids if isinstance(found, Corpus) else range(len(documents))
    rows = [(name, *e) for name, entities in zip(ids, documents, strict=True) for e in entities]
    frame = pd.DataFrame(rows, columns=["document", *Entity._fields])
    if (index := _index_of(found, documents)) is not None:
        frame.index = index.repeat(list(map(len, documents)))
        frame["document"] = frame.index.to_flat_index()
    return frame


def _index_of(found: Any, documents: list[Any]) -> Any:
    """A label a document, if they came from a Series."""
    if inputs.has_index(found):
        return found.index if len(found) == len(documents) else None
    if set(map(type, documents)) != {OfRow}:
        return None
    runs = (list(run) for _, run in groupby(documents, lambda entities: id(entities.labels)))
    first, *others = (run[0].labels.take([entities.row for entities in run]) for run in runs)
    return first.append(others) if others else first


def _documents(found: Iterable[Any]) -> list[Any]:
    """A list of entities a text, from the entities of one text or of several."""
    remedy = "Give a corpus, or the result of Model.tag or Model.tag_many."
    inputs.check_rows(found, "found", remedy)
    rows = list(found)
    of_one_text = bool(rows) and isinstance(rows[0], Entity)
    documents = [rows] if of_one_text else rows
    are_lists = all(map(inputs.is_row_type, set(map(type, documents))))
    if are_lists and set(map(type, chain.from_iterable(documents))) <= {Entity}:
        return documents
    for number, entities in enumerate(documents):
        name = "found" if of_one_text else f"found[{number}]"
        if isinstance(entities, Entity) or not inputs.is_row_type(type(entities)):
            raise inputs.wrong(name, entities, remedy)
        for place, entity in enumerate(entities):
            if not isinstance(entity, Entity):
                raise inputs.wrong(f"{name}[{place}]", entity, remedy)
    return documents
