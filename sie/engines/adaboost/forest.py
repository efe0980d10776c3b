"""Boosted trees at work: scores spans from left to right, each seeing the choices before it.

A tree is its all-absent leaf plus a rule a node: if the path leads here and the node's feature is
present, add the difference that makes. A rule is filed under the rarest feature it needs, so an
example meets only the trees that its own features touch.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.adaboost.boosting import Booster
from sie.engines.adaboost.matrix import Rows
from sie.engines.adaboost.options import MAX_DEPTH
from sie.kernels.arrays import row_of
from sie.kernels.hashing import KeyIndex, name_key
from sie.kernels.jit import Array, float_kernel, kernel
from sie.support import store

HISTORY = 3
"""Tokens on the left whose classes are features."""
NONE = -1
"""The class of a token that has been given none."""
_EDGE = -2
"""In place of a class, beyond the sentence. Like NONE, it is its own column of `history_keys`."""
_NO_TEST = -1
_CLASSIFIER, _TREE, _NO_LEAF, _YES_LEAF, _FILED_TEST, _OTHER_TESTS = range(6)
"""The columns of a rule before it is filed: its tree, the leaves that it tells apart, its tests."""


class Items(NamedTuple):
    """Token spans to classify, in order, with their features other than the history."""

    start: Array
    end: Array
    rows: Rows


class _Rules(NamedTuple):
    """Classifier `c` files rules `offsets[c, f]:offsets[c, f + 1]` under feature `f`.

    A rule adds its `values` if its other three `tests` hold: `2 f` for present, `2 f + 1` absent.
    `base` is [classifiers, scores]: the sum of the all-absent leaves.
    """

    base: Array
    offsets: Array
    tests: Array
    values: Array


def history_keys(classes: int) -> Array:
    """uint64 [HISTORY, classes + 2]: by distance and class, then for the edge, then for NONE."""
    names = [*range(classes), "edge", "none"]
    return np.array([[name_key(f"left {d} {n}") for n in names] for d in range(HISTORY)], np.uint64)


def gold_history(tokens: Tokens, classes: Array, count: int, start: Array) -> Array:
    """uint64 [start, HISTORY]: the keys of the history, given every token's class."""
    first = tokens.sentences[row_of(tokens.sentences, start)]
    left = start[:, None] - 1 - np.arange(HISTORY)
    seen = np.where(left >= first[:, None], classes[np.maximum(left, 0)], count)
    return history_keys(count)[np.arange(HISTORY), seen]


class Forest:
    """Classifiers whose scores, side by side, rank the classes.

    `keys` name the features, from the most frequent. `splits` is int32 [classifiers, rounds,
    nodes] and `leaves` float32 [classifiers, rounds, leaves, scores], laid out as in `trees`.
    Boosting overstates the odds, so a lead is divided by `temperature` to give log-odds.
    """

    def __init__(self, keys: Array, splits: Array, leaves: Array, temperature: float) -> None:
        self.keys, self.splits, self.leaves, self.temperature = keys, splits, leaves, temperature
        self.index = KeyIndex(keys)
        self.classes = leaves.shape[0] * leaves.shape[3]
        self.rounds, self.depth = splits.shape[1], splits.shape[2].bit_length()
        self._history = self.index.find(history_keys(self.classes))
        self._rules = _rules(splits, leaves, len(keys))

    @classmethod
    def of(
        cls,
        boosters: Sequence[Booster],
        keys: Array,
        temperature: float = 0.5,
        zero: int | None = None,
    ) -> "Forest":
        """`keys` name the matrix's features. A class that always scores 0 is put in at `zero`."""
        splits = np.array([booster.splits for booster in boosters])
        leaves = np.array([booster.leaves for booster in boosters])
        used = np.unique(splits[splits >= 0])
        splits = np.where(splits < 0, -1, np.searchsorted(used, splits)).astype(np.int32)
        leaves = leaves if zero is None else np.insert(leaves, zero, 0, axis=3)
        return cls(keys[used], splits, leaves, temperature)

    def classify(self, tokens: Tokens, batches: Iterable[Items], dependent: int = NONE) -> Array:
        """float32 [items, classes]; an item's class is its best. There is at least one batch.

        With `dependent`, a later class counts as NONE, and that class scores -inf after NONE.
        """
        classes, results = np.full(len(tokens), NONE, np.int32), []
        for items in batches:
            first = tokens.sentences[row_of(tokens.sentences, items.start)]
            results.append(_classify(self._rules, self._history, items, first, classes, dependent))
        return np.concatenate(results)

    def chance(self, lead: Array) -> Array:
        """The chance that a winner with that lead is right."""
        return 1 / (1 + np.exp(lead / -self.temperature))

    def state(self) -> store.State:
        return {name: getattr(self, name) for name in ("keys", "splits", "leaves", "temperature")}

    @classmethod
    def restore(cls, state: store.State, classifiers: int, scores: int) -> "Forest":
        store.expect(state, temperature=float)
        keys = store.array(state["keys"], np.uint64, None)
        splits = store.array(
            state["splits"], np.int32, classifiers, None, None, within=(-1, len(keys))
        )
        _, rounds, nodes = splits.shape
        store.require(nodes + 1 in [2 << level for level in range(MAX_DEPTH)])
        leaves = store.array(state["leaves"], np.float32, classifiers, rounds, nodes + 1, scores)
        store.require(state["temperature"] > 0)
        return cls(keys, splits, leaves, float(state["temperature"]))


