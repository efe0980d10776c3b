import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sie.rules import patterns
from sie.rules.patterns import Pattern

EMAIL = r"[\w.]+@[\w.]+\w"
atoms = st.sampled_from(["a", "[ab]", "[^c]", r"\w", "@", ".", "(a)", "(?i:B)", "(?:a|b@)"])
repeats = st.sampled_from(["", "+", "*", "+?", "{2,}", "?"])
edges = st.sampled_from(["", "", r"\b", "^", "(?<!a)", "(?=b)", "$"])


@settings(max_examples=300)
@given(edges, st.lists(st.tuples(atoms, repeats), min_size=1, max_size=4), edges, st.data())
def test_a_pattern_finds_what_python_finds(before, parts, after, data):
    source = before + "".join(map("".join, parts)) + after
    runs = st.lists(st.sampled_from(["aaaaa", "abab", "b", "@", "c", "-"]), max_size=7)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(patterns, "LONG_RUN", 1)
        pattern = Pattern(source)
    text = "".join(data.draw(runs))
    assert list(pattern.spans(text)) == [m.span() for m in re.finditer(source, text) if m[0]]


@pytest.mark.parametrize("source", [EMAIL, rf"\b({EMAIL})\b", r"(?i)[a-z][\w.]*@\w+\.\w+"])
def test_a_run_of_a_million_characters_is_no_obstacle(found, source):
    """Python's own search would take hours."""
    text = "a." * 500_000 + " to ann@x.org"
    assert found({"EMAIL": {"regex": source}}, text) == [("ann@x.org", "EMAIL")]


def test_each_document_is_searched_alone(found):
    rules = {"X": {"regex": [r"^\d+$", r"a\s+b", r"(?<=\n)c"]}}
    assert found(rules, "1", "22", "a", "b", "c") == [("1", "X"), ("22", "X")]


def test_empty_matches_and_spaces_are_no_part_of_entities(found):
    assert found({"X": {"regex": r"\s*\d*"}}, "a  12 b") == [("12", "X")]


def test_a_compiled_pattern_keeps_its_flags(found):
    assert found({"X": {"regex": [re.compile("ab", re.I)]}}, "AB") == [("AB", "X")]
