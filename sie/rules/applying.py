"""Finds what rules name in a corpus, and settles it with what a model found."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import CharSpans, partners
from sie.errors import SieError
from sie.features.gazetteer import read_names
from sie.kernels.jit import Array
from sie.rules.names import MOST_LABELS, Names
from sie.rules.patterns import Pattern
from sie.rules.pieces import Pieces
from sie.rules.reading import KEYS, Item, Source, entries_of, files_of
from sie.support import store
from sie.support.checks import suggestion

log = logging.getLogger(__name__)

_NOTHING = CharSpans.of(confidence=[])


class _File(NamedTuple):
    """The rules of one file. `counts` has each label's number of rules of each of KEYS."""

    labels: tuple[str, ...]
    counts: list[list[int]]
    names: Names
    never: Names
    patterns: list[tuple[int, Pattern]]

    def matches(self, corpus: Corpus, pieces: Pieces | None) -> list[CharSpans]:
        found = [self.names.found(pieces, self.labels)[0]] if pieces and self.names else []
        if self.patterns:
            # Each text is searched alone, lest an anchor or a look-behind see its neighbour.
            rows = [
                (shift + start, shift + end, label)
                for text, shift in zip(corpus.texts(), corpus.offsets.tolist(), strict=False)
                for label, pattern in self.patterns
                for start, end in pattern.spans(text)
            ]
            start, end, label = np.array(rows, np.int64).reshape(-1, 3).T
            found.append(CharSpans(start, end, label.astype(np.int32), self.labels))
        return found

    def state(self) -> store.State:
        patterns = [(label, pattern.source) for label, pattern in self.patterns]
        lists = {"names": self.names.state(), "never": self.never.state()}
        return {"labels": self.labels, "counts": self.counts, "patterns": patterns, **lists}

    @classmethod
    def restore(cls, state: store.State) -> "_File":
        store.expect(state, labels=list[str], counts=list[tuple[int, int, int]])
        store.expect(state, names=dict, never=dict, patterns=list[tuple[int, str]])
        labels = tuple(state["labels"])
        store.require(len(state["counts"]) == len(labels))
        store.require(all(0 <= label < len(labels) for label, _ in state["patterns"]))
        try:
            patterns = [(label, Pattern(source)) for label, source in state["patterns"]]
        except re.error as error:
            raise store.DamagedError("a stored pattern is wrong") from error
        names, never = (Names.restore(state[key], len(labels)) for key in ("names", "never"))
        return cls(labels, state["counts"], names, never, patterns)


