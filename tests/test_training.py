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
    ],
)
def test_a_wrong_setting_is_named(keywords, message):
    with pytest.raises(sie.SieError, match=message):
        sie.train(corpus((0, 1, "A")), **keywords)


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