@kernel
def _rules(splits: Array, leaves: Array, features: int) -> _Rules:
    """Makes a rule of each node that splits, and sorts them by counting.

    A rule's file is its classifier and the feature of its first test.
    """
    classifiers, rounds, nodes = splits.shape
    scores = leaves.shape[3]
    base = np.zeros((classifiers, scores), np.float32)
    found, count = np.empty((splits.size, _FILED_TEST + MAX_DEPTH), np.int64), 0
    files = features + 1  # For each classifier, with one that marks the end of its last.
    free = np.zeros(classifiers * files + 1, np.int64)
    for classifier in range(classifiers):
        for tree in range(rounds):
            for k in range(scores):
                base[classifier, k] += leaves[classifier, tree, 0, k]
            bit = 1  # That of the node's level, in a path.
            for node in range(nodes):
                bit <<= node + 1 == 2 * bit
                if splits[classifier, tree, node] >= 0:
                    rule, path = found[count], node + 1
                    rule[_CLASSIFIER], rule[_TREE] = classifier, tree
                    rule[_NO_LEAF], rule[_YES_LEAF] = path - bit, path
                    _tests(splits[classifier, tree], path, rule[_FILED_TEST:])
                    free[classifier * files + rule[_FILED_TEST] // 2 + 1] += 1
                    count += 1
    for file in range(len(free) - 1):
        free[file + 1] += free[file]
    offsets = free[:-1].copy().reshape(classifiers, files)
    tests = np.empty((count, MAX_DEPTH - 1), np.uint32)
    values = np.empty((count, scores), np.float32)
    for rule in found[:count]:
        file = rule[_CLASSIFIER] * files + rule[_FILED_TEST] // 2
        at, own = free[file], leaves[rule[_CLASSIFIER], rule[_TREE]]
        free[file] += 1
        for i in range(MAX_DEPTH - 1):
            tests[at, i] = rule[_OTHER_TESTS + i]
        for k in range(scores):
            values[at, k] = own[rule[_YES_LEAF], k] - own[rule[_NO_LEAF], k]
    return _Rules(base, offsets, tests, values)


@kernel
def _tests(splits: Array, path: int, tests: Array) -> None:
    """Fills in a path's tests up to its last present feature, the rarest present one first.

    Features are numbered from the most frequent. Spare places repeat the first test.
    """
    rarest = 0
    for level in range(MAX_DEPTH):
        bit = 1 << level
        feature = splits[bit - 1 + path % bit] if bit <= path else -1
        absent = path & bit == 0
        tests[level] = 2 * feature + absent if feature >= 0 else _NO_TEST
        if feature >= 0 and not absent and (tests[rarest] & 1 or tests[level] > tests[rarest]):
            rarest = level
    tests[0], tests[rarest] = tests[rarest], tests[0]
    for level in range(1, MAX_DEPTH):
        if tests[level] == _NO_TEST:
            tests[level] = tests[0]


@float_kernel
def _classify(
    rules: _Rules, history: Array, items: Items, first: Array, classes: Array, dependent: int
) -> Array:
    """Scores as in `Forest.classify`. Writes each item's class into its tokens' `classes` too.

    `history` has the feature numbers of `history_keys`, and `first` is where each item's sentence
    starts. `holds` says of every test whether the item in hand passes it.
    """
    (base, offsets, tests, values), (start, end, rows) = rules, items
    classifiers, scores = base.shape
    holds = np.empty(2 * offsets.shape[1], np.uint8)
    for test in range(len(holds)):
        holds[test] = test & 1
    present = np.empty(offsets.shape[1] + HISTORY, np.int64)
    fired = np.empty(len(tests) + 1, np.uint32)
    found = np.empty((len(start), classifiers * scores), np.float32)
    for item in range(len(start)):
        count = 0
        for i in range(rows.offsets[item], rows.offsets[item + 1]):
            present[count] = rows.items[i]
            count += 1
        for distance in range(HISTORY):
            left = start[item] - 1 - distance
            present[count] = history[distance, classes[left] if left >= first[item] else _EDGE]
            count += present[count] >= 0
        for i in range(count):
            holds[2 * present[i]], holds[2 * present[i] + 1] = 1, 0
        follows = start[item] > first[item] and classes[start[item] - 1] != NONE
        best = 0
        for c in range(classifiers):
            if c == dependent and not follows:
                found[item, c] = -np.inf
                continue
            hits = np.uint64(0)
            for i in range(count):
                low, high = offsets[c, present[i]], offsets[c, present[i] + 1]
                for rule in range(np.uint64(low), np.uint64(high)):
                    fired[hits] = rule
                    hits += np.uint64(
                        holds[tests[rule, 0]] & holds[tests[rule, 1]] & holds[tests[rule, 2]]
                    )
            for k in range(scores):
                score = base[c, k]
                for i in range(hits):
                    score += values[fired[i], k]
                found[item, c * scores + k] = score
                if score > found[item, best]:
                    best = c * scores + k
        for i in range(count):
            holds[2 * present[i]], holds[2 * present[i] + 1] = 0, 1
        for token in range(start[item], end[item]):
            classes[token] = NONE if NONE < dependent < best else best
    return found


@kernel
def winners(scores: Array) -> tuple[Array, Array]:
    """Each row's best class, and its lead over the next."""
    chosen, leads = np.empty(len(scores), np.int32), np.empty(len(scores), np.float32)
    for row in range(len(scores)):
        best, second = 0, -np.inf
        for k in range(1, scores.shape[1]):
            second = max(second, min(scores[row, k], scores[row, best]))
            if scores[row, k] > scores[row, best]:
                best = k
        chosen[row], leads[row] = best, scores[row, best] - second
    return chosen, leads
