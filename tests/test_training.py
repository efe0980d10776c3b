import json

import numpy as np
import pandas as pd
import pytest

import sie
from sie.data.corpus import Corpus
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens


def corpus(*spans, size=3):
    return Corpus.from_tokens(
        Tokens.from_lists([[f"w{i}" for i in range(size)]]), TokenSpans.of(spans)
    )


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"engine": "baseline", "filter": "or"}, "makes no use of filter"),
        ({"engine": "svm", "vectors": "bert"}, "makes no use of vectors"),
        ({"engine": "svm", "options": {"costs": 1}}, "no option 'costs'"),
        ({"engine": "svm", "options": {"cost": 0}}, "cost is 0"),
        ({"engine": "svm", "options": {"folds": 1}}, "folds is 1"),
        ({"engine": "svm", "epsilon": 2.5}, "epsilon is 2.5"),
        ({"engine": ["svm"]}, "engine is .*. Give text"),
        ({"seed": "1"}, "seed is '1'. Give a whole number from 0 up"),
        ({"seed": None}, "seed is None"),
        ({"threads": 1.5}, "threads is 1.5"),
        ({"epsilon": "0.1"}, "epsilon is '0.1'"),
        ({"epsilon": np.nan}, "epsilon is nan"),
        ({"filter": 1}, "filter is 1"),
        ({"cross_fit": "no"}, "cross_fit is 'no'. Give true or false"),
        ({"options": ["epochs"]}, "options is .*. Give a mapping"),
        ({"options": {"epochs": True}}, "epochs is True"),
        ({"options": {1: 2, "a": 3}}, "no option 1"),
        ({"vectors": 3}, "vectors is 3. Give a path"),
        ({"gazetteer": ["Oslo"]}, "gazetteer is .*. Give a mapping"),
        ({"gazetteer": {"A": ["Oslo", None]}}, r"gazetteer\['A'\]\[1\] is None"),
        ({"gazetteer": {"A": 3}}, r"gazetteer\['A'\] is 3"),
        ({"engine": "svm", "pos_corpus": 3}, "pos_corpus is 3"),
        ({"engine": "adaboost", "dev": 3}, "dev is 3"),
    ],
)
def test_a_wrong_setting_is_named(keywords, message):
    with pytest.raises(sie.SieError, match=message):
        sie.train(corpus((0, 1, "A")), **keywords)


@pytest.mark.parametrize(
    "data", [3, [], b"train.conll", [["a", "b"]], pd.DataFrame({"text": ["a"]})]
)
def test_data_that_is_no_corpus_or_path_is_refused(data):
    with pytest.raises(sie.SieError, match=r"^data(\[0\])? is .*Give a Corpus, a path"):
        sie.train(data)


def test_numpy_numbers_give_the_same_model_as_python_s(demo, tmp_path):
    def trained(whole, real):
        options = {"folds": whole(3), "cost": real(0.25)}
        numbers = {"seed": whole(1), "threads": whole(1), "epsilon": real(0.125)}
        model = sie.train(demo / "test.conll", engine="svm", options=options, **numbers)
        model.save(tmp_path / "model.sie")
        return json.dumps(model.about), (tmp_path / "model.sie").read_bytes()

    assert trained(np.int64, np.float32) == trained(int, float)


@pytest.mark.parametrize(("engine", "ignored"), [("baseline", 1), ("svm", 1), ("adaboost", 0)])
def test_development_data_that_goes_unused_is_reported(engine, ignored, caplog):
    data = corpus((0, 1, "A"))
    assert sie.train(data, engine=engine, dev=data).labels == ("A",)
    assert caplog.text.count(f"The {engine} engine makes no use of dev") == ignored


def test_data_without_entities_is_refused():
    with pytest.raises(sie.SieError, match="no entities"):
        sie.train(corpus(), engine="baseline")


def test_too_many_labels_are_refused():
    with pytest.raises(sie.SieError, match="501 labels"):
        sie.train(corpus(*((i, i + 1, str(i)) for i in range(501)), size=501), engine="baseline")


def test_of_overlapping_spans_the_longest_is_learnt(caplog):
    model = sie.train(corpus((0, 2, "A"), (1, 2, "B")), engine="baseline")
    assert model.predict([["w0", "w1", "w2"]]) == [["B-A", "I-A", "O"]]
    assert "Set aside 1 overlapping" in caplog.text
