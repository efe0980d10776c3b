import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.features.attributes import ORTHOGRAPHY, SPELLING, orthography, spelling
from sie.features.templates import Templates
from sie.kernels.hashing import KeyIndex

PLAIN = {"word": str, "lower": str.lower, "suffix2": lambda w: w.lower()[-2:] if w[1:] else None}
TEMPLATES = [(("word", 0),), (("suffix2", -2),), (("lower", 0), ("lower", 1))]


@given(st.lists(st.lists(st.text("aAéÉ", min_size=1, max_size=3), max_size=4), max_size=4))
def test_features_are_equal_just_where_their_strings_are(sentences):
    numbers, expected = {}, []
    for words in sentences:
        for at in range(len(words)):
            for template in TEMPLATES:
                values = [
                    PLAIN[name](words[at + shift]) if 0 <= at + shift < len(words) else "edge"
                    for name, shift in template
                ]
                key = (template, *values)
                expected.append(-1 if None in values else numbers.setdefault(key, len(numbers)))
    tokens = Tokens.from_lists(sentences)
    table = spelling(tokens.words.vocabulary)
    keys = Templates(TEMPLATES, SPELLING).keys(tokens, np.arange(len(tokens)), table)
    assert KeyIndex().add(keys).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("word", "classes"),
    [
        ("Éire", "capitalised"),
        ("IL-2", "capitalised upper_case has_digit alphanumeric has_hyphen"),
        ("mRNA", "mixed_case"),
        ("1984", "has_digit numeric"),
        ("XIV", "capitalised upper_case roman"),
        ("U.S.", "capitalised upper_case has_dot acronym"),
        ("J.", "capitalised upper_case has_dot lone_initial"),
        (",", "punctuation single_character"),
        ("www.a.org", "has_dot url"),
    ],
)
def test_orthographic_classes(word, classes):
    row = orthography(Column.from_strings([word]).vocabulary)[0]
    assert [name for name, on in zip(ORTHOGRAPHY, row, strict=True) if on] == classes.split()
