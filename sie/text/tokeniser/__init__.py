"""Splits text into tokens and sentences, as a model's training data was split."""

from collections import Counter
from dataclasses import replace

import numpy as np

from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.kernels.arrays import ranges
from sie.kernels.characters import KINDS, code_points, describe
from sie.kernels.jit import Array
from sie.support import store
from sie.text.tokeniser.lexicon import lexicon
from sie.text.tokeniser.rules import Rules
from sie.text.tokeniser.sentences import ABBREVIATION, HEADING, OPENER, STARTER, find_sentences
from sie.text.tokeniser.words import cut_affixes, kinds_of, scan


class Tokeniser:
    def __init__(self, rules: Rules | None = None) -> None:
        self.rules = rules = rules or Rules()
        self._beginnings = lexicon(rules.beginnings)
        self._endings = lexicon(rules.endings, backwards=True)
        words: Counter[str] = Counter()
        for bit, listed in (
            (ABBREVIATION, rules.abbreviations),
            (OPENER, rules.openers),
            (STARTER, rules.starters),
            (HEADING, rules.headings),
        ):
            words.update({f"{word} ": bit for word in listed})
        self._words = lexicon(words)

    @classmethod
    def learn(cls, corpus: Corpus) -> "Tokeniser":
        """Follows the corpus's tokens or, if it has none, the edges of its spans."""
        from sie.text.tokeniser.from_spans import rules_from_spans
        from sie.text.tokeniser.from_tokens import rules_from_tokens

        if corpus.tokens is not None:
            return cls(rules_from_tokens(corpus.tokens))
        return cls(rules_from_spans(corpus, lambda rules: cls(rules).split(corpus)))

    def split(self, corpus: Corpus, annotated: bool = False) -> Corpus:
        """The corpus with tokens. If `annotated`, no sentence ends inside one of its spans."""
        rules, chars = self.rules, code_points(corpus.text)
        describe(chars)
        kinds = kinds_of(chars, KINDS, rules.alone)
        start, end = scan(chars, kinds, rules.inside, rules.parted, *self._beginnings)
        if rules.beginnings or rules.endings:
            start, end = cut_affixes(chars, kinds, start, end, self._beginnings, self._endings)
        habits = bool(rules.starters or rules.headings), rules.keep_dots, rules.lower_case
        sentences, count = find_sentences(
            chars, kinds, start, end, corpus.offsets, self._words, *habits
        )
        start, end = start[:count], end[:count]
        if annotated:
            sentences = _outside_spans(sentences, start, end, corpus)
        documents = np.searchsorted(start[sentences[:-1]], corpus.offsets)
        tokens = Tokens(Column.from_slices(chars, start, end), sentences, documents)
        return replace(corpus, tokens=tokens, token_start=start, token_end=end)

    def state(self) -> store.State:
        return self.rules.state()

    @classmethod
    def restore(cls, state: store.State) -> "Tokeniser":
        return cls(Rules.restore(state))


def _outside_spans(sentences: Array, start: Array, end: Array, corpus: Corpus) -> Array:
    second = np.searchsorted(end, corpus.spans.start, "right") + 1
    within = ranges(second, np.maximum(second, np.searchsorted(start, corpus.spans.end)))
    return sentences[~np.isin(sentences, within)]
