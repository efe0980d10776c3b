from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie.data.corpus import Corpus
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.model import Model
from sie.text.tokeniser import Tokeniser
from sie.uncertainty import most_uncertain


class Percentages:
    """An engine that finds each number, and is that many percent sure of it."""

    labels, columns = ("N",), ()

    def find(self, tokens, floor=None):
        words = enumerate(tokens.words.strings())
        sure = {i: int(w) / 100 for i, w in words if w.isdigit() and int(w) / 100 >= (floor or 0.5)}
        return TokenSpans.of([(i, i + 1, "N") for i in sure], list(sure.values()))


MODEL = Model(Percentages(), Tokeniser(), None, {})


def picked(count, *batches):
    return most_uncertain(MODEL, map(Corpus.from_texts, batches), count).texts()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["a 99", "a 60", "a b"], ["a 60"]),
        (["a 80", "a 40"], ["a 40"]),
        (["a 60 a a a a a a", "a 60"], ["a 60"]),
        (["a 60", "a 60 a 60 a 60"], ["a 60 a 60 a 60"]),
    ],
)
def test_doubtful_entities_and_near_misses_are_picked(texts, expected):
    assert picked(1, texts) == expected


def test_repeated_and_empty_texts_take_no_place():
    assert picked(3, ["a 50", "", "a 50"], ["a 50", "a 99"]) == ["a 50", "a 99"]
    assert picked(3, [""]) == picked(3) == []


@given(st.lists(st.lists(st.integers(50, 100), max_size=5), max_size=5), st.integers(1, 6))
def test_the_most_doubtful_come_in_input_order_however_they_are_batched(batches, count):
    distinct = list(dict.fromkeys(n for batch in batches for n in batch))
    expected = [str(n) for n in distinct if n in sorted(distinct)[:count]]
    assert picked(count, *[list(map(str, batch)) for batch in batches]) == expected


def test_sentences_are_picked_from_a_file_without_document_marks():
    tokens = Tokens.from_lists([["a", "99"], ["b", "55"], ["c"]])
    batch = Corpus.from_tokens(replace(tokens, documents=np.array([0, 3]), marked=False))
    chosen = most_uncertain(MODEL, [batch], 1)
    assert (chosen.ids, chosen.texts()) == (["2"], ["b 55"])
