"""JSON and JSONL files: parses their records, and tells which tool wrote them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any

import orjson

from sie.data.corpus import Corpus
from sie.formats.common.source import Source
from sie.formats.records.values import TAG_KEYS, TOKEN_KEYS, Record, Records, is_span
from sie.formats.tables import cells, documents, headings

_WRAPPERS = ("annotations", "documents", "PubTator3", "examples", "data", "records")
_WHOLE = re.compile(r'\s*(\[(?!\s*".*\]\s*\n\[)|\{[ \t]*[\r\n])')
_READERS = {
    "label-studio": ("records.label_studio", "read"),
    "huggingface": ("records.tokenised", "read"),
    "bioc": ("standoff.bioc", "read_records"),
}


def read(source: Source) -> Iterator[Corpus]:
    if is_one_value(source):
        parts = iter([_array(source, _whole(source))])
    elif source.to_tag:
        parts = (of_lines(source, first, block) for first, block in source.blocks())
    else:
        parts = iter([of_lines(source, 1, source.all_lines())])
    for records in parts:
        if (
            len(records.items) == 1
            and not source.text_column
            and (inner := _unwrapped(records.items[0]))
        ):
            records = _array(source, inner)
        yield from corpora(records)


def is_one_value(source: Source) -> bool:
    """Whether it is JSON, and not a record a line."""
    return bool(_WHOLE.match(source.head))


def _whole(source: Source) -> Any:
    text = source.text()
    if source.to_tag:
        with suppress(ValueError, RecursionError):
            return cells.loads(text)
    return parse(source, text, 1)


def has_raw_text(records: Records) -> bool:
    """Whether these are a table's rows, and not tokens or an annotation tool's tasks."""
    are_objects = set(map(type, records.items)) <= {dict}
    return are_objects and _READERS.keys().isdisjoint(_kinds(records))


def from_python(items: Iterable[Any], name: str = "data") -> Corpus:
    """The corpus of records as JSONL has them, or of pairs of a text and {"entities": [...]}."""
    rows = list(items)
    records = Records(Source(Path(name), name), rows, range(1, len(rows) + 1), True)
    return Corpus.concatenate(list(corpora(records)))


def corpora(records: Records) -> Iterator[Corpus]:
    """Hands each run of records to the reader of its kind, for exports may have been joined."""
    if records.source.to_tag and (batch := documents.bare(records)):
        yield from documents.in_batches(batch)
        return
    if set(map(type, records.items)) - {dict} or "source" in next(iter(records.items), ()):
        records = _as_objects(records)
    format, start = records.source.format, 0
    kinds = [format] * len(records.items) if format in _READERS else _kinds(records)
    for kind, run in groupby(kinds):
        end = start + len(list(run))
        module, function = _READERS.get(kind or "", ("records.dialects", "read"))
        part = replace(records, items=records.items[start:end], numbers=records.numbers[start:end])
        found = getattr(import_module(f"sie.formats.{module}"), function)
        if records.source.to_tag and kind not in _READERS:
            yield from documents.in_batches(documents.from_json(part))
        elif records.source.to_tag and kind == "huggingface":
            yield documents.beside_tokens(part, next(found(part)))
        else:
            yield from found(part)
        start = end


def _array(source: Source, value: Any) -> Records:
    is_pair = isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)
    items = value if isinstance(value, list) and not is_pair else [value]
    if 0 < len(items) < 100 and all(inner := list(map(_unwrapped, items))):
        items = [item for part in inner for item in part]
    return Records(source, items, range(1, len(items) + 1), True)


def _unwrapped(value: Any) -> list[Any]:
    """The records within an object that only wraps them."""
    if type(value) is not dict or not {"text", "content", "passages"}.isdisjoint(value):
        return []
    if "rasa_nlu_data" in value and type(value["rasa_nlu_data"]) is dict:
        value = {"examples": value["rasa_nlu_data"].get("common_examples")}
    if isinstance(value.get("data"), dict | str):  # A task of Label Studio, or a row of doccano.
        return []
    lists = (value[key] for key in _WRAPPERS if type(value.get(key)) is list)
    return next((items for items in lists if items and not is_span(items[0])), [])


def _as_objects(records: Records) -> Records:
    """Pairs become objects, and SageMaker's spans move up from under the name of their job."""
    items, numbers = [], []
    for number, item in zip(records.numbers, records.items, strict=True):
        match item:
            case None if records.in_array:  # NER Annotator's mark of a skipped text.
                continue
            case [str(text), {**notes}]:
                item = {**notes, "text": text}
            case [str(text), [*spans]]:
                item = {"text": text, "entities": spans}
            case [[*words], [*tags]]:
                item = {"tokens": words, "ner_tags": tags}
            case {"source": str()} if "text" not in item:
                jobs = [j.get("annotations") for j in item.values() if isinstance(j, dict)]
                found = [job["entities"] for job in jobs if type(job) is dict and "entities" in job]
                if found or len(item) == 1 or any(key.endswith("-metadata") for key in item):
                    item = {"text": item["source"], **({"entities": found[-1]} if found else item)}
            case {**fields}:
                item = fields
            case _:
                raise records.source.error(
                    f"record {number}" if records.in_array else number,
                    'Each record must be an object, such as {"text": "..."}, '
                    'or a pair of a text and {"entities": [...]}.',
                )
        items.append(item)
        numbers.append(number)
    return replace(records, items=items, numbers=numbers)


