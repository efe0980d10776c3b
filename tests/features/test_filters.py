import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from sie.features.filters import Counts, WordScores, score

TOKENS = st.lists(
    st.tuples(st.integers(0, 7), st.booleans(), st.integers(0, 2)), min_size=1, max_size=80
)
METRICS = st.sampled_from(["ic", "cc", "or"])


def scored(tokens, metric):
    words, positive, fold = map(np.array, zip(*tokens, strict=True))
    return WordScores(Counts.of(words, 8, positive, fold, 3), metric), words, positive, fold


def test_the_metrics_follow_their_formulas_and_rank_negative_words_first():
    positive, total = np.array([1, 30, 0]), np.array([900, 100, 0])
    assert score("ic", positive, total)[1] == pytest.approx(-0.1 * math.log(0.1))
    assert score("or", positive, total, 0.5)[0] == pytest.approx(math.log(899.5 / 1.5))
    root = math.sqrt(chi2_contingency([[1, 899], [30, 70]], correction=False).statistic)
    assert score("cc", positive, total).tolist() == pytest.approx([root, -root, -np.inf])


def test_the_correlation_coefficient_does_not_overflow_on_large_counts():
    positive, total = np.array([1, 30]), np.array([900, 100])
    large = score("cc", positive * 10**6, total * 10**6)
    assert large == pytest.approx(1000 * score("cc", positive, total))


@given(TOKENS, METRICS)
def test_the_curve_gives_the_rates_of_cross_fitted_filtering(tokens, metric):
    scores, words, positive, fold = scored(tokens, metric)
    curve = scores.curve()
    for theta, psi, lost in zip(curve.theta, curve.psi, curve.psi_positive, strict=True):
        removed = ~scores.kept(theta, words, fold)
        assert psi == pytest.approx(removed.mean())
        assert lost == pytest.approx(removed[positive].sum() / max(positive.sum(), 1))


@given(TOKENS, METRICS, st.floats(0.001, 0.9))
def test_the_threshold_removes_the_most_that_epsilon_allows(tokens, metric, epsilon):
    scores, words, positive, fold = scored(tokens, metric)

    def allowed(theta):
        masks = (scores.kept(theta, words, fold, cross_fit) for cross_fit in (True, False))
        return all((~kept[positive]).sum() / max(positive.sum(), 1) < epsilon for kept in masks)

    curve = scores.curve()
    assert curve.threshold(epsilon) == min(filter(allowed, curve.theta))


@given(TOKENS, METRICS)
def test_an_epsilon_of_zero_removes_nothing(tokens, metric):
    scores = scored(tokens, metric)[0]
    assert not scores.stop_words(scores.curve().threshold(0)).any()


def test_cross_fitting_keeps_a_rare_negative_word_that_in_sample_filtering_drops():
    scores, words, _, fold = scored(
        [(0, False, 0), (0, False, 1), (1, False, 1), (2, True, 2)], "or"
    )
    assert scores.kept(0, words, fold).tolist() == [False, False, True, True]
    assert scores.kept(0, words, fold, cross_fit=False).tolist() == [False, False, False, True]
