"""Joins rounds of annotation: where a document comes again, the later annotation wins.

A document is known by its text, because ids restart between exports, and without its white space,
which a column file does not keep. In a file without document marks, each sentence counts as one.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby, pairwise

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans, partners
from sie.kernels.jit import Array

log = logging.getLogger(__name__)

MANY, LONG = 0.1, 200
"""Repeats are stock phrases unless they make up this share of the text, or have so many
characters."""
FEWEST_LOST = 5
"""If later copies lack so many spans of a label, their file was not annotated for it."""

Row = tuple["_File", int]
Span = tuple[int, int, str]


class _File:
    """A file's rows: their `edges` in its text, their `keys`, and which of them stay."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.edges, self.unit = corpus, corpus.offsets, "documents"
        if corpus.tokens is not None and not corpus.tokens.marked:
            self.edges, self.unit = corpus.sentence_offsets(), "sentences"
        self.keys = ["".join(corpus.text[a:b].split()) for a, b in pairwise(self.edges.tolist())]
        self.stays = np.ones(len(self.keys), bool)
        self.added: set[Span] = set()

    @cached_property
    def labels(self) -> frozenset[str]:
        spans = self.corpus.spans
        return frozenset(spans.labels[label] for label in np.unique(spans.label))

    @cached_property
    def runs(self) -> list[int]:
        return np.searchsorted(self.corpus.spans.start, self.edges).tolist()

    @cached_property
    def _partial(self) -> Array:
        return unknown.touched(unknown.of_label(self.corpus.unknown, unknown.ANY), self.edges)

    def is_partial(self, row: int) -> bool:
        return bool(len(self.corpus.unknown) and self._partial[row])

    def standing(self, row: int) -> tuple[bool, bool]:
        """A copy with entities beats an empty one, and a whole annotation beats a part."""
        return self.runs[row] < self.runs[row + 1], not self.is_partial(row)

    def spans(self, row: int) -> CharSpans:
        return self.corpus.spans.take(slice(self.runs[row], self.runs[row + 1]))

    def quotes(self, row: int) -> list[tuple[str, str]]:
        if self.runs[row] == self.runs[row + 1]:
            return []
        return [(self.corpus.text[start:end], label) for start, end, label in self.spans(row)]

    def placed(self, row: int, other: "_File", other_row: int) -> list[Span]:
        """The spans of a copy of the row at their places here, unless the row contradicts them."""
        if not len(spans := other.spans(other_row)):
            return []
        source, target, own = other.visible(other_row), self.visible(row), self.spans(row)
        first, last = source.searchsorted(spans.start), source.searchsorted(spans.end)
        spans = CharSpans.at(first, last, spans).take(first < last)
        spans = replace(spans, start=target[spans.start], end=target[spans.end - 1] + 1)
        spans = spans.take(partners(spans, own, same_label=False) < 0)
        return [span for span in spans if span not in self._rejected]

    @cached_property
    def _rejected(self) -> set[Span]:
        return set(self.corpus.rejected)

    def visible(self, row: int) -> Array:
        """The places of the characters that make the row's key."""
        start, end = self.edges[row : row + 2]
        return start + np.flatnonzero([not char.isspace() for char in self.corpus.text[start:end]])

    def result(self) -> Corpus:
        corpus = self.corpus
        if self.added:
            corpus = replace(corpus, spans=CharSpans.of([*corpus.spans, *self.added]))
        if self.stays.all():
            return corpus
        take = corpus.take_documents if self.unit == "documents" else corpus.take_sentences
        return take(np.flatnonzero(self.stays))


