"""Parsed records, and the texts and spans in them."""

import ast
import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from math import isfinite
from numbers import Integral
from typing import Any

from sie.data.rows import Record
from sie.formats.common.offsets import Mention
from sie.formats.common.source import Place, Source
from sie.formats.tables.headings import KEPT

TOKEN_KEYS = ("tokens", "words", "tokenized_text", "token")
TAG_KEYS = ("ner_tags", "ner", "ner_tag", "bio_tags", "iob_tags", "tags", "labels", "label", "tag")

_SEQUENCES = (list, tuple)
_EDGE_KEYS = (
    ("start", "end"),
    ("start_offset", "end_offset"),
    ("startOffset", "endOffset"),
    ("start_char", "end_char"),
    ("start_position", "end_position"),
    ("begin", "end"),
)
_LABEL_KEYS = ("label", "type", "entity", "entity_type", "entity_group", "tag", "category")
_ANNOTATION_KEY = re.compile(r"ner\b|ner_|entit|annot|span|mention", re.IGNORECASE)
_OFFSET_KEY = re.compile(r"start|begin|offset", re.IGNORECASE)
_TAG = re.compile(r"[BIUS]-[A-Za-z_]{2}")
_MAY_BE_ROUNDED = frozenset({float, list, dict})
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,]+""")
_NESTED = re.compile(r"\[\s*[\[({]|\{")


@dataclass(eq=False)
class Records:
    """`numbers` are the records' lines or, `in_array`, their positions.

    `names` has, by key, the labels that a data set gives its integer tags. `spelt` parses the
    record of some number again, without rounding any number in it.
    """

    source: Source
    items: list[Record]
    numbers: Sequence[int]
    in_array: bool = False
    names: dict[str, list[str]] = field(default_factory=dict)
    spelt: Callable[[int], Any] | None = None

    def __iter__(self) -> Iterator[tuple[Place, str, Record]]:
        """Each record, after its place and its id."""
        for number, record in zip(self.numbers, self.items, strict=True):
            name = record.get("id")
            if name is None and isinstance(meta := record.get("meta"), dict):
                name = meta.get("id")
            name = self.source.document_id(number) if name is None else str(name)
            yield f"record {number}" if self.in_array else number, name, record

    def exact(self) -> "Records":
        """With every digit of the numbers that will be written out again."""
        if self.spelt is None:
            return self
        items = list(self.items)
        for at, record in enumerate(items):
            if any(type(v) in _MAY_BE_ROUNDED and k != "entities" for k, v in record.items()):
                again = self.spelt(self.numbers[at])
                items[at] = (
                    again if type(again) is dict and again.keys() == record.keys() else record
                )
        return replace(self, items=items, spelt=None)

    def key(self, *keys: str) -> str | None:
        """The first of `keys` that holds a list: one with items, if there is any such."""
        for least in (1, 0):
            for key in keys:
                values = (record.get(key) for record in self.items)
                if any(isinstance(value, list) and len(value) >= least for value in values):
                    return key
        return None

    def first(self, key: str) -> Any:
        """The first item of the lists under `key`."""
        lists = (record.get(key) for record in self.items)
        return next((items[0] for items in lists if items and isinstance(items, list)), None)

    def missing(self, key: str) -> None:
        """Called when no record has a list of spans, which is fine only if none is needed."""
        if self.source.annotated:
            raise self.source.error(
                None, f'No record has annotations. List each text\'s spans under "{key}".'
            )

    def refuse_unread(self, record: Record, place: Place, read: Collection[str] = ()) -> None:
        """Refuses a record that has annotations under any key but those that were `read`."""
        for key, value in record.items():
            if (
                key not in read
                and not str(key).startswith(KEPT)
                and _has_annotations(value, str(key))
            ):
                raise self.source.error(
                    place,
                    f'This looks like JSON with annotations under "{key}", in a shape that cannot '
                    'be read. Write {"text": ..., "entities": [[start, end, label], ...]}.',
                )

    def text(self, record: Record, place: Place, key: str = "text") -> str:
        if not isinstance(text := record.get(key), str):
            raise self.source.error(place, f'This record has no text. Put a string under "{key}".')
        return text

    def mentions(self, spans: Any, place: Place, key: str = "") -> list[Mention]:
        """From `[start, end, label]` lists, or objects with such keys, found under `key`."""
        if type(spans) is dict and "start" in spans and set(map(type, spans.values())) == {list}:
            # `datasets` turns a list of objects into an object of lists.
            spans = [dict(zip(spans, row, strict=True)) for row in zip_longest(*spans.values())]
        if not isinstance(spans, _SEQUENCES):
            if spans is None:
                return []
            raise self.source.error(place, f"Expected a list of spans, not {spans!r:.60}.")
        if spans and type(spans[0]) is dict and "points" in spans[0]:
            spans = [s for span in spans for s in _points(span)]
        return [self._mention(span, place, key) for span in spans]

    def _mention(self, span: Any, place: Place, key: str) -> Mention:
        start = end = label = quote = score = None
        if type(span) is dict:
            get = span.get
            start, end, label = get("start"), get("end"), get("label")
            quote, score = get("text"), get("confidence")
            if start is None:
                start, end = _edges(span)
            if label is None:
                label = _label(span)
        elif isinstance(span, _SEQUENCES) and len(span) >= 3:
            start, end, label = span[:3]
        if type(start) is not int or type(end) is not int:
            start, end = _whole(start), _whole(end)
        if type(label) is int:
            names = self.source.labels or self.names.get(key, ())
            label = names[label] if 0 <= label < len(names) else None if names else str(label)
        if start is None or end is None or not isinstance(label, str) or not label.strip():
            raise self.source.error(
                place, f"The span {span!r:.80} is not understood. Give it a start, end and label."
            )
        score = (
            score if type(score) in (float, int) and score is not None and 0 <= score <= 1 else None
        )
        return start, end, label.strip(), quote if type(quote) is str else None, place, score


def _edges(span: Record) -> tuple[Any, Any]:
    for start, end in _EDGE_KEYS:
        if start in span:
            return span[start], span.get(end)
    return None, None


def _label(span: Record) -> Any:
    return next((span[key] for key in _LABEL_KEYS if span.get(key) is not None), None)


def _points(span: Any) -> list[Any]:
    """Dataturks lists a span's places and its labels."""
    match span:
        case {"points": [*points], "label": labels} if all(type(p) is dict for p in points):
            labels = labels if type(labels) is list else [labels]
            return [{**point, "label": label} for point in points for label in labels]
    return [span]


