"""Label Studio's JSON and JSON-MIN."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.offsets import ANY_UNIT, Document, Mention, batches
from sie.formats.common.source import Place
from sie.formats.common.strings import array, numbers, rows
from sie.formats.records.values import Record, Records

HEADER, SEPARATOR, FOOTER = b"[\n", b",\n", b"\n]\n"

_ID_KEY = "document_id"
_BOOKKEEPING = {_ID_KEY, "id", "annotator", "annotation_id", "created_at", "updated_at"}

_LINK = re.compile(r"(?:(?:https?|s3|gs|azure-blob)://|/data/)\S+")
_LABEL_KEYS = ("labels", "hypertextlabels", "paragraphlabels", "taxonomy")


class Task(NamedTuple):
    """`regions` are by the name of the text that they are in, and None if nobody has annotated."""

    place: Place
    id: str
    data: Record
    regions: dict[str, list[Record]] | None


def read(records: Records) -> Iterator[Corpus]:
    source = records.source
    full = isinstance(records.items[0].get("data"), dict)
    tasks = list(_tasks(records) if full else _flat_tasks(records))
    kept = [task for task in tasks if source.to_tag or task.regions is not None]
    if not kept:
        raise source.error(
            None, "No task has an annotation, and predictions do not count. Submit some and export."
        )
    if len(kept) < len(tasks):
        source.warn(f"Left out {len(tasks) - len(kept)} tasks that were skipped or not annotated.")
    names = dict.fromkeys(name for task in kept for name in task.regions or ()) or {"text": None}
    fields: dict[str, list[str]] = {}
    for name in names:
        fields.setdefault(_text_key(kept, name), []).append(name)
    documents: list[Document] = []
    is_html = {
        key: any("globalOffsets" in r for task in kept for r in _regions(task, names))
        for key, names in fields.items()
    }
    for task in kept:
        for key, own in fields.items():
            name = str(task.data.get(_ID_KEY, task.id)) + (f":{key}" if len(fields) > 1 else "")
            if task.data.get(key) is not None or _regions(task, own) or len(fields) == 1:
                documents += _documents(records, task, name, key, _regions(task, own), is_html[key])
    if all(
        _LINK.fullmatch(text) and not any(m[3] == text for m in own) for _, text, own in documents
    ):
        raise source.error(None, "Its tasks link to their texts. Import the texts themselves.")
    return batches(source, documents, ANY_UNIT)


def _regions(task: Task, names: list[str]) -> list[Record]:
    return [region for name in names for region in (task.regions or {}).get(name, ())]


def _documents(
    records: Records, task: Task, name: str, key: str, regions: list[Record], is_html: bool
) -> Iterator[Document]:
    """One field's text; or, for a list of paragraphs, each of them."""
    if paragraphs := _objects(task.data.get(key)):
        texts = [records.text(paragraph, task.place) for paragraph in paragraphs]
        within: dict[str, list[Record]] = {str(number): [] for number in range(len(texts))}
        for region in regions:
            if str(region.get("start")) not in within or region.get("start") != region.get("end"):
                problem = "A span is not within one paragraph. Label each part on its own."
                raise records.source.error(task.place, problem)
            edges = {"start": region.get("startOffset"), "end": region.get("endOffset")}
            within[str(region["start"])].append(region | edges)
        for (number, own), text in zip(within.items(), texts, strict=True):
            yield Document(f"{name}:{number}", text, _mentions(records, own, task.place))
        return
    text = records.text(task.data, task.place, key)
    if is_html:  # Offsets count the text that the page shows.
        text = html.unescape(re.sub(r"<!--.*?-->|<[A-Za-z/!][^<>]*>", "", text, flags=re.DOTALL))
        regions = [region | (region.get("globalOffsets") or {}) for region in regions]
    if any("startOffset" in region and "globalOffsets" not in region for region in regions):
        raise records.source.error(
            task.place,
            "This looks like Label Studio's spans in HTML, without their globalOffsets. "
            "Save the annotations again in a current version, and export them.",
        )
    yield Document(name, text, _mentions(records, regions, task.place))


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
            yield Task(place, name, data, None)
            continue
        regions: dict[str, list[Record]] = {}
        for result in _objects(chosen.get("result")):
            if _is_region(value := result.get("value", {})):
                regions.setdefault(str(result.get("to_name", "text")), []).append(value)
        yield Task(place, name, data, regions)


