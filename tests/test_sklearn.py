import inspect
import pickle
from itertools import pairwise

import numpy as np
import pytest
from seqeval.metrics import f1_score
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import sie
from sie.data import schemes
from sie.sklearn import EntityTagger


def lists(path, scheme="iob2"):
    corpus = sie.read(path)
    spans, sentences = corpus.token_spans(), corpus.tokenised.sentences
    names = schemes.tag_names(spans.labels, scheme)
    columns = (
        corpus.tokenised.words.strings(),
        [names[i] for i in schemes.encode(spans, sentences, scheme)],
    )
    return [[column[a:b] for a, b in pairwise(sentences)] for column in columns]


@pytest.fixture(scope="module")
def data(demo):
    return lists(demo / "train.conll")


@pytest.fixture(scope="module")
def fitted(data):
    return EntityTagger().fit(*data)


def test_it_has_every_option_of_train_but_the_data():
    options = dict(inspect.signature(sie.train).parameters)
    del options["data"], options["dev"], options["encodings"]
    defaults = {name: parameter.default for name, parameter in options.items()}
    assert EntityTagger().get_params() == defaults | {"effort": "auto"}


def test_its_score_is_entity_f1(fitted, demo):
    X, y = lists(demo / "test.conll")
    assert 0.4 < fitted.score(X, y) == pytest.approx(f1_score(y, fitted.predict(X)))


def test_a_pickle_predicts_the_same_and_a_clone_is_unfitted(fitted, data):
    assert pickle.loads(pickle.dumps(fitted)).predict(data[0]) == fitted.predict(data[0])
    with pytest.raises(NotFittedError):
        clone(fitted).predict(data[0])


def test_model_selection_takes_ragged_lists(data):
    search = GridSearchCV(EntityTagger(), {"engine": ["baseline", "joint"]}, cv=2).fit(*data)
    assert search.best_params_ == {"engine": "joint"}
    assert cross_val_score(EntityTagger(), *data, cv=2).mean() == search.best_score_


def test_arrays_generators_and_empty_sentences_are_taken(fitted, data):
    X, y = (np.array([*rows, []], object) for rows in data)
    assert EntityTagger().fit(X, y).predict(iter(X)) == [*fitted.predict(data[0]), []]
    assert fitted.predict([]) == []


@pytest.mark.parametrize("scheme", schemes.SCHEMES)
def test_predictions_are_in_the_scheme_of_training(demo, scheme):
    tagger = EntityTagger("baseline").fit(*lists(demo / "train.conll", scheme))
    X, y = lists(demo / "train.conll", scheme)
    assert tagger.scheme_ == scheme
    assert tagger.predict(X[:3]) == y[:3]


def test_tags_without_a_label_come_back_so():
    X, y = [["in", "New", "York"]], [["O", "B", "I"]]
    assert EntityTagger("baseline").fit(X, y).predict(X) == y


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[{"word.lower()": "ada"}]], [["B-PER"]], "makes its own features"),
        (["Ada came"], [["B-PER", "O"]], "list of tokens"),
        ([["a"], ["Ada", "came"]], [["O"], ["B-PER"]], r"X\[1\] has 2 tokens and y\[1\] has 1"),
        ([["Ada"]], [], "y has 0"),
        ([["Ada"]], [[1]], "list of strings"),
    ],
)
def test_other_input_gets_a_remedy(X, y, message):
    with pytest.raises(sie.SieError, match=message):
        EntityTagger().fit(X, y)
