import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie.data import schemes
from sie.data.corpus import Corpus
from sie.data.entities import entities_of
from sie.data.spans import CharSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.errors import SieError
from sie.kernels.hashing import KeyIndex

TAGS = st.sampled_from(["O", "B-x", "I-x", "B-a b", "I-a b"])
SENTENCE = st.lists(
    st.tuples(st.text("aé😀(", min_size=1, max_size=3), TAGS), min_size=1, max_size=5
)
DOCUMENTS = st.lists(st.lists(SENTENCE, min_size=1, max_size=3), min_size=1, max_size=4)


def corpus_of(documents):
    rows = [row for document in documents for row in document]
    tokens = Tokens.from_lists([[word for word, _ in row] for row in rows])
    tokens.documents = np.cumsum([0, *map(len, documents)])
    tags = Column.from_strings([tag for row in rows for _, tag in row])
    return Corpus.from_tokens(tokens, schemes.decode(tags, tokens.sentences))


def content(corpus):
    tokens = corpus.tokenised
    words = [corpus.text[a:b] for a, b in zip(corpus.token_start, corpus.token_end, strict=True)]
    assert words == tokens.words.strings()
    offsets = tokens.sentences.tolist(), tokens.documents.tolist()
    return corpus.texts(), entities_of(corpus), words, offsets


@given(st.lists(st.text(st.characters(), max_size=4)))
def test_a_column_gives_back_its_strings_and_stores_each_once(strings):
    column = Column.from_strings(strings)
    assert column.strings() == strings
    assert column.vocabulary.strings == list(dict.fromkeys(strings))


def test_an_index_keeps_its_numbers_as_it_grows():
    keys = np.random.default_rng(0).integers(1, 2**63, 6000, dtype=np.uint64)
    index = KeyIndex(room=2)
    assert index.add(np.repeat(keys[:5000], 2)).tolist() == np.repeat(range(5000), 2).tolist()
    assert index.find(keys).tolist() == [*range(5000), *[-1] * 1000]


@given(DOCUMENTS, st.sampled_from(list(schemes.SCHEMES)))
def test_spans_survive_every_tagging_scheme(documents, scheme):
    corpus = corpus_of(documents)
    spans, sentences = corpus.token_spans(), corpus.tokenised.sentences
    names = schemes.tag_names(spans.labels, scheme)
    tags = [names[tag] for tag in schemes.encode(spans, sentences, scheme)]
    assert list(schemes.decode(Column.from_strings(tags), sentences)) == list(spans)


@given(DOCUMENTS, DOCUMENTS)
def test_corpora_join_and_part_again(first, second):
    whole = Corpus.concatenate([corpus_of(first), corpus_of(second)])
    assert content(whole) == content(corpus_of(first + second))
    assert content(whole.take_documents(np.arange(len(first), len(whole)))) == content(
        corpus_of(second)
    )


@given(DOCUMENTS, st.data())
def test_documents_are_taken_in_any_order_with_repeats_and_from_the_end(documents, data):
    whole, count = corpus_of(documents), len(documents)
    numbers = data.draw(st.lists(st.integers(-count, count - 1), max_size=6))
    taken = whole.take_documents(numbers)
    assert content(taken) == content(corpus_of([documents[number] for number in numbers]))
    assert taken.ids == [whole.ids[number] for number in numbers]


@pytest.mark.parametrize(
    ("method", "numbers", "message"),
    [
        ("take_documents", [0, 2], r"numbers\[1\] is 2. There are 2 documents"),
        ("take_documents", np.array([-3]), r"numbers\[0\] is -3"),
        ("take_documents", np.array([True, False]), r"numbers\[0\] is True"),
        ("take_documents", [0.5], r"numbers\[0\] is 0.5"),
        ("take_documents", 1, "Give a list"),
        ("take_sentences", [1, 0], "rising order"),
        ("take_sentences", [1, -1], "each once"),
        ("take_sentences", [2], "There are 2 sentences"),
    ],
)
def test_a_choice_that_cannot_be_taken_is_refused(method, numbers, message):
    corpus = corpus_of([[[("a", "B-x")]], [[("b", "O")]]])
    with pytest.raises(SieError, match=message):
        getattr(corpus, method)(numbers)


@given(DOCUMENTS, st.integers(1, 3))
def test_taking_sentences_keeps_their_documents_and_entities(documents, step):
    numbers = iter(range(99))
    kept = [[row for row in document if next(numbers) % step == 0] for document in documents]
    taken = corpus_of(documents).take_sentences(np.arange(0, sum(map(len, documents)), step))
    assert content(taken) == content(corpus_of(list(filter(None, kept))))


@given(DOCUMENTS)
def test_a_cached_corpus_comes_back_whole(tmp_path, documents):
    corpus_of(documents).save(tmp_path / "corpus")
    assert content(Corpus.load(tmp_path / "corpus")) == content(corpus_of(documents))


def test_token_spans_widen_to_tokens_and_keep_the_longest():
    corpus = Corpus.from_tokens(Tokens.from_lists([["Old", "Caddon", "Club", "250mg"]]))
    corpus.spans = CharSpans.of([(0, 10, "LOC"), (4, 21, "ORG"), (19, 21, "UNIT")])
    assert list(corpus.token_spans()) == [(1, 4, "ORG")]


@given(st.lists(st.integers(1, 4), min_size=5, max_size=12))
def test_folds_keep_documents_whole(sizes):
    tokens = corpus_of([[[(f"w{d}", "O")]] * size for d, size in enumerate(sizes)]).tokenised
    folds = np.split(tokens.folds(5), tokens.documents[1:-1])
    assert all(len(set(fold)) == 1 for fold in folds)
    assert {fold[0] for fold in folds} == set(range(5))
