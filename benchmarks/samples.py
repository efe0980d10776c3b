"""Inputs for the benchmarks, made from a corpus."""

import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from string import ascii_lowercase

from sie.data.corpus import Corpus
from sie.data.vocabulary import Column


def sentences_of(corpus: Corpus) -> list[list[str]]:
    """Lists of fresh strings, as a user's own reader would make them."""
    words, edges = corpus.tokenised.words.strings(), corpus.tokenised.sentences.tolist()
    return json.loads(json.dumps([words[a:b] for a, b in pairwise(edges)]))


def enlarged(corpus: Corpus, copies: int) -> Corpus:
    """Copies in which rare words are spelt anew, so that the vocabulary grows as in more text."""
    words, spans = corpus.tokenised.words.strings(), corpus.token_spans()
    rare = [word for word, count in Counter(words).items() if count <= 2]
    parts = []
    for shift in range(copies):
        cipher = str.maketrans(ascii_lowercase, ascii_lowercase[shift:] + ascii_lowercase[:shift])
        new = {word: word.translate(cipher) for word in rare}
        column = Column.from_strings([new.get(word, word) for word in words])
        parts.append(Corpus.from_tokens(replace(corpus.tokenised, words=column), spans))
    whole = Corpus.concatenate(parts)
    return replace(whole, ids=[str(number + 1) for number in range(len(whole))])
