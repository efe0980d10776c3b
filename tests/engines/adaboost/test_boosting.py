import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sie.data.tokens import Tokens
from sie.engines.adaboost.boosting import Booster
from sie.engines.adaboost.forest import Forest, Items
from sie.engines.adaboost.matrix import Matrix, Rows


def rows_of(x):
    return Rows.of_table(np.where(x, np.arange(x.shape[1]), -1).astype(np.int32))


def problem(seed, size, features, labels):
    """Features of all frequencies, and classes that depend on them with noise."""
    random = np.random.default_rng(seed)
    x = random.random((size, features)) < random.random(features) ** 2
    noise = random.normal(size=(size, labels + 1))
    target = (x @ random.normal(size=(features, labels + 1)) + noise).argmax(axis=1)
    matrix = Matrix(rows_of(x), features)
    return x[:, matrix.source], matrix, target, target[:, None] == np.arange(labels)


def paths(splits, x, depth):
    path = np.zeros(len(x), int)
    padded = np.column_stack([x, np.zeros(len(x), bool)])
    for level in range(depth):
        path += padded[np.arange(len(x)), splits[2**level - 1 + path]] * 2**level
    return path


def scores_of(booster, x):
    trees = zip(booster.splits, booster.leaves, strict=True)
    return sum(leaves[paths(splits, x, booster.depth)].astype(float) for splits, leaves in trees)


def sums(weights, positive, rows):
    return (weights * positive)[rows].sum(axis=0), (weights * ~positive)[rows].sum(axis=0)


def z_of(weights, positive, *parts):
    return 2 * sum(np.sqrt(np.multiply(*sums(weights, positive, rows))).sum() for rows in parts)


SMALL = st.integers(0, 999), st.integers(1, 40), st.integers(1, 8), st.integers(1, 3)
DEPTH = st.integers(1, 4)


@given(*SMALL, DEPTH)
def test_every_split_and_leaf_is_that_of_a_brute_force_search(seed, size, features, labels, depth):
    x, matrix, target, positive = problem(seed, size, features, labels)
    booster, delta = Booster(matrix, target, labels, depth), 1 / positive.size
    weights = np.full(positive.shape, 1 / positive.size)
    for done in range(4):
        booster.grow_to(done + 1)
        splits, leaves = booster.splits[-1], booster.leaves[-1]
        for level in range(depth):
            for node in range(2**level):
                here = paths(splits, x, level) == node
                z = [z_of(weights, positive, here & column, here & ~column) for column in x.T]
                z.append(z_of(weights, positive, here))  # -1 is no split
                assert z[splits[2**level - 1 + node]] == pytest.approx(min(z), abs=1e-5)
        leaf = paths(splits, x, depth)
        for number, values in enumerate(leaves):
            plus, minus = sums(weights, positive, leaf == number)
            assert values == pytest.approx(np.log((plus + delta) / (minus + delta)) / 2, abs=1e-5)
        weights *= np.exp(np.where(positive, -1, 1) * leaves[leaf])
        assert booster.z[-1] == pytest.approx(weights.sum(), rel=1e-5)
        weights /= weights.sum()


@pytest.mark.parametrize("labels", [1, 3])
@pytest.mark.parametrize(("sample", "rate"), [(0, 1.0), (200, 0.3)])
def test_training_error_is_at_most_the_product_of_the_z_values(labels, sample, rate):
    x, matrix, target, positive = problem(1, 1000, 40, labels)
    booster = Booster(matrix, target, labels, 3, rate=rate, sample=sample)
    for rounds in (1, 10, 100, 400):
        booster.grow_to(rounds)
        margins = np.where(positive, 1, -1) * scores_of(booster, x)
        assert np.mean(margins <= 0) <= np.prod(booster.z)
        assert np.exp(-margins).mean() == pytest.approx(np.prod(booster.z), rel=1e-3)
    assert max(booster.z) < 1 + 1e-6
    assert np.prod(booster.z) < 0.6


def test_growing_in_steps_gives_the_same_trees():
    _, matrix, target, _ = problem(2, 500, 30, 2)
    at_once, in_steps = (Booster(matrix, target, 2, 2, sample=100) for _ in range(2))
    at_once.grow_to(90)
    for rounds in (7, 69, 90):
        in_steps.grow_to(rounds)
    assert np.array_equal(at_once.splits, in_steps.splits)


@given(*SMALL, DEPTH)
def test_the_forest_scores_as_a_walk_down_every_tree_does(seed, size, features, labels, depth):
    x, matrix, target, _ = problem(seed, size, features, labels)
    booster = Booster(matrix, target, labels, depth)
    booster.grow_to(10)
    keys = np.arange(1, x.shape[1] + 1, dtype=np.uint64) << np.uint64(40)
    forest = Forest.of([booster], keys)
    new = np.random.default_rng(seed).random((30, x.shape[1])) < 0.5
    items = Items(np.arange(30), np.arange(1, 31), Rows.of_table(forest.index.find(keys * new)))
    found = forest.classify(Tokens.from_lists([["w"] * 30]), [items])
    assert found == pytest.approx(scores_of(booster, new), abs=1e-4)


def test_rare_and_repeated_features_are_dropped():
    x = np.array([[1, 1, 1, 1], [1, 1, 1, 1], [0, 1, 1, 1], [0, 0, 0, 1]], bool)
    assert Matrix(rows_of(x), 4, min_count=3).source.tolist() == [3, 1]
