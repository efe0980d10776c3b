import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.text.normalising import normal, normalised

BITS = [*"aeB-’“ﬁ\u0301\xad\u200b\u200c\u200d\nی👩\ud800\0", "-\n", "\u1112\u1161"]
WORDS = st.lists(st.sampled_from(BITS), max_size=6).map("".join)


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("Belgie\u0308", "België"),
        ("„O’Neill‟", '"O\'Neill"'),
        ("IL\u20112", "IL-2"),
        ("ﬁnanciële Ĳssel", "financiële IJssel"),
        ("\ufeffBrus\xads\u200be\u200dl\u2060", "Brussel"),
        ("e\u200b\u0301", "é"),
        ("Brus-\nsel", "Brussel"),
        ("BRUS\xad\r\n> SEL", "BRUSSEL"),
        ("Noord-\nHolland", "Noord-Holland"),
        ("e-\nmail", "e-mail"),
    ],
)
def test_what_reads_alike_is_one_word(typed, word):
    assert normal(typed) == word


@pytest.mark.parametrize(
    "word",
    ["–—«»…m²", "œuvre", "می\u200cخواهم", "क्\u200dष", "👩\u200d🔬", "❤\ufe0f\u200d🔥", "\u200b"],
)
def test_what_means_something_stays(word):
    assert normal(word) == word


@given(st.lists(WORDS, max_size=8))
def test_a_column_is_respelt_as_its_words_would_be(words):
    found = normalised(Tokens.from_lists([words])).words
    expected = Column.from_strings(list(map(normal, words)))
    assert found.ids.tolist() == expected.ids.tolist()
    assert found.vocabulary.strings == expected.vocabulary.strings


def test_training_tokens_and_given_tokens_meet_in_one_spelling():
    name = "Zoë"
    decomposed = unicodedata.normalize("NFD", name)
    for taught, asked in ((name, decomposed), (decomposed, name)):
        data = [(f"{taught} left", {"entities": [(0, len(taught), "PER")]})]
        model = sie.train(data, engine="baseline")
        assert model.predict([[asked, "came"]]) == [["B-PER", "O"]]
        assert model.annotate(sie.Corpus.from_texts([asked])).tokenised.words.strings() == [asked]


def test_a_format_1_model_keeps_the_spelling_that_it_may_have_learnt():
    tokeniser = sie.load(Path(__file__).parents[1] / "stored" / "1-baseline.sie").tokeniser
    tokens = tokeniser.normalised(Tokens.from_lists([["Zoe\u0308’s", "Ann\u200be"]]))
    assert tokens.words.strings() == ["Zoe\u0308’s", "Anne"]
