"""Prints results on standard output."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from sie.cli.messages import end_progress

if TYPE_CHECKING:
    from sie.scoring import Scores

_HEADER = ("label", "precision", "recall", "f1", "overlap f1", "support", "predicted")


def print_json(value: dict[str, Any]) -> None:
    end_progress()
    print(json.dumps(value, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    """Columns of numbers stand to the right."""
    end_progress()
    body = [[_shown(cell) for cell in row] for row in rows]
    lines = [list(header), *body] if header else body
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    if title:
        print(title)
    numeric = [all(map(_is_number, column)) for column in zip(*body, strict=True)]
    for line in lines if body else []:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = zip(line, gaps, numeric, strict=True)
        text = "  ".join(gap + cell if right else cell + gap for cell, gap, right in cells)
        print(("  " * bool(title) + text).rstrip())


def print_scores(scores: "Scores") -> None:
    rows = [
        [label, *(f"{x:.2f}" for x in (*row[:3], loose.f1)), *(f"{n:,}" for n in row[3:])]
        for (label, row), (_, loose) in zip(scores.rows(), scores.overlap.rows(), strict=True)
    ]
    print_table(_HEADER, rows)
    low, high = scores.interval()
    print(f"\n95% bootstrap interval of micro F1: {low:.2f} to {high:.2f}")


def _shown(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def _is_number(text: str) -> bool:
    return text.strip("0123456789.,%") == ""
