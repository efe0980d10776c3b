"""Tells an input's format from its name and the start of its text."""

import re
import sys

from sie.formats.columns.layout import (
    MARK,
    find_header,
    is_tag,
    name_columns,
    sample_rows,
    without_header,
)
from sie.formats.common.source import Source
from sie.formats.names import SUFFIXES

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_TEXT_KEY = re.compile(r'"(text|data|tokens|words)"\s*:')
_PUBTATOR = re.compile(r"\s*[^\s|]+\|t\|")
_OUTSIDE = re.compile(r"O(?<=[ \t]O) *[\r\n\t]")
_TIMEX = re.compile(r"<(TimeML|TIMEX[23]|DOC)[\s>]", re.IGNORECASE)


def detect(source: Source) -> str:
    named = SUFFIXES.get(source.suffix)
    if named in ("jsonl", "label-studio"):
        return "jsonl"  # Its reader tells the tools apart.
    if named in ("spacy", "brat", "csv", "pubtator", "timeml"):
        return named
    if source.is_stdin and sys.stdin.isatty():
        return "lines"
    head = source.head
    if _JSON.match(head) and _TEXT_KEY.search(head):
        return "jsonl"
    if _PUBTATOR.match(head):
        return "pubtator"
    if head[:1000].lstrip().startswith("<") and _TIMEX.search(head):
        return "timex2"
    if find_header(head, needs_tags=named != "conll"):
        return "csv"
    prose = named in (None, "text")
    if source.columns or _has_tag_column(source, prose):
        return "conll"
    if prose:
        return "text"
    return "csv" if without_header(head) else "conll"  # A spreadsheet may have saved it.


def _has_tag_column(source: Source, prose: bool) -> bool:
    head = source.head
    if MARK.match(head[:1000].lstrip()):
        return True
    # Prose is common and need not be looked at closely: a column file has rows outside entities.
    if source.to_tag and prose and not _OUTSIDE.search(head, 0, 5000):
        return False
    rows, _ = sample_rows(head)
    names = name_columns(rows, bool(source.labels))
    if "tag" not in names or len(rows) < 2:
        return False
    tags = [row[names.index("tag")] for row in rows if len(row) >= len(names)]
    fitting = sum(is_tag(tag) or (tag.isdecimal() and bool(source.labels)) for tag in tags)
    return 2 * fitting > len(rows)
