"""Tab-separated tables in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@]")


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def to_tsv(rows: Iterable[Iterable[object]]) -> str:
    """A float gets 6 digits, and NaN is empty. Text that a spreadsheet would run gets a `'`."""
    lines = []
    for row in rows:
        # The writer quotes the characters of its own line ending, which is then cut off.
        csv.writer(line := io.StringIO(), "excel-tab").writerow(map(_cell, row))
        lines.append(line.getvalue()[:-2] + "\n")
    return "".join(lines)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.6g}" if value == value else ""
    return as_text(value) if isinstance(value, str) else value
