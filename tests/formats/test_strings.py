import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sie.formats.common.strings import listed, numbers, rows

AWKWARD = st.sampled_from('",\\\n\x00\x85\u2028\ud83dé😀 ')
TEXTS = st.lists(st.text(AWKWARD | st.characters(codec="utf-8"), max_size=6))


def each(strings):
    return [strings.data[a:b].tobytes().decode() for a, b in zip(*strings[1:], strict=True)]


@given(TEXTS)
def test_any_strings_come_back_from_json_a_line_each(texts):
    lines = rows(b'"', listed(texts), b'"\n').tobytes().decode().splitlines()
    assert list(map(json.loads, lines)) == texts


@given(TEXTS)
def test_plain_strings_are_utf_8_with_half_pairs_replaced(texts):
    assert each(listed(texts, json=False)) == [text.replace("\ud83d", "\ufffd") for text in texts]


@given(st.lists(st.integers(0, 10**10)))
def test_numbers_are_written_as_python_writes_them(values):
    assert each(numbers(np.array(values, np.int64))) == list(map(str, values))
    assert each(numbers(np.array(values) / 1e4, 4)) == [f"{value / 1e4:.4f}" for value in values]
