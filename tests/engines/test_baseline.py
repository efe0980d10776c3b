import pytest

import sie
from sie.data.corpus import Corpus
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    sentences = ["New York", "New York City Ballet", "Jordan", "Jordan", "Jordan", "May", "May I"]
    spans = [(0, 2, "LOC"), (2, 6, "ORG"), (6, 7, "LOC"), (7, 8, "PER"), (8, 9, "PER")]
    tokens = Tokens.from_lists([sentence.split() for sentence in sentences])
    path = tmp_path_factory.mktemp("baseline") / "model.sie"
    corpus = Corpus.from_tokens(tokens, TokenSpans.of([*spans, (9, 10, "PER")]))
    sie.train(corpus, engine="baseline").save(path)
    return sie.load(path)


def test_the_longest_match_wins(model):
    assert [e.text for e in model.tag("New York City Ballet left New York City")] == [
        "New York City Ballet",
        "New York",
    ]


def test_a_name_gets_its_most_frequent_label(model):
    assert model.predict([["Jordan"]]) == [["B-PER"]]


def test_a_match_stays_in_its_sentence(model):
    assert model.predict([["New"], ["York"], []]) == [["O"], ["O"], []]


def test_a_name_that_is_often_no_entity_has_less_confidence(model):
    may, york = model.tag("May in New York")
    assert 0 < may.confidence < york.confidence < 1
