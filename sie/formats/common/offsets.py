"""Documents whose spans are given as offsets: finds the unit they count, and checks them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.formats.common.source import BATCH, Place, Source
from sie.kernels.arrays import offsets_of
from sie.kernels.characters import code_points
from sie.kernels.jit import Array

Mention = tuple[int, int, str, str | None, Place, float | None]
"""Start, end, label, the text that the file quotes, where it does, and a confidence."""


class Document(NamedTuple):
    id: str
    text: str
    mentions: list[Mention]


class Unit(NamedTuple):
    """How a tool counts. The default is a code point."""

    utf16: bool = False
    utf8: bool = False
    crlf_is_one: bool = False
    counts_bom: bool = False

    def positions(self, text: str) -> Array:
        """The offset in this unit of each code point, and of the text's end."""
        chars = code_points(text)
        widths = np.ones(len(chars), np.int64)
        for edge in (0xFFFF,) * self.utf16 + (0x7F, 0x7FF, 0xFFFF) * self.utf8:
            widths += chars > edge
        if self.crlf_is_one:
            widths[:-1] -= (chars[:-1] == 13) & (chars[1:] == 10)
        return offsets_of(widths) + self.counts_bom

    def convert(self, document: Document) -> Document:
        """The document in code points. A span that this unit cannot place starts at -1."""
        text = document.text
        alike = text.isascii() and not self.counts_bom and not (self.crlf_is_one and "\r" in text)
        if self == CODE_POINTS or alike or not document.mentions:
            return document
        positions = self.positions(text)
        given = np.array([mention[:2] for mention in document.mentions], object)
        edges = given.clip(-1, positions[-1] + 1).astype(np.int64)
        found = np.searchsorted(positions, edges).clip(max=len(text))
        found[(positions[found] != edges).any(axis=1)] = -1
        pairs = zip(found.tolist(), document.mentions, strict=True)
        return document._replace(mentions=[(a, b, *rest[2:]) for (a, b), rest in pairs])


CODE_POINTS, UTF16 = Unit(), Unit(utf16=True)
ANY_UNIT = (
    CODE_POINTS,
    UTF16,
    Unit(crlf_is_one=True),
    Unit(utf16=True, crlf_is_one=True),
    Unit(utf8=True),
)


def in_code_points(
    source: Source, documents: list[Document], units: Sequence[Unit] = (CODE_POINTS,)
) -> list[Document]:
    """Reads offsets in the unit that fits best, the first if several do. Refuses a misfit."""
    best = list(map(units[0].convert, documents))
    if all(
        0 <= start <= end <= len(text)
        and (text[start:end] == quote or (not quote and not units[1:]))
        for _, text, mentions in best
        for start, end, _, quote, _, _ in mentions
    ):
        return best
    readings = [best]
    for unit in units[1:]:
        if (reading := list(map(unit.convert, documents))) not in readings:
            readings.append(reading)
    if len(readings) > 1:
        faults = list(map(_faults, readings))
        best = readings[faults.index(min(faults))]
        if faults.count(min(faults)) > 1 and not min(faults)[0]:
            source.warn(
                "Its offsets fit both code points and UTF-16 units. Check the entities after emoji."
            )
    for given, (_, text, mentions) in zip(documents, best, strict=True):
        for number, (start, end, _, quote, _, _) in enumerate(mentions):
            if not 0 <= start <= end <= len(text):
                problem = f"does not lie in its text of {len(text)} characters"
            elif quote and text[start:end] != quote and not _alike(text[start:end], quote):
                problem = f"covers {text[start:end][:40]!r}, but quotes {quote[:40]!r}"
            else:
                continue
            first, last, _, _, place, _ = given.mentions[number]
            raise source.error(place, f"The span {first}-{last} {problem}. Correct its offsets.")
    return best


def _faults(documents: list[Document]) -> tuple[int, int]:
    """Spans that cannot be right, and edges that are inside a word or on a space."""
    wrong = odd = 0
    for _, text, mentions in documents:
        for start, end, _, quote, _, _ in mentions:
            found = text[start:end]
            if not 0 <= start <= end <= len(text) or (quote and not _alike(found, quote)):
                wrong += 1
            elif quote:
                odd += found != quote
            else:
                odd += found[:1].isspace() + found[-1:].isspace()
                pairs = (text[at - 1 : at + 1] for at in (start, end) if 0 < at < len(text))
                odd += sum(pair.isalnum() and max(pair) < "\u2e80" for pair in pairs)
    return wrong, odd


def _alike(found: str, quote: str) -> bool:
    """Tools change spaces, line breaks and quotation marks in what they quote."""
    letters = [
        "".join(filter(str.isalnum, text.replace("\\n", "").replace("\\r", "")))
        for text in (found, quote)
    ]
    return letters[0] == letters[1]


def corpus_of(source: Source, documents: Sequence[Document]) -> Corpus:
    """Offsets are checked code points. Spans lose the white space at their edges."""
    corpus = Corpus.from_texts([d.text for d in documents], [d.id for d in documents])
    spans: dict[tuple[int, int, str], float | None] = {}
    count = 0
    for (_, text, mentions), shift in zip(documents, corpus.offsets.tolist(), strict=False):
        count += len(mentions)
        for start, end, label, _, _, confidence in mentions:
            found = text[start:end]
            if size := len(found.strip()):
                start = shift + end - len(found.lstrip())
                spans[start, start + size, label] = confidence
    if count > len(spans):
        source.warn(f"Left out {count - len(spans)} spans that are empty or repeat another.")
    if spans:
        scores = [score for score in spans.values() if score is not None]
        corpus.spans = CharSpans.of(spans, scores if len(scores) == len(spans) else None)
    return corpus


def batches(
    source: Source, documents: Iterable[Document], units: Sequence[Unit] = (CODE_POINTS,)
) -> Iterator[Corpus]:
    """All the documents as one corpus; or, to tag, their texts in batches."""
    if not source.to_tag:
        yield corpus_of(source, in_code_points(source, list(documents), units))
        return
    texts, ids, size = [], [], 0
    for name, text, _ in documents:
        texts.append(text)
        ids.append(name)
        size += len(text) + 1
        if size >= BATCH:
            yield Corpus.from_texts(texts, ids)
            texts, ids, size = [], [], 0
    if texts:
        yield Corpus.from_texts(texts, ids)
