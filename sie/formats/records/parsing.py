"""JSON and JSONL files: parses their records, and tells which tool wrote them."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from math import isfinite
from typing import Any

import orjson

from sie.data.corpus import Corpus
from sie.formats.common.offsets import Mention
from sie.formats.common.source import Place, Source

Record = dict[str, Any]
TOKEN_KEYS = ("tokens", "words")
_WHOLE = re.compile(r"\s*(\[|\{[ \t\r]*\n)")


@dataclass(eq=False)
class Records:
    """`numbers` are the records' lines or, `in_array`, their positions."""

    source: Source
    items: list[Record]
    numbers: Sequence[int]
    in_array: bool = False

    def __iter__(self) -> Iterator[tuple[Place, str, Record]]:
        """Each record, after its place and its id."""
        for number, record in zip(self.numbers, self.items, strict=True):
            name = record.get("id")
            if name is None and isinstance(meta := record.get("meta"), dict):
                name = meta.get("id")
            name = self.source.document_id(number) if name is None else str(name)
            yield f"record {number}" if self.in_array else number, name, record

    def key(self, *keys: str) -> str | None:
        """The first of `keys` that holds a list: one with items, if there is any such."""
        for least in (1, 0):
            for key in keys:
                values = (record.get(key) for record in self.items)
                if any(isinstance(value, list) and len(value) >= least for value in values):
                    return key
        return None

    def text(self, record: Record, place: Place, key: str = "text") -> str:
        if not isinstance(text := record.get(key), str):
            raise self.source.error(place, f'This record has no text. Put a string under "{key}".')
        return text

    def mentions(self, spans: Any, place: Place) -> list[Mention]:
        """From `[start, end, label]` lists, or objects with such keys."""
        if not isinstance(spans, list):
            if spans is None:
                return []
            raise self.source.error(place, f"Expected a list of spans, not {spans!r:.60}.")
        return [self._mention(span, place) for span in spans]

    def _mention(self, span: Any, place: Place) -> Mention:
        start = end = label = quote = score = None
        if type(span) is dict:
            get = span.get
            start, end, label = get("start"), get("end"), get("label")
            quote, score = get("text"), get("confidence")
            if start is None:
                start, end = get("start_offset"), get("end_offset")
            if label is None:
                label = get("type")
        elif type(span) is list and len(span) >= 3:
            start, end, label = span[:3]
        if type(start) is not int or type(end) is not int:
            start, end = _whole(start), _whole(end)
        if type(label) is int:
            names = self.source.labels or ()
            label = names[label] if 0 <= label < len(names) else None if names else str(label)
        if start is None or end is None or type(label) is not str or not label.strip():
            raise self.source.error(
                place, f"The span {span!r:.80} is not understood. Give it a start, end and label."
            )
        score = (
            score if type(score) in (float, int) and score is not None and 0 <= score <= 1 else None
        )
        return start, end, label.strip(), quote if type(quote) is str else None, place, score


def read(source: Source) -> Iterator[Corpus]:
    if _WHOLE.match(source.head):
        value = _parse(source, source.text(), 1)
        items = value if isinstance(value, list) else [value]
        parts = iter([Records(source, items, range(1, len(items) + 1), True)])
    elif source.to_tag:
        parts = (_lines(source, first, block) for first, block in source.blocks())
    else:
        parts = iter([_lines(source, 1, source.all_lines())])
    for records in parts:
        if set(map(type, records.items)) - {dict}:
            at = [type(item) is dict for item in records.items].index(False)
            place = f"record {at + 1}" if records.in_array else records.numbers[at]
            raise source.error(place, 'Each record must be an object, such as {"text": "..."}.')
        if records.items:
            yield from _reader(records)(records)


def _lines(source: Source, first: int, block: str) -> Records:
    lines = block.split("\n")[:-1]
    try:
        return Records(source, list(map(orjson.loads, lines)), range(first, first + len(lines)))
    except orjson.JSONDecodeError:
        numbers = [number for number, line in enumerate(lines, first) if line.strip()]
        return Records(source, [_parse(source, lines[n - first], n) for n in numbers], numbers)


def _parse(source: Source, text: str, line: int) -> Any:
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


def _whole(value: Any) -> int | None:
    """Spreadsheets and scripts write 12 as 12.0 or "12"."""
    if type(value) is str and value.isdecimal() and len(value) < 19:
        return int(value)
    whole = type(value) is int or (type(value) is float and isfinite(value) and value % 1 == 0)
    return int(value) if whole else None


def _reader(records: Records) -> Callable[[Records], Iterator[Corpus]]:
    format = records.source.format
    name = _tool(records) if format in (None, "jsonl") else str(format)
    return import_module(f"sie.formats.records.{name.replace('-', '_')}").read


def _tool(records: Records) -> str:
    has_text = isinstance(records.items[0].get("text"), str)
    if has_text and records.source.to_tag and not records.items[0].keys() & TOKEN_KEYS:
        return "jsonl"
    keys = set().union(*records.items)

    def first(key: str) -> Any:
        """The first item of the lists under `key`."""
        lists = (record.get(key) for record in records.items) if key in keys else ()
        return next((items[0] for items in lists if items and isinstance(items, list)), None)

    if (isinstance(records.items[0].get("data"), dict) and not has_text) or "annotation_id" in keys:
        return "label-studio"
    if any(isinstance(first(key), str) for key in TOKEN_KEYS):
        from sie.formats.records.huggingface import TAG_KEYS

        if "text" not in keys or any(isinstance(first(key), str | int) for key in TAG_KEYS):
            return "huggingface"
    if isinstance(span := first("entities"), dict) and "start" in span:
        return "jsonl"
    if any(isinstance(span := first(key), dict) and "labels" in span for key in keys):
        return "label-studio"
    if keys & {"spans", "answer", "_input_hash"} and not isinstance(first("label"), list):
        return "prodigy"
    if keys & {"label", "labels", "annotations", "relations"} or first("entities"):
        return "doccano"
    return "jsonl"


def missing(records: Records, key: str) -> None:
    """Called when no record has a list of spans, which is fine only if none is needed."""
    if records.source.annotated:
        raise records.source.error(
            None, f'No record has annotations. List each text\'s spans under "{key}".'
        )
