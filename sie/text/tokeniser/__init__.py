"""Splits text into tokens and sentences, as a model's training data was split."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import CharSpans, TokenSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.kernels.arrays import ranges
from sie.kernels.characters import SPACE
from sie.kernels.jit import Array
from sie.support import store
from sie.text.normalising import normalised
from sie.text.tokeniser.layout import Split, asides_of, crossed_by, with_asides, with_marks
from sie.text.tokeniser.respelling import respelt
from sie.text.tokeniser.rules import Rules
from sie.text.tokeniser.sentences import find_sentences
from sie.text.tokeniser.tables import Tables
from sie.text.tokeniser.words import scan


class _Scanned(NamedTuple):
    """A text's characters as they were typed, its tokens, and the edges of any asides."""

    chars: Array
    split: Split
    asides: Array | None


class Tokeniser:
    """Users get the tokens of `split`. Engines get those of `read`, as `layout` explains."""

    def __init__(self, tables: Tables | None = None) -> None:
        self.tables = tables = tables or Tables.of(Rules())
        self._for_words, self._for_sentences = tables.for_words(), tables.for_sentences()
        self._crosses_lines = bool(tables.crossed.any())

    @classmethod
    def learn(cls, corpus: Corpus) -> "Tokeniser":
        """Follows the corpus's tokens or, if it has none, the edges of its spans."""
        from sie.text.tokeniser.from_spans import rules_from_spans
        from sie.text.tokeniser.from_tokens import rules_from_tokens

        if corpus.tokens is None:
            tables = Tables.of(rules_from_spans(corpus, lambda rules: cls(Tables.of(rules)).split))
        else:
            tables = Tables.of(rules_from_tokens(normalised(corpus.tokens)))
        if corpus.has_spacing and corpus.text.count("\n") > len(corpus):
            chars, split, _ = cls(tables)._scanned(corpus)
            tables = tables._replace(crossed=crossed_by(corpus.spans, split, chars, corpus.offsets))
        return cls(tables)

    def split(self, corpus: Corpus, annotated: bool = False) -> Corpus:
        """The corpus with tokens. If `annotated`, no sentence ends inside one of its spans."""
        return _for_users(corpus, self._scanned(corpus), annotated)

    def read(self, corpus: Corpus, annotated: bool = False) -> Corpus:
        """Like `split`, with the tokens that an engine learns from."""
        return self._for_engines(corpus, self._scanned(corpus), annotated)

    def tagged(self, corpus: Corpus, find: Callable[[Tokens], TokenSpans]) -> Corpus:
        """`split(corpus)`, with the spans that `find` finds in the tokens of `read`."""
        scanned = self._scanned(corpus)
        seen = self._for_engines(corpus, scanned, False)
        seen = seen.with_token_spans(find(seen.tokenised))
        if seen.tokenised.sentences is scanned.split.sentences and scanned.asides is None:
            return seen
        spans = _distinct(seen.spans.take(seen.spans.start < seen.spans.end))
        return _for_users(corpus.with_spans(spans), scanned, True)

    def normalised(self, tokens: Tokens) -> Tokens:
        """The tokens as the model's engine is to see them."""
        return normalised(tokens, self.tables.literal)

    def _scanned(self, corpus: Corpus) -> _Scanned:
        text = respelt(corpus.text, self.tables.alone)
        _, chars, kinds, _, edits, typed = text
        asides = asides_of(text) if self.tables.hides else None
        if asides is not None:
            kinds[ranges(*asides)] = SPACE
        documents = corpus.offsets if edits is None else edits.moved(corpus.offsets)
        edges = np.empty((len(Split._fields), len(chars) + 1), np.int64)
        count = scan(chars, kinds, documents, self._for_words, edges)
        count, sentences = find_sentences(chars, kinds, edges, count, self._for_sentences)
        split = Split(edges[0, :count], edges[1, :count], edges[2, : sentences + 1])
        if edits is not None:
            split = Split(*edits.typed(split.start, split.end), split.sentences).without_empty()
            asides = None if asides is None else np.array(edits.typed(*asides))
        return _Scanned(typed, split, asides)

    def _for_engines(self, corpus: Corpus, scanned: _Scanned, annotated: bool) -> Corpus:
        chars, split, _ = scanned
        slices = split.start, split.end
        if self._crosses_lines or "\t" in corpus.text:
            crossed, marks_lines = self.tables.crossed, self.tables.marks_lines
            split, at, marks = with_marks(split, chars, corpus.offsets, crossed, marks_lines)
            if len(at):
                slices = start, end = split.start.copy(), split.end.copy()
                start[at] = len(chars) + np.arange(len(at))
                end[at], chars = start[at] + 1, np.append(chars, marks)
        return _with_tokens(corpus, Column.from_slices(chars, *slices), split, annotated)

    def state(self) -> store.State:
        return self.tables.state()

    @classmethod
    def restore(cls, state: store.State) -> "Tokeniser":
        return cls(Tables.restore(state))


def _for_users(corpus: Corpus, scanned: _Scanned, annotated: bool) -> Corpus:
    chars, split, asides = scanned
    if asides is not None:
        split = with_asides(split, asides, chars, corpus.offsets)
    return _with_tokens(corpus, Column.from_slices(chars, split.start, split.end), split, annotated)


def _with_tokens(corpus: Corpus, words: Column, split: Split, annotated: bool) -> Corpus:
    start, end, sentences = split.outside(corpus.spans) if annotated else split
    documents = start[sentences[:-1]].searchsorted(corpus.offsets)
    return replace(
        corpus, tokens=Tokens(words, sentences, documents), token_start=start, token_end=end
    )


def _distinct(spans: CharSpans) -> CharSpans:
    """Nested spans that differed only by a mark of the layout are one."""
    return spans.take(
        np.unique([spans.start, -spans.end, spans.label], axis=1, return_index=True)[1]
    )
