"""Label Studio's JSON and JSON-MIN."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.offsets import ANY_UNIT, Document, Mention, batches
from sie.formats.common.source import Place
from sie.formats.common.strings import array, numbers, rows
from sie.formats.records.parsing import Record, Records

HEADER, SEPARATOR, FOOTER = b"[\n", b",\n", b"\n]\n"

_ID_KEY = "document_id"
_BOOKKEEPING = {_ID_KEY, "id", "annotator", "annotation_id", "created_at", "updated_at"}

Task = tuple[Place, str, Record, list[Mention] | None]
"""A task's place, id and data, and its spans unless nobody has annotated it."""


def read(records: Records) -> Iterator[Corpus]:
    source = records.source
    full = isinstance(records.items[0].get("data"), dict)
    tasks = list(_tasks(records) if full else _flat_tasks(records))
    kept = [task for task in tasks if source.to_tag or task[3] is not None]
    if not kept:
        raise source.error(
            None, "No task has an annotation, and predictions do not count. Submit some and export."
        )
    if len(kept) < len(tasks):
        source.warn(f"Left out {len(tasks) - len(kept)} tasks that were skipped or not annotated.")
    key = _text_key(kept)
    documents = [
        Document(str(data.get(_ID_KEY, name)), records.text(data, place, key), mentions or [])
        for place, name, data, mentions in kept
    ]
    if any(
        mentions and text.startswith(("/data/", "s3://", "gs://"))
        for _, text, mentions in documents[:1]
    ):
        raise source.error(None, "Its tasks link to their texts. Import the texts themselves.")
    return batches(source, documents, ANY_UNIT)


def _objects(items: Any) -> list[Record]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _standing(annotation: Record) -> tuple[bool, str]:
    when = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), f"{when:>30}" if type(when) is int else str(when)


def _chosen(annotations: list[Record]) -> Record | None:
    """The ground truth, or else the latest."""
    done = [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]
    return max(reversed(done), key=_standing, default=None)


def _tasks(records: Records) -> Iterator[Task]:
    for place, name, task in records:
        data = task["data"] if isinstance(task.get("data"), dict) else {}
        chosen = _chosen(_objects(task.get("annotations") or task.get("completions")))
        if chosen is None or records.source.to_tag:
            yield place, name, data, None
            continue
        results = [r for r in _objects(chosen.get("result")) if r.get("type") == "labels"]
        yield place, name, data, _mentions(records, [r.get("value") for r in results], place)


def _flat_tasks(records: Records) -> Iterator[Task]:
    """JSON-MIN has a record an annotation, with the spans under the name of their control."""
    tasks: dict[str, list[tuple[Place, Record]]] = {}
    for place, name, record in records:
        tasks.setdefault(name, []).append((place, record))
    tracked = any("annotation_id" in record for record in records.items)
    for name, rivals in tasks.items():
        chosen = _chosen([r for _, r in rivals if not tracked or r.get("annotation_id")])
        place, record = next((rival for rival in rivals if rival[1] is chosen), rivals[0])
        values = [v for items in record.values() for v in _objects(items) if "labels" in v]
        wanted = chosen is not None and not records.source.to_tag
        yield place, name, record, _mentions(records, values, place) if wanted else None


def _mentions(records: Records, values: list[Any], place: Place) -> list[Mention]:
    """A region with several labels is a span for each."""
    spans = []
    for value in values:
        labels = value.get("labels") if isinstance(value, dict) else None
        spans += [{**value, "label": x} for x in labels] if isinstance(labels, list) else [value]
    return records.mentions(spans, place)


def _text_key(tasks: list[Task]) -> str:
    """The field that holds most of the quoted spans; of equals "text", or else the longest."""
    fits: dict[str, tuple[int, bool, int]] = {}
    sample = [task for task in tasks if task[3]][:50] or tasks[:50]
    for _, _, data, mentions in sample:
        for key, text in data.items():
            if isinstance(text, str) and key not in _BOOKKEEPING:
                found, _, size = fits.get(key, (0, False, 0))
                for start, end, _, quote, _, _ in (mentions or [])[:20]:
                    found += (
                        (quote in text) + (text[start:end] == quote) if quote else end <= len(text)
                    )
                fits[key] = found, key == "text", size + len(text)
    return max(fits, key=fits.__getitem__, default="text")


def render(corpus: Corpus, changes: Changes) -> bytes:
    """Tasks with predictions. Spans that no model made are the tasks' annotations too."""
    fields, spans = Fields(corpus), corpus.spans
    results = array(
        fields.runs,
        *(b'{"id": "e', numbers(np.arange(len(spans)) - fields.per_span(fields.runs))),
        b'", "from_name": "label", "to_name": "text", "type": "labels", "value": {',
        *(*fields.span(), b', "text": "', fields.quotes, b'", "labels": ["', fields.labels, b'"]}'),
        *(fields.confidence(b"score"), b"}"),
    )
    annotated = len(spans) and spans.confidence is None
    return rows(
        *(b'{"data": {"text": "', fields.texts, f'", "{_ID_KEY}": "'.encode(), fields.ids),
        *(b'"}, "predictions": [{"model_version": "sie", "result": [', results, b"]}]"),
        *((b', "annotations": [{"result": [', results, b"]}]") if annotated else ()),
        b"}" + SEPARATOR,
    ).tobytes()[: -len(SEPARATOR)]
