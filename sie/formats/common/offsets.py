"""Documents whose spans are given as offsets: finds the unit they count, and checks them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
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

_SHIFTS = {
    (-1, -1): "They seem to count from 1.",
    (0, 1): "They seem to include the end.",
    (-1, 0): "They seem to count from 1 and include the end.",
    (1, 1): "They all lie one character early, as if the text had gained one at its start.",
    (0, -1): "They all end one character late.",
    (1, 0): "They all start one character early.",
}
"""What mends a span's start and end, and the cause."""
_FEWEST, _GLANCE, _SAMPLE = 3, 10, 200
"""Spans that can show a shift, that clear a file of it, and that are tried."""
_NEARLY_ALL = 0.7
"""The share of spans that a shift must mend. Some names end in a sign, and so fit no word."""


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
    _refuse_shifted(source, best)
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


def _refuse_shifted(source: Source, documents: list[Document]) -> None:
    """Refuses spans that miss the edges of words or their quotes, where one shift mends them."""
    spans = ((text, mention) for _, text, mentions in documents for mention in mentions)
    sample = list(islice(spans, _GLANCE))
    misses = sum(not _fits(text, m[0], m[1], m[3]) for text, m in sample)
    if len(sample) < _FEWEST or misses < len(sample) / 2:
        return
    sample += islice(spans, _SAMPLE)
    for (left, right), cause in _SHIFTS.items():
        pairs = [
            (text[m[0] : m[1]], text[m[0] + left : m[1] + right], m[4])
            for text, m in sample
            if not _fits(text, m[0], m[1], m[3]) and _fits(text, m[0] + left, m[1] + right, m[3])
        ]
        # Spaces at a span's edges do no harm, and labels such as "50%" all end in a sign.
        harmed = [pair for pair in pairs if pair[0].strip() != pair[1]]
        in_words = any(len(given) <= len(meant) for given, meant, _ in pairs)
        if len(pairs) >= _NEARLY_ALL * len(sample) and harmed and (in_words or harmed != pairs):
            given, meant, place = harmed[0]
            raise source.error(
                place,
                f"Its offsets are off by one: this span covers {given[:40]!r} for {meant[:40]!r}. "
                f"{cause} Count from 0, and exclude the end.",
            )


def _fits(text: str, start: int, end: int, quote: str | None) -> bool:
    """Whether a span covers what it quotes or, without a quote, whole words."""
    found = text[start:end]
    if not 0 <= start < end <= len(text) or quote:
        return found == quote and start >= 0 and end <= len(text)
    whole = not (_in_word(text, start) or _in_word(text, end))
    return whole and found[0].isalnum() and found[-1].isalnum()


def _in_word(text: str, at: int) -> bool:
    """Scripts from CJK on are written without spaces, so their words' edges do not show."""
    pair = text[at - 1 : at + 1]
    return 0 < at < len(text) and pair.isalnum() and max(pair) < "\u2e80"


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
                odd += _in_word(text, start) + _in_word(text, end)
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
