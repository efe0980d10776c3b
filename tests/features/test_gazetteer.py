import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie import SieError
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.features.gazetteer import Gazetteer, read_names
from sie.support import store


def matches(names, *sentences):
    return list(Gazetteer.of(names).match(Tokens.from_lists([s.split() for s in sentences])))


def test_spacing_and_letter_case_do_not_matter():
    names = {"P": ["IL-2", "tumour necrosis factor - α", "ΟΔΟΣ"]}
    found = matches(names, "il - 2 or Tumour Necrosis Factor-Α οδος")
    assert found == [(0, 3, "P"), (4, 7, "P"), (7, 8, "P")]


def test_the_longest_name_wins_with_a_span_for_each_of_its_labels():
    names = {"ORG": ["New York", "York", "New York"], "LOC": ["New York", "New", " "]}
    assert matches(names, "in New York") == [(1, 3, "LOC"), (1, 3, "ORG")]


def test_a_match_stays_in_its_sentence():
    assert matches({"LOC": ["New York"]}, "in New", "York") == []


def test_a_very_long_name_matches():
    assert matches({"X": ["word " * 100]}, "a " + "word " * 100) == [(1, 101, "X")]


def test_an_empty_list_matches_nothing():
    assert matches({"X": []}, "a b") == matches({}, "a b") == []


@given(
    st.lists(st.text("aB ", max_size=14), max_size=8),
    st.lists(st.text("Ab", min_size=1, max_size=5), max_size=10),
    st.data(),
)
def test_matching_agrees_with_comparing_strings(names, words, data):
    cut = data.draw(st.integers(0, len(words)))
    names = [*names, "".join(words[cut : cut + 4])]
    known = {name.lower().replace(" ", "") for name in names}
    expected, start = [], 0
    while start < len(words):
        ends = [
            e for e in range(start + 1, len(words) + 1) if "".join(words[start:e]).lower() in known
        ]
        expected += [(start, end, "X") for end in ends[-1:]]
        start = max(ends, default=start + 1)
    assert matches({"X": names}, " ".join(words)) == expected


def test_names_taken_from_spans_are_looked_up_whole():
    tokens = Tokens.from_lists([["New", "York", "or", "new", "york", "city"]])
    gazetteer = Gazetteer.of_spans(tokens, TokenSpans.of([(0, 2, "LOC")]))
    rows, labels = gazetteer.look_up(tokens, np.array([3, 3, 4]), np.array([6, 5, 5]))
    assert (rows.tolist(), labels.tolist()) == ([1], [0])


def test_a_stored_gazetteer_matches_the_same_and_a_wrong_one_is_refused():
    state = Gazetteer.of({"A": ["x"], "B": ["some longer name"]}).state()
    restored = store.loads(store.dumps(state, "g"), "g", Gazetteer.restore, "file")
    assert list(restored.match(Tokens.from_lists([["Some", "longer", "name"]]))) == [(0, 3, "B")]
    with pytest.raises(SieError, match="altered"):
        store.loads(store.dumps({**state, "labels": ["A"]}, "g"), "g", Gazetteer.restore, "file")


def test_a_file_may_have_a_byte_order_mark_any_line_ends_and_blank_lines(tmp_path):
    (tmp_path / "names").write_bytes("\ufeffSão Paulo\r\n\r\n  Oslo \rRome".encode())
    assert read_names(tmp_path / "names") == ["São Paulo", "Oslo", "Rome"]


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16", 1)])
def test_another_encoding_is_refused_with_its_line(tmp_path, encoding, line):
    (tmp_path / "names").write_bytes("Oslo\nSão Paulo\n".encode(encoding))
    with pytest.raises(SieError, match=f"names:{line}: is not UTF-8"):
        read_names(tmp_path / "names")


def test_a_file_without_names_is_refused(tmp_path):
    (tmp_path / "names").write_text(" \n")
    with pytest.raises(SieError, match="has no names"):
        read_names(tmp_path / "names")
