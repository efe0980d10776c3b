from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sie
from sie.data.corpus import Corpus
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines import svm
from sie.support import store

SENTENCES = st.lists(st.lists(st.sampled_from(["in", "Paris", "Mr", "Lee", "é", "."]), max_size=5))


@pytest.fixture(scope="module")
def model(demo):
    return sie.train(demo / "train.conll", engine="svm")


@pytest.fixture(scope="module")
def test_set(demo):
    return sie.read(demo / "test.conll")


def test_it_beats_looking_names_up(model, demo, test_set):
    baseline = sie.train(demo / "train.conll", engine="baseline")
    assert model.evaluate(test_set).micro.f1 > baseline.evaluate(test_set).micro.f1 + 10


def test_a_stored_model_finds_the_same(model, test_set, tmp_path):
    model.save(tmp_path / "model.sie")
    assert sie.load(tmp_path / "model.sie").tag(test_set.text) == model.tag(test_set.text)


def test_training_on_several_threads_at_once_gives_one_model(model, demo):
    def trained(threads):
        return sie.train(demo / "train.conll", engine="svm", threads=threads).state()

    with ThreadPoolExecutor(3) as pool:
        states = [model.state(), *pool.map(trained, [1, 2, 3])]
    assert len({store.dumps(state, "model") for state in states}) == 1


def test_confident_entities_are_right_more_often(model, test_set):
    gold, found = set(test_set.spans), model.annotate(test_set).spans
    right = np.array([span in gold for span in found])
    assert 0 < found.confidence.min() < found.confidence.max() <= 1
    sure = found.confidence > np.median(found.confidence)
    assert right[sure].mean() > right[~sure].mean() + 0.15


@given(SENTENCES)
def test_a_sentence_gets_the_same_tags_in_any_batch(model, sentences):
    assert model.predict(sentences) == [model.predict([words])[0] for words in sentences]


def test_a_sentence_of_100_000_tokens_is_tagged_to_its_end(model, test_set):
    words = test_set.tokenised.words.strings() * 100
    assert model.find(Tokens.from_lists([words])).end[-1] > len(words) - 100 > 100_000


@pytest.mark.parametrize("metric", ["none", "ic", "cc", "or"])
@pytest.mark.parametrize("text", ["Ann", "Ann left .", "Ann left .|Bob left .|Cy left .|Di left ."])
def test_names_that_occur_once_are_learnt(text, metric):
    sentences = [sentence.split() for sentence in text.split("|")]
    tokens = Tokens.from_lists(sentences)
    corpus = Corpus.from_tokens(
        tokens, TokenSpans.of((at, at + 1, "P") for at in tokens.sentences[:-1])
    )
    assert sie.train(corpus, engine="svm", filter=metric).evaluate(corpus).micro.f1 == 100


@settings(max_examples=25)
@given(SENTENCES, st.sampled_from(["ic", "cc", "or"]), st.floats(0, 0.99), st.booleans())
def test_any_tiny_corpus_gives_a_model_that_opens(sentences, metric, epsilon, cross_fit):
    tokens = Tokens.from_lists([["Ann", "Lee"], *sentences])
    tokens.columns["pos"] = tokens.words
    corpus = Corpus.from_tokens(tokens, TokenSpans.of([(0, 1, "A"), (1, 2, "B")]))
    model = sie.train(corpus, engine="svm", filter=metric, epsilon=epsilon, cross_fit=cross_fit)
    opened = store.loads(store.dumps(model.state(), "model"), "model", sie.Model.restore, "")
    assert opened.tag(corpus.text) == model.tag(corpus.text)


@pytest.mark.parametrize("name", ["tasks", "offsets", "kept", "bias", "features"])
def test_arrays_that_do_not_fit_are_refused_on_loading(model, name):
    state = model.engine.state()
    with pytest.raises(ValueError, match="inconsistent"):
        svm.restore(state | {name: state[name][:-1]})


def test_jnlpba_reaches_the_published_f1(corpora):
    model = sie.train(
        corpora / "jnlpba/Genia4ERtask2.iob2",
        engine="svm",
        epsilon=0.025,
        pos_corpus=corpora / "genia-pos/train.tsv",
    )
    assert model.evaluate(sie.read(corpora / "jnlpba/Genia4EReval2.iob2")).micro.f1 >= 67.9


def test_dutch_does_not_collapse_at_a_high_epsilon(corpora):
    files = [corpora / "conll2002-nl" / name for name in ("ned.train", "ned.testa", "ned.testb")]
    model = sie.train(files[:2], engine="svm", epsilon=0.05)
    assert model.evaluate(sie.read(files[2])).micro.f1 >= 74
