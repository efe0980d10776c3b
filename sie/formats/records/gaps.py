"""What records say is unknown: by having no spans key, by our own keys, or as Prodigy's answers."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.formats.common.source import Place
from sie.formats.records.values import Record, Records

GAP_KEYS = frozenset({"unknown", "rejected"})


class Gaps:
    """Collects them by document, of which Prodigy has several records."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._open: set[int] = set()
        self._finished: set[int] = set()
        self._spans: dict[str, set[tuple[int, int, int, str]]] = {key: set() for key in GAP_KEYS}

    @cached_property
    def _seem_binary(self) -> bool:
        """For records that do not name their interface: one span each, and some rejected."""
        items = [record for record in self._records.items if "answer" in record]
        sizes = {len(spans) for record in items if type(spans := record.get("spans")) is list}
        return sizes == {1} and any(record["answer"] == "reject" for record in items)

    def _is_binary(self, record: Record) -> bool:
        """Whether the answer is about the spans shown, and says nothing of the other words."""
        if "answer" not in record or type(spans := record.get("spans")) is not list or not spans:
            return False
        if "_is_binary" in record or "_view_id" in record:
            return bool(record.get("_is_binary", record.get("_view_id") == "ner"))
        return all(type(span) is dict and "answer" in span for span in spans) or self._seem_binary

    def rejects_a_span(self, record: Record) -> bool:
        """Whether a record that was not accepted has something to teach."""
        is_lesson = self._records.source.annotated and record["answer"] == "reject"
        return is_lesson and self._is_binary(record) and len(record["spans"]) == 1

    def note(self, number: int, record: Record, spans: Any, place: Place, size: int) -> None:
        """For a record of the document `number`, which has `size` characters."""
        is_binary = self._is_binary(record)
        is_open = is_binary or (spans is None and "answer" not in record)
        (self._open if is_open else self._finished).add(number)
        given = {key: record.get(key) for key in GAP_KEYS}
        if is_binary:
            answers = ((span, span.get("answer")) for span in spans if type(span) is dict)
            given["rejected"] = [s for s, own in answers if "reject" in (own, record["answer"])]
        for key, items in given.items():
            # Other tools have keys of these names too, for flags and notes.
            for item in items if type(items) is list else ():
                if type(item) is dict and "start" in item:
                    self._spans[key].add((number, *self._checked(item, place, size)))

    def _checked(self, span: Record, place: Place, size: int) -> tuple[int, int, str]:
        start, end, label = span["start"], span.get("end"), span.get("label") or unknown.ANY
        if not (
            type(start) is type(end) is int and 0 <= start < end <= size and type(label) is str
        ):
            raise self._records.source.error(
                place,
                f"The span {span!r:.80} does not lie in its text of {size} characters. "
                "Correct its start and end.",
            )
        return start, end, label.strip()

    def marked(self, corpus: Corpus) -> Corpus:
        if any(self._spans.values()):
            at = corpus.offsets.tolist()
            stretches, rejected = (
                [
                    (at[number] + a, at[number] + b, label)
                    for number, a, b, label in self._spans[key]
                ]
                for key in ("unknown", "rejected")
            )
            sure = CharSpans.of(stretches, [1.0] * len(stretches))
            corpus = replace(corpus, unknown=sure, rejected=CharSpans.of(rejected))
        if numbers := self._open - self._finished:
            corpus = unknown.in_documents(corpus, np.array(sorted(numbers)))
        return corpus
