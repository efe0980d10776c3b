"""What is unknown stays with its text."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.text.tokeniser import Tokeniser


@st.composite
def corpora(draw):
    """Words are all different, so that each can be followed."""
    sizes = draw(st.lists(st.integers(1, 4), min_size=1, max_size=4))
    texts = [" ".join(f"Go w{d}x{s} now." for s in range(size)) for d, size in enumerate(sizes)]
    corpus = Tokeniser().split(Corpus.from_texts(texts))
    edges = corpus.tokenised.sentences[corpus.tokenised.documents].tolist()
    for first, last in zip(edges, edges[1:], strict=False):
        for label in draw(st.sets(st.sampled_from([unknown.ANY, "LOC"]))):
            a, b = sorted(draw(st.integers(first, last - 1)) for _ in range(2))
            corpus = unknown.marked(corpus, corpus.token_start[[a]], corpus.token_end[[b]], label)
    return replace(corpus, rejected=CharSpans.of([(3, 7, "PER")]))


def unknown_words(corpus):
    for start, end, _ in corpus.unknown:
        assert "\n" not in corpus.text[start:end]
    spans = [*corpus.unknown, *corpus.rejected]
    return {(w, label) for a, b, label in spans for w in corpus.text[a:b].split() if "x" in w}


@given(corpora(), st.data())
def test_parts_and_joins_keep_what_is_unknown(corpus, data):
    documents = data.draw(st.lists(st.integers(0, len(corpus) - 1)))
    sentences = sorted(data.draw(st.sets(st.integers(0, len(corpus.tokenised.sentences) - 2))))
    joined = Corpus.concatenate([corpus[1:], corpus[:1]])
    for part in corpus.take_documents(documents), corpus.take_sentences(sentences), joined:
        assert unknown_words(part) == {w for w in unknown_words(corpus) if w[0] in part.text}


@given(corpora())
def test_a_saved_corpus_keeps_what_is_unknown(tmp_path_factory, corpus):
    corpus.save(path := tmp_path_factory.mktemp("saved") / "corpus")
    loaded = Corpus.load(path)
    assert (list(loaded.unknown), list(loaded.rejected)) == (list(corpus.unknown), [(3, 7, "PER")])


def test_other_spans_leave_nothing_unknown():
    corpus = unknown.in_documents(Corpus.from_texts(["Ann ran", "Bob sat"]), np.array([1]))
    assert unknown.whole_documents(corpus).tolist() == [False, True]
    assert not len(corpus.with_spans(CharSpans.of()).unknown)
