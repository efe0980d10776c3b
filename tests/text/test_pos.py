import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.formats import read_pos
from sie.text import pos

GRAMMAR = [
    "the/D dog/N can/M walk/V ./P",
    "the/D can/N rolled/V ./P",
    "a/D walk/N helped/V ./P",
    "cats/N can/M jump/V ./P",
] * 12


def tagged(sentences):
    rows = [[token.split("/") for token in sentence.split()] for sentence in sentences]
    tokens = Tokens.from_lists([[word for word, _ in row] for row in rows])
    return pos.with_tags(tokens, Column.from_strings([tag for row in rows for _, tag in row]))


def arbitrary(count=400):
    """Sentences whose tags can be remembered but not predicted."""
    random = np.random.default_rng(0)
    words = ["".join(row) for row in random.choice(list("abcdefghij"), (count, 8))]
    return [f"the/D {word}/{random.choice(list('XY'))} ./P" for word in words]


@pytest.fixture(scope="module")
def tagger():
    return pos.train(tagged(GRAMMAR))


def test_context_settles_an_ambiguous_word(tagger):
    tokens = Tokens.from_lists([["a", "can", "helped", "."], ["the", "cats", "can", "walk", "."]])
    assert "".join(tagger.tag(tokens).strings()) == "DNVPDNMVP"


@given(st.lists(st.lists(st.sampled_from(["the", "can", "walk", "new", "é", "."]), max_size=6)))
def test_a_sentence_gets_the_same_tags_in_any_batch(tagger, sentences):
    alone = [tag for words in sentences for tag in tagger.tag(Tokens.from_lists([words])).strings()]
    assert tagger.tag(Tokens.from_lists(sentences)).strings() == alone


def test_a_stored_tagger_tags_alike(tagger, tmp_path):
    tagger.save(tmp_path / "tagger")
    assert pos.PosTagger.load(tmp_path / "tagger").accuracy(tagged(GRAMMAR)) == 100


def test_a_tag_outside_the_tag_set_is_refused_on_loading(tagger):
    with pytest.raises(ValueError, match="inconsistent"):
        pos.PosTagger.restore(tagger.state() | {"sure": tagger.sure + 100})


@pytest.mark.parametrize("retokenised", [False, True])
def test_text_shared_with_the_pos_corpus_is_tagged_no_better_than_new_text(retokenised):
    source, tokens = tagged(arbitrary()), tagged(arbitrary())
    if retokenised:
        source = tagged([sentence.replace("the/D", "th/D e/D") for sentence in arbitrary()])
    tagger = pos.train(source)

    def right(tags):
        return np.mean(tags.keys()[1::3] == tokens.columns["pos"].keys()[1::3])

    assert right(tagger.tag(tokens)) > 0.9
    assert right(pos.tag_for_training(tokens, tagger, source)) < 0.6


def test_the_input_keeps_its_tags_only_where_they_are_of_the_corpus_s_kind():
    tagger = pos.prepare(tagged(GRAMMAR))[1]
    given_tags = tagged(["the/N dog/N", "the/DET dog/N", "the/_ dog/_"])
    assert "".join(tagger.column(given_tags).strings()) == "NNDNDN"


def test_a_tagger_from_a_pos_corpus_overrides_the_input_s_tags(tagger):
    assert tagger.column(tagged(["the/N dog/N"])).strings() == ["D", "N"]


def test_a_column_of_too_many_values_is_no_pos_column(caplog):
    tokens = tagged([f"w/{number}" for number in range(pos.tagger.MAX_TAGS + 1)])
    prepared, tagger = pos.prepare(tokens)
    assert (tagger, prepared.columns) == (None, {})
    assert "Ignored the POS column" in caplog.text
    with pytest.raises(sie.SieError, match="501 different tags"):
        pos.train(tokens)


@pytest.mark.parametrize("files", ["genia-pos/{}.tsv", "conll2000/{}.txt"])
def test_accuracy_is_at_least_97_percent(corpora, files):
    train, test = (read_pos(corpora / files.format(split)) for split in ("train", "test"))
    assert pos.train(train).accuracy(test) >= 97
