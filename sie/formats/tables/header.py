"""Finds the header of a CSV file that has a document a row, and how its cells are parted."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from sie.formats.columns import layout
from sie.formats.common.source import LONGEST, Source
from sie.formats.tables import headings

_TITLE_LINES = 20
_SAMPLE_ROWS, _SAMPLE = 50, 1 << 16
_LONGEST_HEADING = 200
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*$', re.IGNORECASE)
_NO_DELIMITER = "\0"
"""For a table of one column, whose commas are text. No input holds this character."""


class Header(NamedTuple):
    """`above` counts the lines before it. If `padded`, spaces follow each delimiter."""

    above: int
    names: list[str]
    delimiter: str
    quoted: bool = True
    padded: bool = False

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST))
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=True,
        )


class _Reading(NamedTuple):
    """A row that may be the header, and the first rows below it."""

    header: Header
    rows: list[list[str]]

    def fit(self) -> float:
        """The share of rows that are as wide as the header, and have nothing beyond its names."""
        names = self.header.names
        last = max(at for at, name in enumerate(names, 1) if name.strip())
        fitting = sum(len(row) >= last and not any(row[last:]) for row in self.rows)
        return fitting / len(self.rows) if self.rows else float(not self.header.above)

    def width(self) -> int:
        return sum(bool(name.strip()) for name in self.header.names)

    def texts(self, given: str | None) -> list[str]:
        names = self.header.names
        name = headings.text_column(names, given)
        at = len(names) if name is None else names.index(name)
        return [row[at] for row in self.rows if at < len(row)]


def find(source: Source) -> tuple[Header, list[list[str]]]:
    """The row that names a text's column, or else the likeliest, and the first rows below it."""
    return _best(source, _readings(source, _TITLE_LINES)) or (Header(0, [], ","), [])


def has_documents(source: Source) -> bool:
    """Whether a file to tag is such a table, and not prose or a table with a token a row."""
    is_prose = source.in_folder and source.suffix == ".txt"
    if (source.text_column or source.id_column) and not is_prose:
        return True
    is_named = source.suffix in (".csv", ".tsv", ".tab")
    if source.columns or not (is_named or _opens_like_a_table(source)):
        return False
    reading = _best(source, _readings(source, _TITLE_LINES if is_named else 2))
    if reading is None or (name := headings.text_column(reading.header.names, None)) is None:
        return False
    if reading.header.names[: len(headings.OF_ENTITIES) - 1] == [*headings.OF_ENTITIES[:-1]]:
        return False  # Its texts are entities that were found.
    if not is_named and not (reading.rows and reading.width() > 1 and reading.fit() == 1):
        return False
    if headings.plain(name) in ("sentence", "document") and layout.find_header(source.head):
        return False  # That column numbers the tokens' sentences or documents.
    is_tag = (cell[1:2] == "-" and layout.is_tag(cell) for row in reading.rows for cell in row)
    return any(" " in text.strip() for text in reading.texts(None)) or not any(is_tag)


def _opens_like_a_table(source: Source) -> bool:
    """A quick look, for prose is common. A spreadsheet saves a .txt file only with tabs."""
    line = source.head[: 10 * _LONGEST_HEADING].partition("\n")[0]
    if _SEPARATOR_LINE.match(line):
        return True
    return "\t" in line or (source.suffix != ".txt" and bool(re.search(r"[,;]\S", line)))


def _best(source: Source, readings: Iterable[_Reading]) -> _Reading | None:
    """A title may be "Comments" and a row may hold ", text,", so the rows below have a say."""

    def rank(reading: _Reading) -> tuple[bool, bool, bool, int]:
        names = reading.header.names
        tells = headings.text_column(names, source.text_column) is not None
        likely = tells or not headings.TEXT_HEADINGS.isdisjoint(map(headings.plain, names))
        return likely, 2 * reading.fit() > 1, reading.width() > 1, -reading.header.above

    return max(readings, key=lambda reading: (*rank(reading), reading.width()), default=None)


def _readings(source: Source, most: int) -> Iterator[_Reading]:
    lines = io.StringIO(source.head[:_SAMPLE], newline="").readlines()
    told = _SEPARATOR_LINE.match(lines[0]) if lines else None
    for above, line in islice(enumerate(lines), bool(told), most):
        present = [delimiter for delimiter in layout.DELIMITERS if delimiter in line]
        if line.count('"') % 2:  # A heading may hold a line break.
            present = list(layout.DELIMITERS)
        for delimiter in [told[1]] if told else present or [_NO_DELIMITER]:
            padded = line.count(delimiter) == line.count(f"{delimiter} ") > 0
            header = Header(above, [], delimiter, padded=padded)
            rows, is_valid = _sample(header, lines[above:])
            if not is_valid and delimiter in ("\t", _NO_DELIMITER):  # Programs often quote nothing.
                header = header._replace(quoted=False)
                rows, _ = _sample(header, lines[above:])
            if rows and 0 < max(map(len, map(str.strip, rows[0])), default=0) < _LONGEST_HEADING:
                yield _Reading(header._replace(names=rows[0]), list(filter(any, rows[1:])))


def _sample(header: Header, lines: list[str]) -> tuple[list[list[str]], bool]:
    """The first rows, and whether their quotes are right. The last line may be cut short."""
    rows: list[list[str]] = []
    reader = header.reader(lines)
    with suppress(csv.Error):
        rows.extend(islice(reader, _SAMPLE_ROWS))
        return rows, True
    return rows, reader.line_num == len(lines) and sum(map(len, lines)) > _SAMPLE // 2


def unique(names: list[str]) -> list[str]:
    """A column without a name gets its number, and so does one that repeats a name."""
    found: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name if name.strip() else f"column_{number}"
        while name in found:
            name += f"_{number}"
        found[name] = None
    return list(found)
