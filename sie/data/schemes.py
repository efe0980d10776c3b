"""Tagging schemes, which exist only at the edges: tags to token spans, and back."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.vocabulary import Column
from sie.errors import SieError
from sie.kernels.jit import Array, kernel

# The prefixes of an entity's first, inner and last tokens, and of a lone token.
SCHEMES = {"iob2": "BIIB", "iob1": "IIII", "iobe": "BIEB", "bioes": "BIES", "bilou": "BILU"}
FIRST, INNER, LAST, LONE = range(4)
"""A token's place in its entity."""
PLACES = 4
_CELL = 3
_PREFIXES = dict(zip("BIESLUM", "BIESLUI", strict=True))


def parse_tag(tag: str) -> tuple[str, str] | None:
    """A tag's prefix in upper case and its label, or None if it is no tag.

    The prefix may also follow the label, as in PER-B. The M of BMES is given as I.
    """
    prefix = tag[:1].upper()
    if len(tag) == 1 and prefix in "OBI":
        return prefix, "" if prefix == "O" else "ENTITY"
    if len(tag) > 2 and tag[1] in "-_" and prefix in _PREFIXES:
        return _PREFIXES[prefix], tag[2:]
    if len(tag) > 2 and tag[-2] in "-_" and tag[-1] in _PREFIXES:
        return _PREFIXES[tag[-1]], tag[:-2]
    return None


def decode(tags: Column, sentences: Array) -> TokenSpans:
    """Token spans from tags of any scheme. Ill-formed tags are read as the CoNLL scorer does."""
    parsed = []
    for tag in tags.vocabulary.strings:
        if not (parts := parse_tag(tag)):
            raise SieError(f"{tag!r} is not an entity tag. Use O, or a tag such as B-PER or I-PER.")
        parsed.append(parts)
    labels = tuple(sorted({label for _, label in parsed if label}))
    numbers = {label: i for i, label in enumerate(labels)}
    label = np.array([numbers.get(label, -1) for _, label in parsed], np.int32)[tags.ids]
    opens = np.array([prefix in "BSU" for prefix, _ in parsed], bool)[tags.ids]
    closes = np.array([prefix in "ELSU" for prefix, _ in parsed], bool)[tags.ids]
    cut = np.zeros(len(label) + 1, bool)
    cut[1:-1] = (label[1:] != label[:-1]) | opens[1:] | closes[:-1]
    cut[sentences] = True
    start = np.flatnonzero(cut[:-1] & (label >= 0))
    return TokenSpans(start, np.flatnonzero(cut[1:] & (label >= 0)) + 1, label[start], labels)


def tag_names(labels: Sequence[str], scheme: str = "iob2") -> list[str]:
    """The tags that `encode` numbers: O, then four a label, then IOB1's B- tags."""
    names = ["O", *(f"{prefix}-{label}" for label in labels for prefix in SCHEMES[scheme])]
    return names + [f"B-{label}" for label in labels if scheme == "iob1"]


def states(spans: TokenSpans, size: int) -> Array:
    """A state a token: 0 outside, else `1 + PLACES * label` + its place."""
    return _states(spans.start, spans.end, spans.label, size)


@kernel
def _states(start: Array, end: Array, label: Array, size: int) -> Array:
    found = np.zeros(size, np.int32)
    for span in range(len(start)):
        for token in range(start[span], end[span]):
            is_first, is_last = token == start[span], token == end[span] - 1
            place = (LONE if is_first else LAST) if is_last else (FIRST if is_first else INNER)
            found[token] = 1 + PLACES * label[span] + place
    return found


def iob2_lists(spans: TokenSpans, sentences: Array) -> list[list[str]]:
    """A list of tags a sentence. Most are O, so only the others are written one by one."""
    tags = [["O"] * (last - first) for first, last in pairwise(sentences.tolist())]
    if len(spans):
        names = _iob2_names(spans.labels)
        cells = iter(_cells(spans.start, spans.end, spans.label, sentences).tolist())
        for sentence, place, state in zip(cells, cells, cells, strict=True):
            tags[sentence][place] = names[state]
    return tags


_iob2_names = lru_cache(maxsize=16)(tag_names)


@kernel
def _cells(start: Array, end: Array, label: Array, sentences: Array) -> Array:
    """For each token of a span in turn: its sentence, its place there, and its IOB2 state."""
    cells, count, sentence = np.empty(_CELL * end[-1], np.int64), 0, 0
    for span in range(len(start)):
        while sentences[sentence + 1] <= start[span]:
            sentence += 1
        for token in range(start[span], end[span]):
            cells[count], cells[count + 1] = sentence, token - sentences[sentence]
            cells[count + 2] = 1 + PLACES * label[span] + (FIRST if token == start[span] else INNER)
            count += _CELL
    return cells[:count]


def encode(spans: TokenSpans, sentences: Array, scheme: str = "iob2") -> Array:
    """Each token's tag, as an index into `tag_names`. The token spans must not overlap."""
    tags = states(spans, sentences[-1])
    if scheme == "iob1":
        touches = (spans.start[1:] == spans.end[:-1]) & (spans.label[1:] == spans.label[:-1])
        parted = spans.take(np.flatnonzero(touches & ~np.isin(spans.start[1:], sentences)) + 1)
        tags[parted.start] = 1 + PLACES * len(spans.labels) + parted.label
    return tags
