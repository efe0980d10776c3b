"""Cuts very long documents into pieces that are tagged apart, and joins the results."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.data.tokens import Tokens

LONGEST = 1 << 19
"""Characters in a piece."""

_SEAMS = ("\n\n", "\n\r\n", ".\n", ".\r\n", "。", ". ", "\n", " ")
Each = Callable[[Callable[..., Corpus], Iterable[tuple[int, int]]], Iterable[Corpus]]


def has_long_document(corpus: Corpus) -> bool:
    """Whether raw text has a document that is longer than a piece."""
    if corpus.tokens is not None or len(corpus.text) <= LONGEST:
        return False
    return bool(np.diff(corpus.offsets).max() > LONGEST + 1)


def in_pieces(
    annotate: Callable[[Corpus], Corpus],
    corpus: Corpus,
    each: Each = map,
    keep_tokens: bool = True,
) -> Corpus:
    """`annotate(corpus)`, a piece at a time. `each` is `map`, or a pool's."""
    edges = list(_edges(corpus))

    def annotated(piece: tuple[int, int]) -> Corpus:
        part = annotate(_piece(corpus, *piece))
        return part if keep_tokens else Corpus("", part.offsets, [], part.spans)

    parts = list(each(annotated, pairwise(edges)))
    whole = corpus.with_spans(CharSpans.concatenate([part.spans for part in parts], edges))
    if keep_tokens:
        shift = np.repeat(edges[:-1], [len(part.tokenised) for part in parts])
        whole.token_start = np.concatenate([part.token_start for part in parts]) + shift
        whole.token_end = np.concatenate([part.token_end for part in parts]) + shift
        whole.tokens = tokens = Tokens.concatenate([part.tokenised for part in parts])
        tokens.documents = np.searchsorted(whole.token_start[tokens.sentences[:-1]], corpus.offsets)
    return whole


def _edges(corpus: Corpus) -> Iterator[int]:
    """Where pieces meet: around each long document, and at seams that depend on it alone."""
    yield (at := 0)
    for document in np.flatnonzero(np.diff(corpus.offsets) > LONGEST + 1).tolist():
        start, end = corpus.offsets[document : document + 2].tolist()
        if start > at:
            yield (at := start)
        while end - at > LONGEST:
            yield (at := _seam(corpus.text, at + LONGEST // 2, at + LONGEST))
        yield (at := end)
    if at < len(corpus.text):
        yield len(corpus.text)


def _seam(text: str, earliest: int, latest: int) -> int:
    for seam in _SEAMS:
        if (found := text.rfind(seam, earliest, latest)) >= 0:
            return found + len(seam)
    return latest


def _piece(corpus: Corpus, start: int, end: int) -> Corpus:
    within = corpus.offsets[(corpus.offsets > start) & (corpus.offsets <= end)]
    if len(within):
        return Corpus(corpus.text[start:end], np.append(start, within) - start, [""] * len(within))
    return Corpus.from_texts([corpus.text[start:end]])