def _is_region(value: Any) -> bool:
    """Choices, notes and a taxonomy of the whole text are no spans."""
    if not isinstance(value, dict):
        return False
    return "labels" in value or ("start" in value and not value.keys().isdisjoint(_LABEL_KEYS))


def _flat_tasks(records: Records) -> Iterator[Task]:
    """JSON-MIN has a record an annotation, with the spans under the name of their control."""
    tasks: dict[str, list[tuple[Place, Record]]] = {}
    for place, name, record in records:
        tasks.setdefault(name, []).append((place, record))
    tracked = any("annotation_id" in record for record in records.items)
    for name, rivals in tasks.items():
        chosen = _chosen([r for _, r in rivals if not tracked or r.get("annotation_id")])
        place, record = next((rival for rival in rivals if rival[1] is chosen), rivals[0])
        values = [v for items in record.values() for v in _objects(items) if _is_region(v)]
        wanted = chosen is not None and not records.source.to_tag
        yield Task(place, name, record, {"text": values} if wanted else None)


def _mentions(records: Records, regions: list[Record], place: Place) -> list[Mention]:
    """A region with several labels is a span for each. Of a taxonomy's path, the leaf counts."""
    spans = []
    for region in regions:
        labels = region.get("labels")
        if labels is None:
            edges = region.get("start"), region.get("end")
            if "taxonomy" in region and any(
                "labels" in other and (other.get("start"), other.get("end")) == edges
                for other in regions
            ):
                continue  # It describes a region that has its label.
            labels = next((region[key] for key in _LABEL_KEYS if key in region), None)
        for label in labels if isinstance(labels, list) else [labels]:
            spans.append({**region, "label": label[-1] if label and type(label) is list else label})
    return records.mentions(spans, place)


def _text_key(tasks: list[Task], name: str) -> str:
    """The field of `data` that the text called `name` shows, which only the project's setup says.

    It is the one that holds most of the quoted spans; of equals `name`, or else the longest.
    """
    fits: dict[str, tuple[int, bool, int]] = {}
    for task in [task for task in tasks if _regions(task, [name])][:50] or tasks[:50]:
        for key, value in task.data.items():
            paragraphs = [p["text"] for p in _objects(value) if "text" in p and not _is_region(p)]
            text = " ".join(map(str, paragraphs)) if paragraphs else value
            if isinstance(text, str) and key not in _BOOKKEEPING:
                found, _, size = fits.get(key, (0, False, 0))
                found += sum(_fit(region, text) for region in _regions(task, [name])[:20])
                fits[key] = found, key == name, size + len(text)
    return max(fits, key=fits.__getitem__, default="text")


def _fit(region: Record, text: str) -> int:
    start, end, quote = region.get("start"), region.get("end"), region.get("text")
    counted = type(start) is int and type(end) is int
    if quote and type(quote) is str:
        return (quote in text) + (counted and text[start:end] == quote)
    return type(end) is int and end <= len(text)


def render(corpus: Corpus, changes: Changes) -> memoryview:
    """Tasks with predictions. Spans that no model made are the tasks' annotations too."""
    fields, spans = Fields(corpus), corpus.spans
    results = array(
        fields.runs,
        *(b'{"id": "e', numbers(np.arange(len(spans)) - fields.per_span(fields.runs))),
        b'", "from_name": "label", "to_name": "text", "type": "labels", "value": {',
        *(*fields.span(), b', "text": "', fields.quotes, b'", "labels": ["', fields.labels, b'"]}'),
        *(fields.confidence(b"score"), b"}"),
    )
    annotated = spans.labels and spans.confidence is None  # A piece may have no span of its own.
    return rows(
        *(b'{"data": {"text": "', fields.texts, f'", "{_ID_KEY}": "'.encode(), fields.ids),
        *(b'"}, "predictions": [{"model_version": "sie", "result": [', results, b"]}]"),
        *(fields.if_known(b', "annotations": [{"result": [', results, b"]}]") if annotated else ()),
        b"}" + SEPARATOR,
    ).data.data[: -len(SEPARATOR)]