def of_lines(source: Source, first: int, block: str) -> Records:
    lines = block.split("\n")[:-1]
    try:
        numbers: Sequence[int] = range(first, first + len(lines))
        items = list(map(orjson.loads, lines))
    except orjson.JSONDecodeError:
        numbers = [number for number, line in enumerate(lines, first) if line.strip()]
        items = [parse(source, lines[n - first], n) for n in numbers]
    return Records(source, items, numbers, spelt=lambda n: cells.loads(lines[n - first]))


def parse(source: Source, text: str, line: int) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        try:  # Python and browsers write NaN and half emoji, which orjson refuses.
            return json.loads(text.removeprefix("\ufeff"), strict=False)
        except (ValueError, RecursionError):
            raise source.error(
                line + error.lineno - 1,
                f"This is not valid JSON (column {error.colno}: {error.msg}). "
                "Correct it, or name the file's format with --from.",
            ) from None


def _kinds(records: Records) -> list[str | None]:
    """Records with the same keys are of one kind. Those that do not say are of the first."""
    if records.source.text_column:
        return ["spans"] * len(records.items)
    shapes = list(map(tuple, records.items))
    if shapes and shapes.count(shapes[0]) == len(shapes):
        return [_kind(records)] * len(shapes)
    alike: dict[tuple[str, ...], list[Record]] = {}
    for shape, record in zip(shapes, records.items, strict=True):
        alike.setdefault(shape, []).append(record)
    kinds = {shape: _kind(replace(records, items=items)) for shape, items in alike.items()}
    usual = next(filter(None, kinds.values()), None)
    return [kinds[shape] or usual for shape in shapes]


def _has_tokens(records: Records) -> bool:
    """A table's own "words" and "tags" are told from tokens and their tags by their lengths."""
    if not records.items[0].keys() & TOKEN_KEYS:
        return False
    words, tags = records.key(*TOKEN_KEYS), records.key(*TAG_KEYS)
    if words is None or tags is None or words == "tokenized_text":
        return words is not None
    pairs = [(record.get(words), record.get(tags)) for record in records.items]
    return 2 * sum(type(a) is list is type(b) and len(a) != len(b) for a, b in pairs) <= len(pairs)


def _kind(records: Records) -> str | None:
    record = records.items[0]
    has_text = isinstance(record.get("text"), str)
    firsts = {key: records.first(key) for key in record if not isinstance(record[key], str | int)}
    if records.source.to_tag and not _has_tokens(records):
        is_task = "annotation_id" in record or "passages" in record
        names = (key for key, value in record.items() if isinstance(value, str | None))
        if has_text or (not is_task and headings.TEXT_HEADINGS & {*map(headings.plain, names)}):
            return "spans"
    if (isinstance(record.get("data"), dict) and not has_text) or "annotation_id" in record:
        return "label-studio"
    if "passages" in record:
        return "bioc"
    if any(isinstance(firsts.get(key), str) for key in TOKEN_KEYS):
        tagged = any(isinstance(firsts.get(key), str | int | float) for key in TAG_KEYS)
        if tagged or not has_text or "tokenized_text" in record:
            return "huggingface"
    if any(isinstance(span, dict) and "labels" in span for span in firsts.values()):
        return "label-studio"
    return "spans" if any(first is not None for first in firsts.values()) else None
