"""Gives raw text the tokens that some formats need, without moving any span."""

from dataclasses import replace

import numpy as np

from sie.data.corpus import Corpus
from sie.data.vocabulary import Column
from sie.kernels.arrays import row_of
from sie.kernels.characters import code_points
from sie.text.tokeniser import Tokeniser


def with_tokens(corpus: Corpus, tokeniser: Tokeniser | None = None) -> Corpus:
    """Splits as a model trained on the corpus would, and then wherever a span ends in a token."""
    corpus = (tokeniser or Tokeniser.learn(corpus)).split(corpus, annotated=True)
    tokens, edges = corpus.tokenised, np.union1d(corpus.spans.start, corpus.spans.end)
    if not len(tokens):
        return corpus
    token = row_of(corpus.token_start, edges)
    inside = (token >= 0) & (corpus.token_start[token] < edges) & (edges < corpus.token_end[token])
    if not inside.any():
        return corpus
    cuts, token = edges[inside], token[inside]
    start = np.insert(corpus.token_start, token + 1, cuts)
    end = np.insert(corpus.token_end, token, cuts)
    words = Column.from_slices(code_points(corpus.text), start, end)
    sentences = tokens.sentences + np.searchsorted(token, tokens.sentences)
    tokens = replace(tokens, words=words, sentences=sentences)
    return replace(corpus, tokens=tokens, token_start=start, token_end=end)
