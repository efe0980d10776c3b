"""The report's lists of errors and of changes: repeats in one group, and each in its text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import partners
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array
from sie.scoring import Scores
from sie.scoring.differences import changed_spans
from sie.scoring.matching import match_exactly
from sie.scoring.mistakes import KINDS, MISSED, Mistakes
from sie.support.highlight import Span, highlighted

CONTEXT = 80
"""Characters shown on each side of an error, and at each end of a long span."""
_FIRST_WORD, _LAST_WORD = re.compile(r"\A(\S{0,20}\s)?"), re.compile(r"(\s\S{0,20})?\Z")

Side = tuple[int, int, str] | None


class Case(NamedTuple):
    """One error or change, with a gold span, a predicted one or both. No `confidence` is -1."""

    kind: str
    gold: Side
    predicted: Side
    confidence: float = -1
    remark: str = ""


def errors(scores: Scores, found: Mistakes, candidates: Scores | None) -> Iterator[Case]:
    """A miss gets the confidence of its near miss among `candidates`, if it has one."""
    labels = scores.matches.gold.labels
    near = _near_misses(scores, candidates) if candidates else {}

    def side(row: list[int]) -> Side:
        return None if row[2] < 0 else (row[0], row[1], labels[row[2]])

    for kind, first, second, confidence in zip(*(column.tolist() for column in found), strict=True):
        gold = side(first)
        remark = f"confidence {confidence:.2f}" if confidence >= 0 else ""
        if kind == MISSED and gold in near:
            confidence, remark = near[gold]
        yield Case(KINDS[kind], gold, side(second), confidence, remark)


def changes(first: Scores, second: Scores) -> Iterator[Case]:
    for kind, spans in changed_spans(first, second).items():
        is_gold = kind in ("gained", "lost")
        yield from (Case(kind, span, None) if is_gold else Case(kind, None, span) for span in spans)


def grouped(corpus: Corpus, cases: Iterable[Case]) -> list[dict[str, Any]]:
    """For the page's script. Cases of one kind, names and labels are a group; large ones lead."""

    def named(side: Side) -> tuple[str, str] | None:
        return side and (" ".join(_shortened(corpus.text, side[0], side[1]).split()), side[2])

    cases, offsets = list(cases), corpus.offsets.tolist()
    starts = np.array([(case.gold or case.predicted or (0,))[0] for case in cases], np.int64)
    documents = row_of(corpus.offsets, starts).clip(0, len(corpus) - 1)
    rows = zip(cases, documents.tolist(), _places(corpus, starts, documents), strict=True)
    groups: defaultdict[tuple[Any, ...], list[Any]] = defaultdict(list)
    for case, document, place in rows:
        excerpt = _excerpt(corpus.text, offsets[document], offsets[document + 1], case)
        shown = excerpt, place, case.remark, round(case.confidence, 3)
        groups[case.kind, named(case.gold), named(case.predicted)].append(shown)
    return [
        {"kind": kind, "gold": gold, "predicted": predicted, "cases": own}
        for (kind, gold, predicted), own in sorted(groups.items(), key=lambda item: -len(item[1]))
    ]


def _near_misses(scores: Scores, candidates: Scores) -> dict[Side, tuple[float, str]]:
    """For gold spans: a candidate that was not sure enough, and is the span or overlaps it."""
    pool = match_exactly(scores.matches.predicted, candidates.matches.predicted)
    unsure = pool.predicted.take(~pool.correct)
    if unsure.confidence is None:
        return {}
    missed = scores.matches.gold.take(~scores.matches.found)
    spans, chances = list(unsure), unsure.confidence.tolist()
    exact = {span: number for number, span in enumerate(spans)}
    found: dict[Side, tuple[float, str]] = {}
    for gold, other in zip(missed, partners(missed, unsure, same_label=False), strict=True):
        if (number := exact.get(gold, other)) >= 0:
            start, end, label = spans[number]
            remark = f"near miss at {chances[number]:.2f}"
            if (start, end) != gold[:2]:
                remark += f" for “{_shortened(scores.gold.text, start, end)}”"
            found[gold] = chances[number], remark + f" as {label}" * (label != gold[2])
    return found


def _places(corpus: Corpus, starts: Array, documents: Array) -> list[str]:
    unit, places = "character", starts - corpus.offsets[documents]
    if corpus.tokens is not None and not corpus.has_spacing:
        sentences = row_of(corpus.tokens.sentences, row_of(corpus.token_start, starts))
        unit, places = "sentence", sentences - corpus.tokens.documents[documents] + 1
    pairs = zip(documents.tolist(), places.tolist(), strict=True)
    return [f"document {corpus.ids[number]}, {unit} {place}" for number, place in pairs]


def _excerpt(text: str, opening: int, closing: int, case: Case) -> str:
    """The case, highlighted in its document, which lies from `opening` to `closing`."""
    sides = {name: side for name in ("gold", "predicted") if (side := getattr(case, name))}
    cuts = sorted({at for side in sides.values() for at in side[:2]})
    shown = text[max(opening, cuts[0] - CONTEXT) : cuts[0]]
    if cuts[0] - CONTEXT > opening:
        shown = _FIRST_WORD.sub("… ", shown, 1)
    moved = {cuts[0]: len(shown)}
    for start, end in pairwise(cuts):
        shown += _shortened(text, start, end)
        moved[end] = len(shown)
    after = text[cuts[-1] : min(closing - 1, cuts[-1] + CONTEXT)]
    if cuts[-1] + CONTEXT < closing - 1:
        after = _LAST_WORD.sub(" …", after, 1)
    spans: list[Span] = [
        (moved[start], moved[end], f"{name} {label}", "", None)
        for name, (start, end, label) in sides.items()
    ]
    return highlighted(shown + after, spans, dict(zip((s[2] for s in spans), sides, strict=True)))


def _shortened(text: str, start: int, end: int) -> str:
    if end - start <= 3 * CONTEXT:
        return text[start:end]
    return f"{text[start : start + CONTEXT]} … {text[end - CONTEXT : end]}"
