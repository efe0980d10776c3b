"""Groups documents into folds and splits, so that no model is tested on text that it has seen.

A group is a document with its copies. Where documents are unmarked or too few, runs of sentences
stand for them. Groups are numbered from 0, in order of first appearance.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from sie.errors import SieError
from sie.kernels.arrays import row_numbers, row_of
from sie.kernels.hashing import slice_keys
from sie.kernels.jit import Array

if TYPE_CHECKING:
    from sie.data.corpus import Corpus
    from sie.data.tokens import Tokens

RUN = 10
"""Sentences that stand for a document where there are no documents, or too few."""

Splitter = Callable[["Corpus"], "Corpus"]
"""Splits raw text into tokens. It is called only if runs of sentences are needed."""


def stretches(documents: Array, marked: bool, at_least: int) -> Array:
    """The sentence offsets of the documents that are not empty, or else of runs within them."""
    documents, count = np.unique(documents), documents[-1]
    if marked and len(documents) > at_least:
        return documents
    return np.union1d(documents, np.arange(0, count, max(1, min(RUN, count // at_least))))


def stretch_starts(corpus: "Corpus", at_least: int, split: Splitter) -> Array:
    """The characters at which a corpus's `stretches` begin."""
    if len(corpus) >= at_least and _is_marked(corpus):
        return corpus.offsets[:-1]
    corpus = split(corpus) if corpus.tokens is None else corpus
    first = corpus.tokenised.sentences[corpus.tokenised.groups(at_least)[1:-1]]
    return np.append(0, corpus.token_start[first[first < len(corpus.tokenised)]])


def sentence_groups(tokens: "Tokens", at_least: int) -> Array:
    """Each sentence's group, for cross-fitting within an engine.

    Copies count as texts of their own if there would otherwise be too few groups to fit on.
    """
    groups = _groups(tokens.documents, tokens.marked, at_least, _copied_documents(tokens))
    if _count(groups) < at_least:
        return row_numbers(tokens.groups(at_least))
    return groups


def folds(tokens: "Tokens", count: int, seed: int) -> Array:
    groups = sentence_groups(tokens, count)
    return np.random.default_rng(seed).permutation(_count(groups))[groups] % count


def blocks(tokens: "Tokens", count: int) -> Array:
    groups = sentence_groups(tokens, count)
    return groups * min(count, _count(groups)) // max(_count(groups), 1)


class Units:
    """A corpus as the pieces that a held-out split takes whole: documents, or else sentences.

    `group` has each piece's group, and `count` their number. Pieces that differ only in white
    space are copies. There are runs if fewer than `at_least` documents differ, and then they are
    short enough to make about `runs` groups.
    """

    def __init__(self, corpus: "Corpus", at_least: int, runs: int, split: Splitter) -> None:
        self._raw, self.marked = corpus.tokens is None, _is_marked(corpus)
        self._starts = corpus.offsets
        self.group = np.unique(_copied_texts(corpus, self._starts), return_inverse=True)[1]
        self.are_documents = self.marked and _count(self.group) >= at_least
        if not self.are_documents:
            corpus = split(corpus) if self._raw else corpus
            self._starts = corpus.sentence_offsets()
            original = _copied_texts(corpus, self._starts)
            self.group = _groups(corpus.tokenised.documents, False, runs, original)
        self._corpus, self.count = corpus, _count(self.group)

    def take(self, chosen: Array) -> "Corpus":
        """The pieces of a mask."""
        if self.are_documents:
            return self._corpus.take_documents(np.flatnonzero(chosen))
        part = self._corpus.take_sentences(np.flatnonzero(chosen))
        if not self._raw:
            return part
        # Raw text stays raw, so that each model is tested with the tokeniser that it learnt.
        none = part.token_start[:0]
        return replace(part, tokens=None, token_start=none, token_end=none)

    def deal(self, folds: int, seed: int) -> tuple[Array, Array]:
        """Each piece's fold, and its group's place in a random order.

        Groups with entities are dealt first, so that every fold gets some if there are enough.
        """
        rank = np.random.default_rng(seed).permutation(self.count)
        empty = np.ones(self.count, bool)
        empty[self.group[row_of(self._starts[1:-1], self._corpus.spans.start) + 1]] = False
        return (np.lexsort((rank, empty)).argsort() % folds)[self.group], rank[self.group]


def cut(corpus: "Corpus", share: float, seed: int, split: Splitter) -> tuple["Corpus", "Corpus"]:
    """The rest, and a random share of the groups. Neither is empty."""
    enough = max(round(1 / share), 2)
    units = Units(corpus, enough, enough, split)
    if units.count < 2:
        raise SieError("One sentence is too little to cut a split from. Give more data.")
    size = min(max(round(share * units.count), 1), units.count - 1)
    held = np.random.default_rng(seed).permutation(units.count)[units.group] < size
    return units.take(~held), units.take(held)


def _groups(documents: Array, marked: bool, at_least: int, original: Array) -> Array:
    """Each sentence's group. `original` has the sentence that each one copies, or itself."""
    own = np.flatnonzero(original == np.arange(len(original)))
    offsets = stretches(np.searchsorted(own, documents), marked, at_least)
    return row_of(offsets, np.searchsorted(own, original))


def _copied_documents(tokens: "Tokens") -> Array:
    """For each sentence of a repeated document, its place in the first; for any other, its own.

    Without marks, `RUN` repeated sentences in a row show a repeated document. Fewer are the
    headings and stock phrases that new text has too.
    """
    keys = _row_keys(tokens.words.ids, tokens.sentences)
    own, documents = np.arange(len(keys)), tokens.documents
    if tokens.marked:
        back = documents[:-1] - documents[_firsts(_row_keys(keys, documents))]
        return own - np.repeat(back, np.diff(documents))
    original = _firsts(keys)
    repeated = original < own
    series = np.cumsum(~repeated)
    return np.where(np.bincount(series, repeated)[series] >= RUN, original, own)


def _copied_texts(corpus: "Corpus", starts: Array) -> Array:
    """For each piece of the text, the first that is the same but for white space."""
    first: dict[str, int] = {}
    texts = ("".join(corpus.text[a:b].split()) for a, b in pairwise(starts.tolist()))
    return np.array([first.setdefault(text, at) for at, text in enumerate(texts)], np.int64)


def _row_keys(values: Array, offsets: Array) -> Array:
    """A hash of each row of a ragged array, read as if it were characters."""
    edges = offsets * (values.itemsize // np.dtype(np.uint32).itemsize)
    return slice_keys(np.ascontiguousarray(values).view(np.uint32), edges[:-1], edges[1:])


def _firsts(keys: Array) -> Array:
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    return first[kind]


def _count(groups: Array) -> int:
    return int(groups.max(initial=-1)) + 1


def _is_marked(corpus: "Corpus") -> bool:
    return corpus.tokens is None or corpus.tokens.marked
