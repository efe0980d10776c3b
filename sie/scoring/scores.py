"""Precision, recall and F1 by label."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import Spans
from sie.errors import SieError
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array
from sie.scoring import bootstrap
from sie.scoring.alignment import align
from sie.scoring.matching import Matches, match_exactly, match_overlapping, without_unknown
from sie.support.tsv import to_tsv
from sie.text.seen import Seen

log = logging.getLogger(__name__)


class Row(NamedTuple):
    """Percentages, which are 0 where undefined, and the numbers of gold and predicted entities."""

    precision: float
    recall: float
    f1: float
    support: int
    predicted: int

    @classmethod
    def of(cls, support: int, predicted: int, found: int, correct: int) -> "Row":
        precision, recall = 100 * correct / (predicted or 1), 100 * found / (support or 1)
        f1 = 2 * precision * recall / (precision + recall or 1)
        return cls(precision, recall, f1, support, predicted)


class Recall(NamedTuple):
    """The percentage that was found of `support` gold entities."""

    recall: float
    support: int

    @classmethod
    def of(cls, support: int, found: int) -> "Recall":
        return cls(100 * found / (support or 1), support)


@dataclass
class Unseen:
    """Recall on the gold entities whose names were no entity in the training data."""

    labels: dict[str, Recall]
    micro: Recall

    def __getitem__(self, label: str) -> Recall:
        return self.labels[label]

    def as_dict(self) -> dict[str, Any]:
        return _as_dict(self)


@dataclass(eq=False, repr=False)
class Table:
    """A row for each label that either side uses, and `micro` for all entities together.

    `macro` has the plain means of the labels' percentages.
    """

    matches: Matches

    def __post_init__(self) -> None:
        gold, predicted, found, correct = self.matches
        counted = (gold.label, predicted.label, gold.label[found], predicted.label[correct])
        counts = [np.bincount(labels, minlength=len(gold.labels)).tolist() for labels in counted]
        self.labels: dict[str, Row] = dict(zip(gold.labels, map(Row.of, *counts), strict=True))
        self.micro = Row.of(*map(len, counted))
        means = np.mean([row[:3] for row in self.labels.values()] or [(0, 0, 0)], axis=0).tolist()
        self.macro = Row._make([*means, *self.micro[3:]])

    def __repr__(self) -> str:
        width = max(len(label) for label, _ in self.rows())
        lines = [f"{'label':{width}}  precision  recall      f1  support"]
        for label, (precision, recall, f1, support, _) in self.rows():
            lines.append(
                f"{label:{width}}  {precision:9.2f}  {recall:6.2f}  {f1:6.2f}  {support:7}"
            )
        return "\n".join(lines)

    def __getitem__(self, label: str) -> Row:
        return self.labels[label]

    def rows(self) -> list[tuple[str, Row]]:
        """The last row is the micro average, even if a label has that name too."""
        return [*self.labels.items(), ("micro", self.micro)]

    def as_dict(self) -> dict[str, Any]:
        return _as_dict(self) | {"macro": self.macro._asdict()}

    def to_tsv(self) -> str:
        """The text of `scores.tsv`."""
        rows = [(label, *(f"{x:.2f}" for x in row[:3]), row.support) for label, row in self.rows()]
        return to_tsv([("label", *Row._fields[:4]), *rows])


@dataclass(eq=False, repr=False)
class Scores(Table):
    """The exact scores on the corpus `gold`, in whose characters `matches` counts.

    `is_unseen` has a flag for each of `matches.gold`, if the training data is known.
    """

    gold: Corpus
    is_unseen: Array | None = None

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), "", *self.remarks()])

    def remarks(self) -> list[str]:
        """The figures that have no row in the table."""
        lines = [f"Macro F1: {self.macro.f1:.2f}"]
        if self.unseen:
            recall, support = self.unseen.micro
            figure = f"{recall:.2f}" if support else "-"
            lines.append(f"Recall on entities unseen in training ({support:,}): {figure}")
        return lines

    @cached_property
    def unseen(self) -> Unseen | None:
        """None for a file of predictions, or a model of format 1."""
        if self.is_unseen is None:
            return None
        gold = self.matches.gold
        counted = gold.label[self.is_unseen], gold.label[self.is_unseen & self.matches.found]
        counts = [np.bincount(labels, minlength=len(gold.labels)).tolist() for labels in counted]
        labels = dict(zip(gold.labels, map(Recall.of, *counts), strict=True))
        return Unseen(labels, Recall.of(*map(len, counted)))

    @cached_property
    def overlap(self) -> Table:
        """Scores for which it is enough to share a character and the label."""
        return Table(match_overlapping(self.matches))

    def interval(
        self, level: float = 0.95, samples: int = 1000, seed: int = 0
    ) -> bootstrap.Interval:
        """A bootstrap interval of the exact micro F1."""
        counts = _unit_counts(self.matches, bootstrap.unit_starts(self.gold))
        return bootstrap.interval(counts, level, samples, seed)

    def as_dict(self) -> dict[str, Any]:
        """`labels`, `micro` and `macro`; the same under `overlap`; the 95% `interval` of micro F1.

        If it is known, `unseen` has `labels` and `micro` too.
        """
        extras = {"overlap": self.overlap.as_dict(), "interval": self.interval()._asdict()}
        return (
            super().as_dict() | extras | ({"unseen": self.unseen.as_dict()} if self.unseen else {})
        )


def _as_dict(table: Table | Unseen) -> dict[str, Any]:
    labels = {label: row._asdict() for label, row in table.labels.items()}
    return {"labels": labels, "micro": table.micro._asdict()}


def score(
    gold: Corpus,
    predicted: Corpus,
    names: tuple[str, str] = ("the gold data", "the prediction"),
    seen: Seen | None = None,
) -> Scores:
    """Compares two corpora of the same text. An error calls them by their `names`.

    Predictions are left out where `gold` surely does not know whether they are right. `seen` is
    that of the model which made them.
    """
    matches = match_exactly(*align(gold, predicted, names))
    spellings = {label.casefold(): label for label in gold.spans.labels}
    for label in matches.predicted.labels:
        if label not in gold.spans.labels and (own := spellings.get(label.casefold())):
            log.warning(f"The label {own} in {names[0]} is {label} in {names[1]}: rename one.")
    if len(gold.unknown):
        matches = without_unknown(matches, unknown.sure(gold.unknown), gold.rejected)
    return Scores(matches, gold, None if seen is None else seen.is_new(gold.text, matches.gold))


def score_spans(gold: Spans, predicted: Spans) -> Table:
    """Exact scores of spans that count the same positions."""
    return Table(match_exactly(gold, predicted))


def compare(
    first: Scores, second: Scores, level: float = 0.95, samples: int = 1000, seed: int = 0
) -> bootstrap.Comparison:
    """A paired bootstrap test of `first`'s exact micro F1 less `second`'s."""
    check_paired(first, second)
    starts = bootstrap.unit_starts(first.gold)
    counts = np.hstack([_unit_counts(scores.matches, starts) for scores in (first, second)])
    return bootstrap.paired_test(counts, level, samples, seed)


def check_paired(first: Scores, second: Scores) -> None:
    if first.gold.text != second.gold.text or list(first.matches.gold) != list(second.matches.gold):
        raise SieError("A paired test needs two scores on the same gold data.")


def _unit_counts(matches: Matches, starts: Array) -> Array:
    gold, predicted = row_of(starts, matches.gold.start), row_of(starts, matches.predicted.start)
    units = gold[matches.found], np.concatenate([gold, predicted])
    return np.column_stack([np.bincount(unit, minlength=len(starts)) for unit in units])