@dataclass(eq=False, repr=False, frozen=True)
class Rules:
    """`parts` are the rules of each source, the latest first. `files` are those that were read."""

    parts: tuple[_File, ...]
    files: tuple[Path, ...] = ()

    @classmethod
    def of(cls, source: "Source | Rules") -> "Rules":
        """From the path of a rules file, or a mapping of the same form."""
        if isinstance(source, Rules):
            return source
        entries = entries_of(source)
        if len(entries) > MOST_LABELS:
            raise SieError(f"The rules have over {MOST_LABELS:,} labels. Put names under labels.")
        patterns = [[_pattern(item) for item in entry.regex] for entry in entries.values()]
        names = [_listed(entry.names) for entry in entries.values()]
        never = [_listed(entry.never) for entry in entries.values()]
        part = _File(
            tuple(entries),
            [[len(a), len(b), len(c)] for a, b, c in zip(names, patterns, never, strict=True)],
            Names.of(names),
            Names.of(never, any_case=True),
            [(label, pattern) for label, own in enumerate(patterns) for pattern in own],
        )
        return cls((part,), tuple(files_of(source, entries)))

    def __add__(self, later: "Rules") -> "Rules":
        return Rules(later.parts + self.parts, self.files + later.files)

    def counts(self) -> dict[str, dict[str, int]]:
        """How many rules of each kind each label has, in the order in which labels win ties."""
        counts: dict[str, dict[str, int]] = {}
        for part in self.parts:
            for label, numbers in zip(part.labels, part.counts, strict=True):
                own = counts.get(label, dict.fromkeys(KEYS, 0))
                counts[label] = {key: own[key] + n for key, n in zip(KEYS, numbers, strict=True)}
        return counts

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Those that the rules can give."""
        return tuple(label for label, own in self.counts().items() if own["names"] or own["regex"])

    def check_labels(self, known: Sequence[str]) -> None:
        """Warns of labels that seem to be meant for one of a model's."""
        by_capitals = {label.upper(): label for label in known}
        for label in [label for label in self.counts() if label not in known]:
            hint = f"Did you mean {twin!r}?" if (twin := by_capitals.get(label.upper())) else None
            if label not in self.labels:
                hint = hint or suggestion(label, known) or f"It has {', '.join(known) or 'none'}."
                log.warning(f"The model has no label {label!r} for `never` to act on. {hint}")
            elif hint:
                log.warning(f"The rules' label {label!r} is new to the model. {hint}")

    def found(self, corpus: Corpus) -> CharSpans:
        """What the rules find, without overlaps: the longest wins, and then the first label.

        Between the labels of one name, that which the corpus's own spans have there comes first.
        """
        pieces = None
        if any(part.names for part in self.parts):
            edges = corpus.offsets if corpus.has_spacing else corpus.sentence_offsets()
            pieces = Pieces.of(corpus.text, edges[:-1], edges[1:])
        parts = [spans for part in self.parts for spans in part.matches(corpus, pieces)]
        if not any(parts):
            return _NOTHING
        spans = CharSpans.concatenate(parts, [0] * len(parts))
        spans = self.permitted(corpus.text, spans.relabelled(self.labels)).sorted()
        if (spans.start[1:] < spans.end[:-1]).any():
            agrees = partners(spans, corpus.spans.relabelled(spans.labels), same_label=True) >= 0
            spans = spans.without_overlaps(2 * (spans.end - spans.start) + agrees)
        return spans.with_confidence()

    def permitted(self, text: str, spans: CharSpans) -> CharSpans:
        """The spans that `never` does not forbid."""
        for part in self.parts:
            if part.never and len(spans):
                spans = spans.take(~part.never.listed(text, spans, part.labels))
        return spans

    def allowed(self, corpus: Corpus) -> Corpus:
        """The corpus less the spans that `never` forbids."""
        return replace(corpus, spans=self.permitted(corpus.text, corpus.spans))

    def applied(self, corpus: Corpus, nests: bool = False) -> Corpus:
        """A model's spans give way to the rules'. If it `nests`, only those that cross one do."""
        sure, own = self.found(corpus), self.permitted(corpus.text, corpus.spans)
        # The new labels come last, so the model's keep their numbers.
        own = replace(own, labels=tuple(dict.fromkeys(own.labels + self.labels)))
        if not len(sure):
            return corpus.with_spans(own)
        clashes = partners(own, sure, same_label=False) >= 0
        kept = own.take(~(clashes & ~_nested(own, sure) if nests else clashes))
        both = CharSpans.concatenate([sure, kept], [0, 0])
        return corpus.with_spans(both.relabelled(own.labels).sorted())

    def state(self) -> store.State:
        return {"parts": [part.state() for part in self.parts]}

    @classmethod
    def restore(cls, state: store.State) -> "Rules":
        store.expect(state, parts=list[dict])
        return cls(tuple(map(_File.restore, state["parts"])))


def _nested(spans: CharSpans, flat: CharSpans) -> Array:
    """A mask over spans that overlap some of `flat`: those that neither cross nor equal one."""
    first = np.searchsorted(flat.end, spans.start, "right").clip(max=len(flat) - 1)
    last = np.searchsorted(flat.start, spans.end) - 1
    around = (spans.start <= flat.start[first]) & (flat.end[last] <= spans.end)
    inside = (flat.start[first] <= spans.start) & (spans.end <= flat.end[first])
    return around != inside


def _pattern(item: Item) -> Pattern:
    try:
        return Pattern(item.value)
    except re.error as error:
        raise item.error(f"The pattern '{item.value[:80]}' is wrong: {error}.") from None


def _listed(names: list[str] | Path) -> list[str]:
    return read_names(names) if isinstance(names, Path) else names
