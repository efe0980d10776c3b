"""Tab-separated tables in which users' text stays text."""

import csv
import io
from collections.abc import Iterable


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
    if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")):
        return f"'{value}"
    return value
