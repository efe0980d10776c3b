"""The spaCy component `sie`. spaCy finds it through the package's entry point."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch

import sie
from sie.errors import SieError

# spaCy imports this module for every pipeline, so Numba must wait until a component is made.
if TYPE_CHECKING:
    from sie import Entity, Model

MODEL_FILE = "model.sie"
ENTITIES = "sie_entities"
GROUP = "sie"


class Component:
    """Tags each document's text and adds what it finds to `doc.ents` and `doc.spans`."""

    def __init__(
        self, path: str | None, overwrite: bool, effort: str, spans_key: str = GROUP
    ) -> None:
        self.path, self.overwrite, self.effort, self.spans_key = path, overwrite, effort, spans_key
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
        """Entities widen to whole tokens. In `doc.ents`, earlier ents win a clash."""
        ents = [] if self.overwrite else list(doc.ents)
        taken = {token for span in ents for token in range(span.start, span.end)}
        found: dict[tuple[int, int, str], Span] = {}
        for start, end, label, *_ in _by_precedence(entities):
            if span := doc.char_span(start, end, label, alignment_mode="expand"):
                found[span.start, -span.end, label] = span
                if taken.isdisjoint(tokens := range(span.start, span.end)):
                    taken.update(tokens)
                    ents.append(span)
        doc.set_ents(ents)
        doc.spans[self.spans_key] = [found[place] for place in sorted(found)]
        doc.user_data[ENTITIES] = [tuple(entity) for entity in entities]
        return doc

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """For `nlp.evaluate`: of `doc.ents`, and of the span group where the gold data has it."""
        examples, key = list(examples), self.spans_key
        scores = get_ner_prf(examples)
        if grouped := [example for example in examples if key in example.reference.spans]:
            scores |= Scorer.score_spans(
                grouped,
                f"spans_{key}",
                getter=lambda doc, _: doc.spans.get(key, []),
                allow_overlap=True,
            )
        return scores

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
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_config={"model": None, "overwrite": False, "effort": "auto", "spans_key": GROUP},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language, name: str, model: str | None, overwrite: bool, effort: str, spans_key: str
) -> Component:
    return Component(model, overwrite, effort, spans_key)


def _by_precedence(entities: list["Entity"]) -> list["Entity"]:
    """The outermost, surest first; then those inside others, longest first.

    They come as a model gives them: by start, and then longest first.
    """
    ranks, outer = {}, (0, 0)
    for entity in entities:
        if entity.end > outer[1]:
            outer = entity[:2]
        is_inner = entity[:2] != outer
        ranks[entity] = is_inner, is_inner * (entity.start - entity.end), -(entity.confidence or 0)
    return sorted(entities, key=ranks.__getitem__)


def _entities(doc: Doc) -> list["Entity"]:
    # Stored as plain tuples, which survive the trip back from a worker process.
    return [sie.Entity(*row) for row in doc.user_data.get(ENTITIES, ())]


Doc.set_extension(ENTITIES, getter=_entities, force=True)
