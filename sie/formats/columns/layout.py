"""Tells what the columns of a file hold, from its header or a sample of its rows.

The layouts that are known by sight:

    JNLPBA, NCBI disease    word, tag
    CoNLL-2002              word, POS, tag
    CoNLL-2003              word, POS, chunk, tag; in German, with a lemma after the word
    Universal NER           index, word, tag, and two that are ignored
    GermEval, DaN+          perhaps an index, word, and a tag for each level of nesting
    WikiANN                 word with a prefix such as en:, tag
    Label Studio            word, -X-, _, tag
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

EXTRAS = ("lemma", "pos", "chunk")
MARK = re.compile(r"-DOCSTART-(?!\S)|###(MEDLINE:\S*)|# ?newdoc\b(?: id ?= ?(.*))?")
"""A line that starts a document, and perhaps gives its id."""

_HEADINGS = {
    "word": "word words token tokens form",
    "tag": "ner nertag nertags netag tag tags label labels entity entitytag bio iob biotag iobtag "
    "necoarselit",
    "pos": "pos postag postags upos",
    "lemma": "lemma",
    "chunk": "chunk chunktag chunktags",
    "sentence": "sentence sentenceid sentenceidx sentenceno sentencenumber sent sentid",
    "document": "document documentid doc docid",
}
DELIMITERS = ",;\t|"
_UNSPELT = str.maketrans("", "", ' "#_.-')
_SAMPLE = 400
_FEW = 20
BLANKS = ("_", "-")
"""What some corpora write for O."""
_PLACEHOLDERS = {*BLANKS, "-X-", "--", ""}
_LEVEL = re.compile(r"nested|inner|embedded|level|layer|(?:ner|tag|label)s?\d")
_BARE_LABEL = re.compile(r"[^\W\d][\w./: -]*")
_CHUNK = re.compile(r".[-_](?:NP|VP|PP|ADVP|ADJP|SBAR|PRT|CONJP|INTJ|LST|UCP|[NVP]C)")
_INDEX = re.compile(r"\d+(?:[-.]\d+)?")
_TEXT_HEADING = re.compile(r"(?<![^\W_])(?:text|tokens|words|sentences?|content|data)\b")
_LIST = re.compile(r"""\[\s*[\[({'"].*\]|(?:(?:O|[BI]-\S+) ){2,}\S+""", re.DOTALL)


class Header(NamedTuple):
    """A table's row of headings: its line, and the position of each column that is of use.

    `levels` are the positions of tag columns after the first.
    """

    line: int
    delimiter: str
    columns: dict[str, int]
    levels: Sequence[int] = ()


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
            if "word" not in columns:
                continue
            # A tag column under a heading of its own is known by what it holds.
            rows = _table_rows(text, delimiter, number)
            below = list(zip(*(row for row in rows if len(row) == len(cells)), strict=True))
            unnamed = [
                at
                for at, column in enumerate(below)
                if at not in columns.values() and _holds_tags(column) and not _holds_chunks(column)
            ]
            if "tag" not in columns and unnamed and not any(map(is_tag, line.split(delimiter))):
                columns["tag"], *levels = unnamed
            else:
                levels = [at for at in unnamed if _LEVEL.search(cells[at])]
            if "tag" in columns if needs_tags else len(columns) > 1:
                return Header(number, delimiter, columns, levels)
    return None


def header_of_lists(text: str) -> Header | None:
    """The header of a table with a text a row, whose cells list its spans or tags."""
    for number, headings in enumerate(text[:500].lower().splitlines()[:5], 1):
        delimiter = max(DELIMITERS, key=headings.count)
        words, columns = headings.count(" "), headings.count(delimiter)
        if columns and words <= 2 * columns and _TEXT_HEADING.search(headings):
            cells = chain.from_iterable(_table_rows(text, delimiter, number))
            return Header(number, delimiter, {}) if any(map(_LIST.fullmatch, cells)) else None
    return None


def _table_rows(text: str, delimiter: str, skip: int = 0) -> list[list[str]]:
    lines = text[: 50 * _SAMPLE].splitlines()[skip:]
    lines = [line for line in lines if line.strip(DELIMITERS + " ")][:_SAMPLE]
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def without_header(text: str, numbered_tags: bool = False) -> Header | None:
    """The columns of a table that has no header, if one of them holds tags."""
    lines = text[: 50 * _SAMPLE].splitlines()
    delimiter = max(DELIMITERS, key=lambda d: sum(d in line for line in lines))
    names = name_columns(_table_rows(text, delimiter), numbered_tags)
    # With other columns, the first might as well number the sentences.
    if set(names) != {"tag", "word"}:
        return None
    tag, *levels = (at for at, name in enumerate(names) if name == "tag")
    return Header(0, delimiter, {"word": names.index("word"), "tag": tag}, levels)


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
    """A name a column: "word", "tag" (once a level), one of EXTRAS, or "_" if of no use."""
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
    word = 0
    while word < width - 2 and _numbers_rows(cells[word], cells[word + 1 :]):
        word += 1
    start = word
    if width > 2 and _holds_tags(cells[word]):  # The tags come first.
        word = next((c for c in range(word, width) if not _holds_tags(cells[c])), word)
    names[word] = "word"
    others = [column for column in range(start, width) if column != word]
    tags = [column for column in others if _holds_tags(cells[column])]
    if not tags and width > 1:
        tags = [width - 1] if numbered_tags else [c for c in others if holds_labels(cells[c])][-1:]
    chunks = [column for column in tags if _holds_chunks(cells[column])]
    # Beside other tags, a column of bare B and I marks words or phrases.
    levels = [c for c in tags if c not in chunks and not {"B", "I"} & {*cells[c]}] or tags[-1:]
    if start and width == 5 and levels[:1] == [2] and 4 not in tags:
        levels = [2]  # In Universal NER, the source corpus's tag and the annotator follow.
    plain = [
        column
        for column in range(word + 1, min(levels, default=width))
        if column not in tags
        and not _PLACEHOLDERS.issuperset(cells[column])
        and not mostly(column, str.isdigit)
    ]
    for column in plain:
        alike = sum(
            a[:3].lower() == b[:3].lower() and a.isalpha()
            for a, b in zip(cells[word], cells[column], strict=True)
        )
        german = column == plain[0] and len(plain) == 2 and len(tags) > len(levels)
        name = "lemma" if german or 2 * alike > len(cells[word]) else "pos"
        if name not in names:
            names[column] = name
    for column in levels:
        names[column] = "tag"
    if "pos" in names and (chunk := names.index("pos") + 1) in tags[:-1]:
        # Chunks of any tag set cover most tokens, which entities do not.
        covers = mostly(chunk, "O".__ne__) and not mostly(tags[-1], "O".__ne__)
        own = len({*cells[chunk]} & {*cells[tags[-1]]} - {"O"}) == 0
        if chunk not in levels or (covers and own and len(levels) > 1 and len(rows) > _FEW):
            names[chunk] = "chunk"
    return names


def holds_labels(cells: Sequence[str]) -> bool:
    """Whether a column has bare labels beside O, however few tokens are outside entities."""
    return "O" in cells and all(map(_BARE_LABEL.fullmatch, set(cells)))


def _holds_tags(cells: Sequence[str]) -> bool:
    tags, blanks = sum(map(is_tag, cells)), sum(cell in BLANKS for cell in cells)
    return 2 * tags > len(cells) or 0 < tags == len(cells) - blanks


def _holds_chunks(cells: Sequence[str]) -> bool:
    inside = [cell for cell in cells if cell != "O"]
    return 2 * sum(map(bool, map(_CHUNK.fullmatch, inside))) > len(inside)


def _numbers_rows(cells: Sequence[str], later: Sequence[Sequence[str]]) -> bool:
    """Whether a column before the words has an index, or the id of a sentence or a document."""

    def changes(column: Sequence[str]) -> float:
        return sum(a != b for a, b in pairwise(column)) / len(column)

    if all(map(_holds_tags, later)):
        return False
    if sum(map(bool, map(_INDEX.fullmatch, cells))) > 0.9 * len(cells):
        return True
    return changes(cells) < 0.3 and any(changes(column) > 0.7 for column in later[:-1])