def latest(corpora: Sequence[Corpus], within: bool = True, by_label: bool = True) -> list[Corpus]:
    """Each corpus less the documents of which there is a better copy: a later one, unless empty.

    Copies count `within` one corpus too. With `by_label`, a copy keeps the spans of earlier ones
    whose label its file was not annotated for.
    """
    if len(corpora) < 2 and not within:
        return list(corpora)
    files = list(map(_File, corpora))
    counts = Counter(key for file in files for key in file.keys if key)
    copies: defaultdict[str, list[Row]] = defaultdict(list)
    for file in files:
        for row, key in enumerate(file.keys):
            if counts[key] > 1:
                copies[key].append((file, row))
    replaced = list(_replaced(files, copies, within)) if copies else []
    for (file, row), _ in replaced:
        file.stays[row] = False
    for unit, count in Counter(file.unit for (file, _), _ in replaced).items():
        what = f"{count:,} {unit} come" if count > 1 else f"1 {unit[:-1]} comes"
        log.warning(f"{what} again: the later annotation is used, unless it is empty.")
    if replaced and by_label:
        _keep_other_labels(files, replaced)
    return [file.result() for file in files]


def _replaced(
    files: list[_File], copies: dict[str, list[Row]], within: bool
) -> Iterator[tuple[Row, Row]]:
    """Each row that goes, latest first, with its best copy. Stock phrases stay, however cut up."""
    repetitive = {file for file in files if within and _is_repetitive(file.keys)}
    shared = {key for key, rows in copies.items() if rows[0][0] is not rows[-1][0]}
    redone = set(files)
    if not _is_repetitive([key for file in files for key in set(file.keys)]):
        redone = {f for f in files if 2 * _size(shared.intersection(f.keys)) >= _size(f.keys)}
    for key, rows in copies.items():
        best = file, best_row = max(reversed(rows), key=lambda copy: copy[0].standing(copy[1]))
        is_long = file.unit == "documents" and len(key) >= LONG
        for own, row in reversed(rows):
            if own is file:
                is_poorer = within and is_long and own.standing(row) < own.standing(best_row)
                goes = row != best_row and (file in repetitive or is_poorer)
            else:
                goes = is_long or own in redone or file in redone
                goes = goes or own.quotes(row) != file.quotes(best_row) or own.is_partial(row)
            if goes:
                yield (own, row), best


def _is_repetitive(keys: list[str]) -> bool:
    return _size(set(keys)) <= (1 - MANY) * _size(keys)


def _size(keys: Iterable[str]) -> int:
    return sum(map(len, keys))


def _keep_other_labels(files: list[_File], replaced: list[tuple[Row, Row]]) -> None:
    """Moves to each best copy the spans of labels that its file was not annotated for.

    A small file may lack a label because a correction took its last span away. So many spans must
    be at stake, or no file may have that label beside one of this file's.
    """
    # For a label and a file that lacks it: the rows that were annotated for it before, and how.
    earlier: defaultdict[str, dict[_File, dict[int, list[Span]]]] = defaultdict(dict)
    for (old, old_row), (new, row) in replaced:
        if new.is_partial(row):
            new.added.update(new.placed(row, old, old_row))
        elif lacking := old.labels - new.labels:
            spans = new.placed(row, old, old_row)
            for label in lacking:
                rows = earlier[label].setdefault(new, {})
                rows.setdefault(row, [span for span in spans if span[2] == label])
    sets, kept = {file.labels for file in files}, Counter[str]()
    for label, holders in sorted(earlier.items()):
        beside = frozenset().union(*(labels for labels in sets if label in labels))
        # Files that follow each other are one round, as in a brat folder.
        for _, run in groupby(files, lambda file: label in file.labels):  # noqa: B023
            lost = {file: [*chain(*holders[file].values())] for file in run if file in holders}
            many = sum(map(len, lost.values())) >= FEWEST_LOST
            for file, spans in lost.items():
                if spans and (many or not file.labels & beside):
                    kept[label] += len(spans)
                    file.added.update(spans)
                    new_rows = np.setdiff1d(np.arange(len(file.keys)), list(holders[file]))
                    start, end = file.edges[new_rows], file.edges[new_rows + 1] - 1
                    file.corpus = unknown.marked(file.corpus, start, end, label)
    if kept:
        log.warning(
            f"Kept {kept.total():,} spans of {', '.join(kept)} from earlier copies, as the later "
            "file has no such label. To overrule this, use --missing negative."
        )
