"""Prints results on standard output."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from sie.cli.messages import end_progress

if TYPE_CHECKING:
    from sie.scoring import Scores

_HEADER = ("label", "precision", "recall", "f1", "overlap f1", "support", "predicted")
_UNSEEN_HEADER = ("unseen", "unseen recall")
_CHANGES_SHOWN = 10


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
    if unseen := scores.unseen:
        for cells, (recall, support) in zip(
            rows, [*unseen.labels.values(), unseen.micro], strict=True
        ):
            cells += [f"{support:,}", f"{recall:.2f}" if support else "-"]
    print_table(_HEADER + _UNSEEN_HEADER * bool(unseen), rows)
    low, high = scores.interval()
    print(f"\n95% bootstrap interval of micro F1: {low:.2f} to {high:.2f}")
    print(*scores.remarks(), sep="\n")


def print_comparison(first: "Scores", second: "Scores", names: tuple[str, str]) -> None:
    """F1 side by side, the paired test, and the commonest changes of each kind."""
    from sie.scoring import differences

    rows = [
        [label, f"{one:.2f}", f"{other:.2f}", f"{one - other:+.2f}"]
        for label, one, other in differences.side_by_side(first, second)
    ]
    print()
    print_table(("f1", *map(_shown, names), "difference"), rows)
    print(f"\n{differences.reading(first, second)}")
    changes = differences.changes(first, second)
    for kind, meaning in differences.KINDS.items():
        counts = Counter((change.label, change.text) for change in changes if change.kind == kind)
        commonest = counts.most_common(_CHANGES_SHOWN)
        print()
        title = f"{kind.title()}: {counts.total():,} {meaning}"
        print_table((), [[f"{count:,}", *entity] for entity, count in commonest], title)
        if more := len(counts) - len(commonest):
            print(f"  and {more:,} other names; --json lists them all")


def _shown(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def _is_number(text: str) -> bool:
    return text.strip("0123456789.,%+-") == ""
