from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie.data import splits
from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.kernels.arrays import offsets_of

SIZES = st.lists(st.integers(0, 25), min_size=1, max_size=12)


def documents_of(sizes):
    return [[[f"d{d}", f"s{s}"] for s in range(size)] for d, size in enumerate(sizes)]


def tokens_of(documents, marked=True):
    tokens = Tokens.from_lists([sentence for document in documents for sentence in document])
    sizes = list(map(len, documents))
    return replace(tokens, documents=offsets_of(sizes if marked else [sum(sizes)]), marked=marked)


@given(SIZES, st.booleans(), st.integers(2, 6))
def test_without_copies_the_groups_are_the_documents_or_their_runs(sizes, marked, count):
    tokens = tokens_of(documents_of(sizes), marked)
    lengths = np.diff(tokens.groups(count))
    assert np.array_equal(np.bincount(splits.sentence_groups(tokens, count)), lengths)
    assert len(set(tokens.folds(count))) == min(count, sum(sizes))
    assert (np.diff(tokens.blocks(count)) >= 0).all()


@given(SIZES.filter(lambda sizes: sum(sizes) >= splits.RUN), st.booleans(), st.integers(2, 6))
def test_a_doubled_corpus_has_the_folds_of_the_single_one_twice(sizes, marked, count):
    once, twice = (tokens_of(documents_of(sizes) * times, marked) for times in (1, 2))
    assert twice.folds(count).tolist() == once.folds(count).tolist() * 2
    assert twice.blocks(count).tolist() == once.blocks(count).tolist() * 2


@pytest.mark.parametrize("marked", [True, False])
def test_a_stock_phrase_stays_with_its_document_in_cross_fitting(marked):
    plain = documents_of([10] * 8)
    headed = [[["Dear", "Sir"], *document[1:]] for document in plain]
    assert np.array_equal(tokens_of(headed, marked).folds(4), tokens_of(plain, marked).folds(4))


def test_copies_of_one_text_still_fill_every_fold():
    assert set(tokens_of([[["a"]]] * 20).folds(5)) == set(range(5))


@given(
    st.lists(st.integers(0, 30), min_size=2, max_size=60).filter(lambda ids: len(set(ids)) > 1),
    st.booleans(),
    st.floats(0.01, 0.99),
)
def test_a_cut_puts_all_copies_on_one_side_and_loses_none(numbers, marked, share):
    corpus = Corpus.from_tokens(tokens_of([[[f"w{number}"]] for number in numbers], marked))
    rest, held = (part.text.split() for part in splits.cut(corpus, share, 0, None))
    assert rest and held and not set(rest) & set(held)
    assert sorted(rest + held) == sorted(corpus.text.split())
