"""The two filters in front of the lattice.

The first is the project's stop list. The second, the screen, is a logistic model of "is part of
an entity" that sees a token's spelling and its neighbours. Both are cross-fitted in training.
"""

from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.joint.features import SCREEN_REACH, Reading
from sie.engines.joint.linear import adagrad_step, exp, row_sum
from sie.features import filters
from sie.features.words import add_features, word_at
from sie.kernels.jit import Array, float_kernel, kernel
from sie.kernels.simd import LANES, aligned_zeros, load, save, spread
from sie.support.parallel import in_steps

FOLDS = LANES - 1
"""One pass trains a model a lane: one without each fold, and the last on everything."""
STOP = -100.0
"""The weight by which the screen also applies the stop list to new text."""
_STRICTEST = -4.0  # However easy the training entities are, a token with odds of 2% is kept.
_EPOCHS = 2
_RATE = 0.3
_SETTLED = 0.005  # A smaller error causes no update.


class Screen(NamedTuple):
    """A token is kept if the `weights` of its word features add up to `threshold` or more."""

    weights: Array
    threshold: float

    def kept(self, reading: Reading, shifts: Array) -> Array:
        """The positions of the tokens kept. One that is in a listed name always is."""
        return _kept(self, _Words.of(reading, shifts), reading.listed)


class _Words(NamedTuple):
    """`rows` are as `Reading.word_rows`. The screen reads the first of them, at their `shifts`."""

    rows: Array
    shifts: Array
    ids: Array
    sentences: Array

    @classmethod
    def of(cls, reading: Reading, shifts: Array) -> "_Words":
        return cls(reading.word_rows, shifts, reading.tokens.words.ids, reading.tokens.sentences)


class Task(NamedTuple):
    """For each token: whether it is part of an entity, its fold, and whether to learn from it."""

    positive: Array
    fold: Array
    kept: Array


class _Lanes(NamedTuple):
    """A model a lane, AdaGrad's sums of squares, and each token's score by its fold's model."""

    weights: Array
    squares: Array
    scores: Array


def stop_list(
    tokens: Tokens, positive: Array, fold: Array, metric: str, epsilon: float, cross_fit: bool
) -> tuple[Array, Array]:
    """Masks of the training tokens to keep, and of the words to stop in new text."""
    # Below a threshold of 0, a word is a sign of an entity.
    return filters.filter_tokens(
        tokens.words,
        positive,
        fold,
        metric,
        epsilon,
        cross_fit=cross_fit,
        folds=FOLDS,
        least_theta=0,
    )


def learn(
    reading: Reading,
    shifts: Array,
    size: int,
    task: Task,
    epsilon: float,
    random: np.random.Generator,
) -> tuple[Screen, Array]:
    """The screen that loses a share `epsilon` of the positives, and the tokens that it keeps."""
    if not epsilon:
        return Screen(np.zeros(size, np.float32), 0.0), task.kept
    words, scores = _Words.of(reading, shifts), np.zeros(len(reading.tokens), np.float32)
    lanes = _Lanes(aligned_zeros(size, LANES), np.ones(size, np.float32), scores)
    for rate in [_RATE] * _EPOCHS + [0.0]:
        for order in in_steps(random.permutation(len(words.sentences) - 1)):
            _learn(lanes, words, task, order, rate)
    lost = np.quantile(scores[task.positive & task.kept], epsilon, method="lower")
    threshold = min(float(lost), _STRICTEST)
    return Screen(lanes.weights[:, FOLDS].copy(), threshold), task.kept & (scores >= threshold)


@float_kernel
def _learn(models: _Lanes, words: _Words, task: Task, order: Array, rate: float) -> None:
    """For each token of the sentences in `order`, updates every lane but that of its own fold."""
    weights, squares, scores = models
    word_rows, shifts, ids, sentences = words
    positive, fold, kept = task
    rows, lanes = np.empty(len(shifts) + 1, np.int32), np.empty(LANES, np.float32)
    for sentence in order:
        first, last = sentences[sentence], sentences[sentence + 1]
        for token in range(first, last):
            if not kept[token]:
                continue
            count = add_features(word_rows, shifts, ids, (token, first, last), rows, 0)
            score = row_sum(weights, rows, 0, count, 0)
            save(lanes, 0, score)
            scores[token] = lanes[fold[token]]
            odds = exp(score)
            save(lanes, 0, odds / (odds + spread(1.0)) - spread(positive[token]))
            error = max(abs(lanes[FOLDS]), abs(lanes[fold[token] - 1]))
            if rate and error > _SETTLED:
                lanes[fold[token]] = 0
                save(lanes, 0, load(lanes, 0) * spread(rate))
                adagrad_step(weights, squares, rows, 0, count, lanes, error * error)


@kernel
def _kept(screen: Screen, words: _Words, listed: Array) -> Array:
    """Sums each distinct word's weights once for each place in the window."""
    weights, threshold = screen
    word_rows, shifts, ids, sentences = words
    places, outside = 2 * SCREEN_REACH + 1, len(word_rows) - 1
    sums = np.zeros((len(word_rows), places), np.float32)
    for word in range(len(word_rows)):
        for i in range(len(shifts)):
            if word_rows[word, i] >= 0:
                column = np.uint64(shifts[i] + SCREEN_REACH)
                sums[word, column] += weights[np.uint64(word_rows[word, i])]
    kept, count = np.empty(len(ids) + 1, np.int64), 0
    for sentence in range(len(sentences) - 1):
        first, last = sentences[sentence], sentences[sentence + 1]
        for token in range(first, last):
            score = np.float32(0)
            for place in range(places):
                row = word_at(ids, token + place - SCREEN_REACH, first, last, outside)
                score += sums[row, place]
            kept[count] = token
            count += (score >= threshold) | (listed[token] != 0)
    return kept[:count]
