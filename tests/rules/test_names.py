import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Zyxo", "Zyxo's (Zyxo) Zyxo-based Zyxo™ Zyxo¹", ["Zyxo"] * 5),
        ("Zyxo", "Zyxos NeoZyxo Zyxo2 Zyxó", []),
        ("Zyxo", "ZYXO, not zyxo", ["ZYXO"]),
        ("Zyxo", "we met zyxo", ["zyxo"]),
        ("gout", "Gout, GOUT, gout", ["Gout", "GOUT", "gout"]),
        ("WHO", "Who is the WHO? who", ["WHO"]),
        ("US", "tell us", []),
        ("KESTREL MILLS", "At Kestrel Mills", ["Kestrel Mills"]),
        ("Kestrel Mills", "Kestrel\r\n  Mills", ["Kestrel\r\n  Mills"]),
        ("Kestrel  Mills ", "Kestrel\xa0Mills", ["Kestrel\xa0Mills"]),
        ("Kestrel Mills", "Kestrel\n\nMills. KestrelMills. Kestrel, Mills", []),
        ("Kestrel", "Kes-\ntrel Kes\xadtrel", ["Kes-\ntrel", "Kes\xadtrel"]),
        ("Kestrel", "Kes\xad\ntrel", ["Kes\xad\ntrel"]),
        ("Ann", "Ann-\nual", []),
        ("Coca-Cola", "Coca\u2011\nCola", ["Coca\u2011\nCola"]),
        ("Anna", "Ann A", []),
        ("Don", "Don't, Don’T, Don'then", ["Don"]),
        ("AT&T", "AT & T", ["AT & T"]),
        ("Acme Inc. Holdings", "Acme Inc. Holdings", ["Acme Inc. Holdings"]),
        ("O'Neil", "O’Neil", ["O’Neil"]),
        ("Griffin", "\ufeffGri\ufb03n\u200b.", ["Gri\ufb03n"]),
        ("Straße", "STRASSE", ["STRASSE"]),
        ("北京", "我在北京大学", ["北京"]),
        ("007", "007 7 0077", ["007"]),
        (" ", "a b", []),
    ],
)
def test_names_are_found_as_a_reader_would(found, name, text, expected):
    assert [text for text, _ in found({"X": {"names": [name]}}, text)] == expected


@pytest.mark.parametrize("name", ["Café Müller", "がぎ", "삼성", "Nguyễn"])
def test_names_are_found_in_either_unicode_form(found, name):
    apart = unicodedata.normalize("NFD", name)
    assert found({"X": {"names": [name]}}, f"({apart})") == [(apart, "X")]
    assert found({"X": {"names": [apart]}}, f"({name})") == [(name, "X")]


def test_no_name_reaches_into_the_next_document(found):
    assert not found({"X": {"names": ["Kestrel Mills"]}}, "At Kestrel", "Mills shut")


def test_the_longest_wins_and_then_the_first_label(found):
    rules = {"Z": {"names": ["Al Bo", "Cy"]}, "A": {"names": ["Cy", "Bo Didley"]}}
    assert found(rules, "Cy, Al Bo Didley") == [("Cy", "Z"), ("Bo Didley", "A")]


phrases = st.lists(st.sampled_from(["a", "b", "ab", "."]), min_size=1, max_size=3).map(" ".join)


@given(phrases, st.lists(phrases, max_size=8).map(" ".join))
def test_a_name_is_found_where_a_plain_search_finds_it(found, name, text):
    expected = re.findall(rf"(?<!\S){re.escape(name)}(?!\S)", text)
    assert [text for text, _ in found({"X": {"names": [name]}}, text)] == expected
