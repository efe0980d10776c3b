"""Runs a model so that it misses little, and gives each document's names."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from sie.data import inputs
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.errors import SieError
from sie.model import BATCH_CHARACTERS, Model
from sie.redaction.names import Find, Names
from sie.tagging import tag_stream

FLOOR = 0.02
"""The chance of being an entity from which text is hidden.

On development data (`benchmarks/redaction.py --dev`), a lower one only hides more other words.
"""
_LEAST = 1e-6  # To `Names`, a confidence of 0 means something else.


class Piece(NamedTuple):
    """Some texts, and what to `do` once their names are known.

    If it `may_wait`, no pipe stands between it and the next, so the two can share a batch.
    """

    texts: list[str]
    do: Callable[[list[Names]], object]
    may_wait: bool = True


@dataclass
class Redactor:
    model: Model
    pseudonyms: bool = False
    min_confidence: float | None = None
    threads: int = 1
    effort: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.model, Model):  # It may be the text, so it is not quoted.
            raise SieError("The first argument must be a model, as from sie.load or sie.train.")
        self.min_confidence = inputs.confidence(self.min_confidence)
        # With "auto", the encoder would not see a name that the fast tagger has no inkling of.
        is_auto = getattr(self.model.engine, "effort", None) == "auto"
        self.model = self.model.using(self.effort or ("full" if is_auto else None))

    def run(self, pieces: Iterable[Piece]) -> None:
        """Does each piece, in order."""
        waiting: deque[list[Piece]] = deque()

        def batches() -> Iterator[Corpus]:
            for group in _grouped(pieces):
                waiting.append(group)
                yield Corpus.from_texts([text for piece in group for text in piece.texts])

        def put(tagged: Corpus) -> None:
            names = self._names(tagged)
            for piece in waiting.popleft():
                piece.do(list(islice(names, len(piece.texts))))

        least = FLOOR if self.min_confidence is None else self.min_confidence
        options: dict[str, Any] = {"threads": self.threads, "min_confidence": least}
        tag_stream(self._wary(), batches(), lambda c: c, put, keep_tokens=False, **options)

    def _wary(self) -> Model:
        """Without its rules, since a rule for "Smith" would push out a find of "John Smith"."""
        engine = self.model.engine
        if self.model.about["settings"]["engine"] == "joint":
            from sie.engines.joint.wary import wary

            engine = wary(engine)
        return replace(self.model, engine=engine, rules=None)

    def _names(self, tagged: Corpus) -> Iterator[Names]:
        spans, permitted = tagged.spans.with_confidence(), None
        if rules := self.model.rules:
            sure = rules.found(tagged.with_spans(spans.without_overlaps(spans.confidence)))
            spans = CharSpans.concatenate([sure, rules.permitted(tagged.text, spans)], [0, 0])
            if any(counts["never"] for counts in rules.counts().values()):
                permitted = self._permitted
        tagged = tagged.with_spans(spans := spans.sorted())
        runs = tagged.span_offsets()
        shift = np.repeat(tagged.offsets[:-1], np.diff(runs))
        moved = replace(spans, start=spans.start - shift, end=spans.end - shift)
        chances = np.maximum(spans.with_confidence().confidence, _LEAST)  # type: ignore[arg-type]
        finds = [Find(*span, p) for span, p in zip(moved, chances.tolist(), strict=True)]
        for text, (first, last) in zip(tagged.texts(), pairwise(runs.tolist()), strict=True):
            yield Names(text, finds[first:last], self.pseudonyms, permitted)

    def _permitted(self, text: str, spans: list[tuple[int, int, str]]) -> Iterable[bool]:
        assert self.model.rules is not None
        return map(set(self.model.rules.permitted(text, CharSpans.of(spans))).__contains__, spans)


def _grouped(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    group, size = [], 0
    for piece in pieces:
        group.append(piece)
        size += sum(map(len, piece.texts)) + len(piece.texts) + 1
        if 2 * size >= BATCH_CHARACTERS or not piece.may_wait:
            yield group
            group, size = [], 0
    if group:
        yield group
