"""Splits text into tokens and sentences, as a model's training data was split."""

from dataclasses import replace

import numpy as np

from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.kernels.arrays import ranges
from sie.kernels.characters import KINDS, code_points, describe
from sie.kernels.jit import Array
from sie.support import store
from sie.text.normalising import normal, normalised, unbroken
from sie.text.tokeniser.rules import Rules
from sie.text.tokeniser.sentences import Habits, find_sentences
from sie.text.tokeniser.tables import HEADING, STARTER, Tables
from sie.text.tokeniser.words import MOST_PARTS, Edges, Text, cut_affixes, kinds_of, scan


class Tokeniser:
    def __init__(self, tables: Tables | None = None) -> None:
        self.tables = tables = tables or Tables.of(Rules())
        stopless = bool((tables.words.values & (STARTER | HEADING)).any())
        self._habits = Habits(stopless, tables.keep_dots, tables.lower_case)

    @classmethod
    def learn(cls, corpus: Corpus) -> "Tokeniser":
        """Follows the corpus's tokens or, if it has none, the edges of its spans."""
        from sie.text.tokeniser.from_spans import rules_from_spans
        from sie.text.tokeniser.from_tokens import rules_from_tokens

        if corpus.tokens is not None:
            return cls(Tables.of(rules_from_tokens(corpus.tokens)))
        rules = rules_from_spans(corpus, lambda rules: cls(Tables.of(rules)).split(corpus))
        return cls(Tables.of(rules))

    def split(self, corpus: Corpus, annotated: bool = False) -> Corpus:
        """The corpus with tokens. If `annotated`, no sentence ends inside one of its spans."""
        tables, chars = self.tables, code_points(corpus.text)
        describe(chars)
        text = Text(chars, kinds_of(chars, KINDS, tables.alone))
        edges = self._words(text)
        room = np.empty(len(edges.start) + 1, np.int64)
        count = find_sentences(text, edges, corpus.offsets, tables.words, self._habits, room)
        sentences = room[:count]
        start, end = edges.first(sentences[-1])
        if annotated:
            sentences = _outside_spans(sentences, start, end, corpus)
        documents = np.searchsorted(start[sentences[:-1]], corpus.offsets)
        tokens = Tokens(Column.from_slices(chars, start, end), sentences, documents)
        return replace(corpus, tokens=tokens, token_start=start, token_end=end)

    def normalised(self, tokens: Tokens) -> Tokens:
        """The tokens as the model's engine is to see them."""
        return normalised(tokens, unbroken if self.tables.literal else normal)

    def _words(self, text: Text) -> Edges:
        tables, room = self.tables, Edges.room(len(text.chars))
        words = room.first(scan(text, tables.inside, tables.parted, tables.beginnings, room))
        if not len(tables.beginnings.keys) and not len(tables.endings.keys):
            return words
        room = Edges.room(MOST_PARTS * len(words.start))
        return room.first(cut_affixes(text, words, tables.beginnings, tables.endings, room))

    def state(self) -> store.State:
        return self.tables.state()

    @classmethod
    def restore(cls, state: store.State) -> "Tokeniser":
        return cls(Tables.restore(state))


def _outside_spans(sentences: Array, start: Array, end: Array, corpus: Corpus) -> Array:
    second = np.searchsorted(end, corpus.spans.start, "right") + 1
    within = ranges(second, np.maximum(second, np.searchsorted(start, corpus.spans.end)))
    return sentences[~np.isin(sentences, within)]
