"""The spaCy component `sie`. spaCy finds it through the package's entry point."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

import sie
from sie.errors import SieError

# spaCy imports this module for every pipeline, so Numba must wait until a component is made.
if TYPE_CHECKING:
    from sie import Entity, Model

MODEL_FILE = "model.sie"
ENTITIES = "sie_entities"


class Component:
    """Tags each document's text and adds what it finds to `doc.ents`."""

    def __init__(self, path: str | None, overwrite: bool, effort: str) -> None:
        self.path, self.overwrite, self.effort = path, overwrite, effort
        # A saved pipeline names a file that may be gone. Its own copy arrives in `from_disk`.
        with suppress(OSError, SieError):
            self.tagger = self.tagger

    @cached_property
    def tagger(self) -> "Model":
        """Not named `model`, for which spaCy probes a component before it has been loaded."""
        if self.path is None:
            raise SieError('The sie component has no model. Give config={"model": "FILE.sie"}.')
        return sie.load(self.path)

    @property
    def labels(self) -> tuple[str, ...]:
        """Empty until there is a model: spaCy asks for them before it calls `from_disk`."""
        return self.tagger.labels if "tagger" in vars(self) else ()

    def __call__(self, doc: Doc) -> Doc:
        return self._annotated(doc, self.tagger.tag(doc.text, effort=self.effort))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        from sie.data.entities import entities_of

        for batch in minibatch(docs, batch_size):
            corpus = sie.Corpus.from_texts([doc.text for doc in batch])
            tagged = self.tagger.annotate(corpus, effort=self.effort)
            yield from map(self._annotated, batch, entities_of(tagged))

    def _annotated(self, doc: Doc, entities: list["Entity"]) -> Doc:
        """Entities widen to whole tokens. Earlier ents win a clash, and then the more confident."""
        spans = [] if self.overwrite else list(doc.ents)
        taken = {token for span in spans for token in range(span.start, span.end)}
        for start, end, label, *_ in sorted(entities, key=lambda e: -(e.confidence or 0)):
            span = doc.char_span(start, end, label, alignment_mode="expand")
            if span and taken.isdisjoint(tokens := range(span.start, span.end)):
                taken.update(tokens)
                spans.append(span)
        doc.set_ents(spans)
        doc.user_data[ENTITIES] = [tuple(entity) for entity in entities]
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.tagger.save(Path(path) / MODEL_FILE)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.tagger = sie.load(Path(path) / MODEL_FILE)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        from sie.model import to_bytes

        return to_bytes(self.tagger)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        from sie.model import from_bytes

        self.tagger = from_bytes(data, "The sie component's data")
        return self


@Language.factory(
    "sie",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={"model": None, "overwrite": False, "effort": "auto"},
)
def make_component(
    nlp: Language, name: str, model: str | None, overwrite: bool, effort: str
) -> Component:
    return Component(model, overwrite, effort)


def _entities(doc: Doc) -> list["Entity"]:
    # Stored as plain tuples, which survive the trip back from a worker process.
    return [sie.Entity(*row) for row in doc.user_data.get(ENTITIES, ())]


Doc.set_extension(ENTITIES, getter=_entities, force=True)
