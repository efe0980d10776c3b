"""A table of the JSON dialects that list spans beside a text, and the reader that follows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sie.data.corpus import Corpus
from sie.formats.common.offsets import (
    CODE_POINTS,
    UTF16,
    Document,
    Mention,
    Unit,
    corpus_of,
    in_code_points,
)
from sie.formats.common.source import Place
from sie.formats.records.gaps import GAP_KEYS, Gaps
from sie.formats.records.values import Record, Records
from sie.formats.tables.headings import TEXT_KEYS

UNIT_KEY = "offset_unit"
"""doccano keeps unknown keys as metadata, and exports them again."""

_BROWSER = (UTF16, CODE_POINTS)


@dataclass(frozen=True, eq=False)
class Dialect:
    """`spans` is the key of a record's spans, and `units` what their offsets may count.

    A record with the key `mark` is of this dialect, whatever other spans it carries along.
    """

    spans: str
    mark: str | None = None
    units: tuple[Unit, ...] = (CODE_POINTS, UTF16)
    includes_end: bool = False


_DIALECTS = (
    Dialect("spans", mark="_input_hash", units=(CODE_POINTS,)),  # Prodigy
    Dialect("label", mark=UNIT_KEY, units=(UTF16,)),  # ours, for doccano
    Dialect("entities", mark=UNIT_KEY, units=(UTF16,)),
    Dialect("label", mark="Comments", units=_BROWSER),  # doccano
    Dialect("entities", mark="relations", units=_BROWSER),  # doccano with relations
    Dialect("entities"),  # ours, spaCy's pairs, Rasa, SageMaker
    Dialect("label", units=_BROWSER),  # doccano
    Dialect("labels", units=_BROWSER),
    Dialect("spans", units=(CODE_POINTS,)),  # Prodigy
    Dialect("annotations", units=_BROWSER),
    Dialect("annotation", includes_end=True),  # Dataturks
    Dialect("ents"),  # spaCy's Doc.to_json
    Dialect("ner"),
    Dialect("privacy_mask"),
    Dialect("mentions"),
)
SPAN_KEYS = frozenset(dialect.spans for dialect in _DIALECTS)
MARKS = frozenset(dialect.mark for dialect in _DIALECTS if dialect.mark)


def read(records: Records) -> Iterator[Corpus]:
    source = records.source
    documents, dialects, gaps = _documents(records)
    used = list(filter(None, dict.fromkeys(dialects)))
    _report(records, documents, used)
    # Exports that were joined may count in different units.
    for dialect in used:
        numbers = [number for number, own in enumerate(dialects) if own is dialect]
        part = [documents[number] for number in numbers]
        checked = in_code_points(source, part, _units(records, dialect))
        for number, document in zip(numbers, checked, strict=True):
            documents[number] = document
    return iter([gaps.marked(corpus_of(source, documents))])


def _documents(records: Records) -> tuple[list[Document], list[Dialect | None], Gaps]:
    """The documents, and the dialect of each: None if its record has no key for spans."""
    documents: list[Document] = []
    dialects: list[Dialect | None] = []
    gaps, dropped = Gaps(records), 0
    inputs: dict[tuple[str, str], int] = {}
    for place, name, record in records:
        is_wrong = "answer" in record and not _accepted(record)
        if is_wrong and not gaps.rejects_a_span(record):
            dropped += 1
            continue
        if type(text := record.get("text")) is not str:
            text = _text(records, record, place)
        mentions, spans, number = [], None, len(documents)
        if not (dialect := _dialect(record)):
            records.refuse_unread(record, place, GAP_KEYS)
        elif (spans := record[dialect.spans]) is not None and not is_wrong:
            mentions = _mentions(records, spans, dialect, place)
        if "_input_hash" in record:  # Prodigy keeps a record a decision.
            number = inputs.setdefault((str(record["_input_hash"]), text), number)
        if spans is None or "answer" in record or "unknown" in record or "rejected" in record:
            gaps.note(number, record, spans, place, len(text))
        if number < len(documents):
            known = {mention[:3] for mention in documents[number].mentions}
            documents[number].mentions.extend(m for m in mentions if m[:3] not in known)
            continue
        dialects.append(dialect)
        documents.append(Document(name, text, mentions))
    if dropped:
        records.source.warn(f"Left out {dropped} records that were rejected or ignored.")
    return documents, dialects, gaps


def _units(records: Records, dialect: Dialect) -> tuple[Unit, ...]:
    """The project's own spans count code points by definition."""
    ours = dialect.spans == "entities" and isinstance(span := records.first("entities"), dict)
    return (CODE_POINTS,) if ours and "start" in span else dialect.units


def _text(records: Records, record: Record, place: Place) -> str:
    for key in TEXT_KEYS:
        if isinstance(text := record.get(key), str):
            return text
    if record.get("text", "") is None and record.get("entities") == []:
        return ""  # As tagging writes a missing text.
    records.refuse_unread(record, place, SPAN_KEYS - {"ner"})
    return records.text(record, place)


@lru_cache(256)
def _candidates(keys: tuple[str, ...]) -> Sequence[Dialect]:
    fitting = [d for d in _DIALECTS if d.spans in keys and d.mark in (None, *keys)]
    return fitting[:1] if fitting and fitting[0].mark else fitting


def _dialect(record: Record) -> Dialect | None:
    """None for a record that does not say what its spans are."""
    candidates = _candidates(tuple(record))
    if len(candidates) < 2:
        return candidates[0] if candidates else None

    def rank(dialect: Dialect) -> tuple[bool, bool]:
        spans = record[dialect.spans]
        full = bool(spans) and isinstance(spans, list | tuple | dict)
        return full and not (type(spans) is list and isinstance(spans[0], str)), spans == []

    return max(candidates, key=rank)


def _mentions(records: Records, spans: Any, dialect: Dialect, place: Place) -> list[Mention]:
    if dialect.spans == "spans" and type(spans) is list:
        spans = list(filter(_accepted, spans))
    mentions = records.mentions(spans, place, dialect.spans)
    return [(m[0], m[1] + 1, *m[2:]) for m in mentions] if dialect.includes_end else mentions


def _accepted(item: Any) -> bool:
    return not isinstance(item, dict) or item.get("answer") not in ("reject", "ignore")


def _report(records: Records, documents: list[Document], dialects: list[Dialect]) -> None:
    source = records.source
    empty = sum(not document.mentions for document in documents)
    if empty == len(documents):
        for place, _, record in records:
            if _accepted(record) and not ((dialect := _dialect(record)) and dialect.mark):
                records.refuse_unread(record, place, SPAN_KEYS | GAP_KEYS)
    if not dialects and not any("answer" in record for record in records.items):
        records.missing("entities")
    if (
        any(dialect.spans == "annotations" for dialect in dialects)
        and not source.labels
        and any(mention[2].isdecimal() for document in documents for mention in document.mentions)
    ):
        source.warn("Its labels are numbers. To name them, list names from 0 up with --labels.")
