import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie.data.spans import TokenSpans
from sie.engines.svm.matcher import Boundaries, Matcher


def boundaries(rows):
    token, task, confidence = np.array(sorted(rows)).reshape(-1, 3).T
    return Boundaries(token.astype(np.int64), task.astype(np.int64), confidence.astype(np.float32))


def test_the_paper_s_example_chooses_kappa_b_enhancer():
    matcher = Matcher(("DNA",), np.array([[0.10, 0.33, 0.28]], np.float32))
    found = boundaries([(0, 0, 0.23), (1, 0, 0.10), (1, 1, 0.12), (2, 1, 0.34)])
    scores = matcher.pairs(found, np.array([0, 3]))[1]
    assert scores == pytest.approx([0.009108, 0.021896, 0.0012, 0.01122])
    assert list(matcher.match(found, np.array([0, 3]))) == [(0, 3, "DNA")]


def test_a_length_unseen_in_training_can_be_found():
    matcher = Matcher.learn(TokenSpans.of([(0, 1, "A")]))
    found = boundaries([(0, 0, 0.9), (4, 1, 0.9)])
    assert list(matcher.match(found, np.array([0, 5]))) == [(0, 5, "A")]


def test_candidates_grow_in_step_with_a_sentence_full_of_boundaries():
    matcher, size = Matcher.learn(TokenSpans.of([(0, 30, "A")])), 20_000
    found = boundaries([(token, task, 0.5) for token in range(size) for task in (0, 1)])
    assert len(matcher.pairs(found, np.array([0, size]))[0]) <= matcher.reach * size


@given(st.sets(st.tuples(st.integers(0, 11), st.integers(0, 3))), st.integers(0, 12))
def test_the_best_pairs_within_a_sentence_win(cells, cut):
    random = np.random.default_rng(len(cells))
    sure = {cell: random.uniform(0.1, 1) for cell in sorted(cells)}
    matcher = Matcher(("A", "B"), random.uniform(0.1, 1, (2, 12)).astype(np.float32))
    pairs = [
        (sure[a, task] * sure[b, other] * matcher.lengths[task // 2, b - a], a, b + 1, task // 2)
        for a, task in cells
        for b, other in cells
        if task % 2 == 0 and other == task + 1 and a <= b and (a < cut) == (b < cut)
    ]
    expected = []
    for _, start, end, label in sorted(pairs, reverse=True):
        if all(end <= a or b <= start for a, b, _ in expected):
            expected.append((start, end, "AB"[label]))
    found = boundaries([(*cell, confidence) for cell, confidence in sure.items()])
    assert list(matcher.match(found, np.array([0, cut, 12]))) == sorted(expected)