def _whole(value: Any) -> int | None:
    """Spreadsheets and scripts write 12 as 12.0 or "12"."""
    if type(value) is str and value.isdecimal() and len(value) < 19:
        return int(value)
    whole = (isinstance(value, Integral) and type(value) is not bool) or (
        type(value) is float and isfinite(value) and value % 1 == 0
    )
    return int(value) if whole else None


def value_of(cell: str) -> Any:
    """JSON, Python's syntax, or NumPy's, which has no commas. Anything else stays a string."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if _NESTED.match(cell):
            return ast.literal_eval(cell)
        return [
            item[1:-1] if item[0] in "'\"" and "\\" not in item else ast.literal_eval(item)
            for item in _ITEM.findall(cell[1:-1])
        ]
    return cell


def is_span(value: Any) -> bool:
    if isinstance(value, dict):
        return any(_OFFSET_KEY.match(str(key)) for key in value) and not {"text", "id"} >= {
            key for key in value if isinstance(value[key], str)
        }
    return (
        isinstance(value, list | tuple)
        and len(value) > 2
        and type(value[0]) is int is type(value[1])
        and str in map(type, value)
    )


def _has_annotations(value: Any, key: str, depth: int = 8) -> bool:
    """Whether it holds, at any depth, labelled offsets or tags, or is named as if it did."""
    if not isinstance(value, list | tuple | dict) or not value or not depth:
        return False
    if isinstance(value, dict):
        inner = (_has_annotations(v, str(k), depth - 1) for k, v in value.items())
        return any(inner)
    if key in TOKEN_KEYS and not isinstance(value[0], dict):
        return False
    numbered = key in TAG_KEYS and type(value[0]) is int and len(value) > 3
    if numbered or (_ANNOTATION_KEY.match(key) and any(value)):
        return True
    return any(
        _TAG.match(item)
        if type(item) is str
        else is_span(item) or _has_annotations(item, "", depth - 1)
        for item in value
    ) or any(type(item) is dict and _TAG.match(str(item.get("ner"))) for item in value)
