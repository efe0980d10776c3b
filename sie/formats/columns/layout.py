"""Tells what the columns of a file hold, from its header or a sample of its rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

EXTRAS = ("lemma", "pos", "chunk")
MARK = re.compile(r"-DOCSTART-(?!\S)|###(MEDLINE:\S*)|# ?newdoc\b(?: id ?= ?(.*))?")
"""A line that starts a document, and perhaps gives its id."""

_HEADINGS = {
    "word": "word words token tokens form",
    "tag": "ner nertag nertags netag tag tags label labels entity entitytag bio iob biotag iobtag",
    "pos": "pos postag postags upos",
    "lemma": "lemma",
    "chunk": "chunk chunktag chunktags",
    "sentence": "sentence sentenceid sentenceidx sentenceno sentencenumber sent sentid",
    "document": "document documentid doc docid",
}
DELIMITERS = ",;\t|"
_UNSPELT = str.maketrans("", "", ' "#_.-')
_SAMPLE = 400
_PLACEHOLDERS = {"_", "-", "-X-", "--", ""}


class Header(NamedTuple):
    """A table's row of headings: its line, and the position of each column that is of use."""

    line: int
    delimiter: str
    columns: dict[str, int]


def find_header(text: str, needs_tags: bool = False) -> Header | None:
    """The row that names the columns, which may come after a title."""
    for number, line in enumerate(text[:1000].lower().splitlines()[:10], 1):
        if len(line) > 500 or not ("word" in line or "token" in line or "form" in line):
            continue
        for delimiter in filter(line.__contains__, DELIMITERS):
            cells = line.translate(_UNSPELT).split(delimiter)
            columns: dict[str, int] = {}
            for name, headings in _HEADINGS.items():
                if found := [cells.index(word) for word in headings.split() if word in cells]:
                    columns[name] = found[0]
            if "word" in columns and ("tag" in columns if needs_tags else len(columns) > 1):
                return Header(number, delimiter, columns)
    return None


def without_header(text: str, numbered_tags: bool = False) -> Header | None:
    """The columns of a table that has no header, if one of them holds tags."""
    lines = [line for line in text[: 50 * _SAMPLE].splitlines() if line.strip(DELIMITERS + " ")]
    delimiter = max(DELIMITERS, key=lambda d: sum(d in line for line in lines))
    rows = list(csv.reader(lines[:_SAMPLE], delimiter=delimiter, skipinitialspace=True))
    names = name_columns(rows, numbered_tags)
    # With more columns, the first might as well number the sentences.
    if sorted(names) != ["tag", "word"]:
        return None
    return Header(0, delimiter, {name: at for at, name in enumerate(names)})


@lru_cache(4096)
def is_tag(cell: str) -> bool:
    from sie.data.schemes import parse_tag  # It loads Numba, which `import sie.formats` must not.

    return parse_tag(cell) is not None


def sample_rows(text: str) -> tuple[list[list[str]], bool]:
    """The first rows' cells, and whether tabs alone part the cells of a row that has tabs."""
    lines = [line.strip(" \t") for line in re.split("[\r\n]", text[: 50 * _SAMPLE])]
    lines = [line for line in lines if line and not MARK.match(line)]
    lines = ([line for line in lines if line[0] != "#"] or lines)[:_SAMPLE]
    # If every row has a space before its first tab, those spaces part columns too.
    tabs = len(lines) < 5 or not all(" " in line.partition("\t")[0].strip() for line in lines)
    gap = re.compile(r"[ \t]+")
    return [
        [cell.strip(" ") for cell in line.split("\t") if cell.strip(" ")]
        if tabs and "\t" in line
        else gap.split(line)
        for line in lines
    ], tabs


def name_columns(rows: Sequence[Sequence[str]], numbered_tags: bool = False) -> list[str]:
    """A name a column: "word", "tag", one of EXTRAS, or "_" for a column of no use."""
    # A label may hold spaces, so rows outside entities show the width best.
    outside = [row for row in rows if len(row) > 1 and row[-1] == "O"]
    sure = outside if 10 * len(outside) >= len(rows) else rows
    widths = Counter(map(len, sure))
    width = max(widths, key=lambda n: (widths[n], n > 1, -n), default=1)
    cells = list(zip(*(row for row in rows if len(row) == width), strict=True)) or [()]
    names = ["_"] * width

    def mostly(column: int, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, cells[column])) > len(cells[column])

    if width == 2 and mostly(0, is_tag) and not mostly(1, is_tag):
        return ["tag", "word"]
    word = int(width > 2 and _counts_up(cells[0]))
    names[word] = "word"
    others = range(word + 1, width)
    tags = [column for column in others if mostly(column, is_tag)]
    if numbered_tags and not tags and width > 1:
        tags = [width - 1]
    # After an index, as in Universal NER, further tag columns follow the corpus's own.
    tag = 2 if word and 2 in tags else max(tags, default=width)
    plain = [
        column
        for column in range(word + 1, tag)
        if column not in tags
        and not _PLACEHOLDERS.issuperset(cells[column])
        and not mostly(column, str.isdigit)
    ]
    for column in plain:
        alike = sum(
            a[:3].lower() == b[:3].lower() and a.isalpha()
            for a, b in zip(cells[word], cells[column], strict=True)
        )
        german = column == plain[0] and len(plain) == 2 and len(tags) == 2
        name = "lemma" if german or 2 * alike > len(cells[word]) else "pos"
        if name not in names:
            names[column] = name
    if "pos" in names and (chunk := names.index("pos") + 1) in tags:
        names[chunk] = "chunk"
    if tag < width:
        names[tag] = "tag"
    return names


def _counts_up(cells: Sequence[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    steps = sum(b in (a + 1, 0, 1) for a, b in zip([0, *numbers], numbers, strict=False))
    return steps > 0.9 * len(cells)
