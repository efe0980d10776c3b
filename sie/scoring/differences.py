"""What differs between two systems' predictions on the same gold data."""

from typing import Any, NamedTuple

from sie.data.spans import Spans
from sie.kernels.arrays import row_of
from sie.scoring.matching import match_exactly
from sie.scoring.scores import Scores, check_paired, compare

SIGNIFICANT = 0.05
KINDS = {
    "gained": "right entities that only the first finds",
    "lost": "right entities that only the second finds",
    "introduced": "wrong predictions that only the first makes",
    "removed": "wrong predictions that only the second makes",
}


class Change(NamedTuple):
    """`kind` is one of KINDS. `text` is `[start:end]` of the gold document with that id."""

    kind: str
    document: Any
    start: int
    end: int
    label: str
    text: str


def changes(first: Scores, second: Scores) -> list[Change]:
    """How `first` differs from `second`, by kind and then in the order of the text."""
    corpus, found = first.gold, []
    for kind, spans in changed_spans(first, second).items():
        documents = row_of(corpus.offsets, spans.start)
        rows = zip(documents.tolist(), corpus.offsets[documents].tolist(), spans, strict=True)
        found += [
            Change(kind, corpus.ids[number], start - at, end - at, label, corpus.text[start:end])
            for number, at, (start, end, label) in rows
        ]
    return found


def changed_spans(first: Scores, second: Scores) -> dict[str, Spans]:
    """The spans of each of KINDS, in characters of the gold corpus."""
    check_paired(first, second)
    one, other = first.matches, second.matches
    wrong = match_exactly(one.predicted.take(~one.correct), other.predicted.take(~other.correct))
    spans = (
        one.gold.take(one.found & ~other.found),
        one.gold.take(other.found & ~one.found),
        wrong.gold.take(~wrong.found),
        wrong.predicted.take(~wrong.correct),
    )
    return dict(zip(KINDS, spans, strict=True))


def side_by_side(first: Scores, second: Scores) -> list[tuple[str, float, float]]:
    """Both systems' F1 for each label that either uses, and then "macro" and "micro"."""

    def f1(scores: Scores, label: str) -> float:
        return scores[label].f1 if label in scores.labels else 0.0

    labels = sorted({*first.labels, *second.labels})
    return [
        *((label, f1(first, label), f1(second, label)) for label in labels),
        ("macro", first.macro.f1, second.macro.f1),
        ("micro", first.micro.f1, second.micro.f1),
    ]


def reading(first: Scores, second: Scores) -> str:
    """The paired test in plain words."""
    difference, low, high, p_value = compare(first, second)
    verdict = "That may be chance."
    if (low > 0 or high < 0) and p_value < SIGNIFICANT:
        verdict = f"The {'first' if difference > 0 else 'second'} is better on data like this."
    return (
        f"Micro F1 differs by {difference:+.2f} (95% interval {low:+.2f} to {high:+.2f}, "
        f"p = {p_value:.3f}). {verdict}"
    )


def as_dict(first: Scores, second: Scores) -> dict[str, Any]:
    """`first`'s scores, then `second`'s under `against`, the `comparison` and the `changes`."""
    return first.as_dict() | {
        "against": second.as_dict(),
        "comparison": compare(first, second)._asdict(),
        "changes": [change._asdict() for change in changes(first, second)],
    }
