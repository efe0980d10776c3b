"""Tells an input's format from its name and the start of its text."""

import re
import sys

from sie.formats import foreign
from sie.formats.columns import layout
from sie.formats.common.source import Source
from sie.formats.inline import marks
from sie.formats.names import SUFFIXES
from sie.formats.tables import header

_TOLD_BY_NAME = ("spacy", "brat", "pubtator", "timeml", "parquet", "arrow")
_OPENINGS = {
    "jsonl": re.compile(
        r"""\s*(?:\[\s*)*\{\s*"[^"\n]*"\s*:|\s*(?:\[\s*)+"(?:[^"\\]|\\.)*+"\s*,\s*[{\[]"""
    ),
    "pubtator": re.compile(r"\s*[^\s|]+\|t\|"),
    "webanno": re.compile(r"\s*#FORMAT=WebAnno TSV 3"),
    "bioc": re.compile(r"\s*(?:<[?!][^<>]*>\s*)*<(?:collection|document)\b[\s\S]*?<passage\b"),
}
_CONLLU = re.compile(
    r"# ?global\.columns ?= ?(?i:id form)"
    r"|(?:\s*#.*\n)*+\s*1(?:-\d+)?(?:\t[^\t\n]*){5}\t(?:\d+|_)(?:\t.*){3}"
)
# Each starts with a fixed character, which makes the search quick.
_TAG_SIGNS = (
    re.compile(r"O(?:(?<=[ ,;]O) *[\r\n]|(?<=[|/_\\]O)(?!\S))"),
    re.compile(r"-(?<=[BIESM]-)(?:(?<=[|/_]..)\w|(?<=[ ,;]..)\w+ *[\r\n])"),
)
_DOCUMENT = re.compile(r"<(?:TIMEX[23]|DOC|TAGS|TEI)[\s>]", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n\r?\n")
_SAMPLE = 5000
_FEWEST_ROWS = 10


def detect(source: Source) -> str:
    named = SUFFIXES.get(source.suffix)
    if named in ("jsonl", "label-studio"):
        return "jsonl"  # Its reader tells the tools apart.
    if named in _TOLD_BY_NAME:
        return named
    if source.is_stdin and sys.stdin.isatty():
        return "lines"
    foreign.refuse_by_name(source)
    head = source.head
    for format, opening in _OPENINGS.items():
        if opening.match(head):
            return format
    if source.to_tag and header.has_documents(source):
        return "csv"
    if found := _markup(source) or _table(source, named):
        return found
    foreign.refuse_by_content(source)
    if named in (None, "text"):
        # Its reader says so, if this XML holds no entities.
        is_xml = head.startswith("<?xml") or source.suffix in (".xml", ".sgm", ".sgml")
        return "xml" if is_xml and not source.to_tag else "text"
    # A spreadsheet may have saved it.
    return "csv" if named == "csv" or layout.without_header(head) else "conll"


def _markup(source: Source) -> str | None:
    head = source.head
    if head[:1000].lstrip().startswith("<"):
        if re.search(r"<TimeML[\s>]", head[:_SAMPLE], re.IGNORECASE):
            return "timeml"
        if _DOCUMENT.search(head):
            return "xml"
    prose = SUFFIXES.get(source.suffix, "text") == "text"
    return "xml" if prose and "</" in head and marks.has_entity_elements(head) else None


def _table(source: Source, named: str | None) -> str | None:
    """The format of a file that has a tag a token, or lists of them."""
    head, prose = source.head, named in (None, "text")
    if not source.columns and _CONLLU.match(head[:_SAMPLE].replace("\r", "\n")):
        return "conllu"
    if layout.find_header(head, needs_tags=named != "conll"):
        return "csv"
    if (not prose or "]" in head[:_SAMPLE] or " O " in head[:_SAMPLE]) and layout.header_of_lists(
        head
    ):
        return "csv"
    if source.columns:
        return "csv" if named == "csv" else "conll"
    if layout.MARK.match(head[:1000].lstrip()) and named != "csv":
        return "conll"
    # Prose is common, and without a tag or a tab it need not be looked at closely.
    if source.to_tag and prose and not _may_have_tags(head[:_SAMPLE]):
        return None
    if (joint := marks.joint_of(head)) and not (joint.a_token_a_line and joint.sign == "|"):
        return "tagged"
    commas = named == "csv" and "\t" not in head and 2 * head.count(",") > head.count("\n")
    if not commas and _has_tag_column(source):
        return "conll"
    rows = head[:_SAMPLE].split()
    if 2 * len(head[:_SAMPLE].splitlines()) > len(rows) > 1 and layout.without_header(head):
        return "csv"
    return "tagged" if joint else None


def _may_have_tags(sample: str) -> bool:
    return "\t" in sample or any(sign.search(sample) for sign in _TAG_SIGNS)


def _has_tag_column(source: Source) -> bool:
    rows, _ = layout.sample_rows(source.head)
    if len(rows) < 2 or all(all(map(layout.is_tag, row)) for row in rows):
        return False
    names = layout.name_columns(rows, bool(source.labels))
    at = names.index("tag") if "tag" in names else len(names) - 1
    tags = [row[at] for row in rows if len(row) >= len(names)]
    numbered = bool(source.labels)
    if "tag" in names and 2 * sum(
        layout.is_tag(tag) or tag in layout.BLANKS or (numbered and tag.isdecimal()) for tag in tags
    ) > len(rows):
        return True
    # Bare labels: every row has one, and they are capitals or few.
    if not at or sum(len(row) == len(names) for row in rows) < 0.95 * len(rows):
        return False
    capitals, few = all(map(str.isupper, tags)), 3 * len(set(tags)) < len(tags)
    if "tag" in names:
        return capitals or few or "\t" in source.head
    # With no O either, the reader asks what the labels are.
    parted = "\t" in source.head or _BLANK_LINE.search(source.head)
    worded = all(" " not in row[0] for row in rows)
    return len(names) == 2 and few and worded and len(rows) >= _FEWEST_ROWS and bool(parted)
