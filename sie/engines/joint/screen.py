"""The two filters in front of the lattice.

The first is the project's stop list. The second, the screen, is a logistic model of "is part of
an entity" that sees a token's spelling and its neighbours. Both are cross-fitted in training.
"""

from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.joint.features import Reading
from sie.engines.joint.linear import descend, exp, total
from sie.features import filters
from sie.features.words import add_features, word_at
from sie.kernels.jit import Array, float_kernel, kernel
from sie.kernels.simd import LANES, aligned_zeros, load, save, spread

FOLDS = LANES - 1
"""One pass trains a model a lane: one without each fold, and the last on everything."""
STOP = -100.0
"""The weight by which the screen also applies the stop list to new text."""
_STRICTEST = -4.0  # However easy the training entities are, a token with odds of 2% is kept.
_EPOCHS = 2
_RATE = 0.3


class Screen(NamedTuple):
    """A token is kept if the `weights` of its word features add up to `threshold` or more."""

    weights: Array
    threshold: float

    def kept(self, reading: Reading, shifts: Array) -> Array:
        """The positions of the tokens kept. One that is in a listed name always is."""
        words = (reading.word_rows, shifts, reading.tokens.words.ids, reading.tokens.sentences)
        return _kept(self.weights, self.threshold, *words, reading.listed)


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
    positive: Array,
    fold: Array,
    kept: Array,
    epsilon: float,
    random: np.random.Generator,
) -> tuple[Screen, Array]:
    """The screen that loses a share `epsilon` of the positives, and what it keeps of `kept`."""
    if not epsilon:
        return Screen(np.zeros(size, np.float32), 0.0), kept
    tokens, word_rows = reading.tokens, reading.word_rows
    weights, squares = aligned_zeros(size, LANES), np.full(size, 1.0, np.float32)
    scores = np.zeros(len(tokens), np.float32)
    data = (word_rows, shifts, tokens.words.ids, tokens.sentences, positive, fold, kept)
    for rate in [_RATE] * _EPOCHS + [0.0]:
        _epoch(weights, squares, *data, random.permutation(len(tokens.sentences) - 1), rate, scores)
    lost = np.quantile(scores[positive & kept], epsilon, method="lower")
    threshold = min(float(lost), _STRICTEST)
    return Screen(weights[:, FOLDS].copy(), threshold), kept & (scores >= threshold)


@float_kernel
def _epoch(
    weights: Array,
    squares: Array,
    word_rows: Array,
    shifts: Array,
    ids: Array,
    sentences: Array,
    positive: Array,
    fold: Array,
    kept: Array,
    order: Array,
    rate: float,
    scores: Array,
) -> None:
    """Updates every lane but that of the token's own fold, whose score goes to `scores`."""
    rows, lanes = np.empty(len(shifts) + 1, np.int32), np.empty(LANES, np.float32)
    for sentence in order:
        first, last = sentences[sentence], sentences[sentence + 1]
        for token in range(first, last):
            if not kept[token]:
                continue
            count = add_features(word_rows, shifts, ids, (token, first, last), rows, 0)
            score = total(weights, rows, 0, count, 0)
            save(lanes, 0, score)
            scores[token] = lanes[fold[token]]
            odds = exp(score)
            save(lanes, 0, odds / (odds + spread(1.0)) - spread(positive[token]))
            error = max(abs(lanes[FOLDS]), abs(lanes[fold[token] - 1]))
            if rate and error > 0.005:
                lanes[fold[token]] = 0
                save(lanes, 0, load(lanes, 0) * spread(rate))
                descend(weights, squares, rows, 0, count, lanes, error * error)


@kernel
def _kept(
    weights: Array,
    threshold: float,
    word_rows: Array,
    shifts: Array,
    ids: Array,
    sentences: Array,
    listed: Array,
) -> Array:
    """Sums each distinct word's weights once for each of the five places in the window."""
    sums = np.zeros((len(word_rows), 5), np.float32)
    for word in range(len(word_rows)):
        for i in range(len(shifts)):
            if word_rows[word, i] >= 0:
                sums[word, np.uint64(shifts[i] + 2)] += weights[np.uint64(word_rows[word, i])]
    kept, count = np.empty(len(ids) + 1, np.int64), 0
    for sentence in range(len(sentences) - 1):
        first, last = sentences[sentence], sentences[sentence + 1]
        for token in range(first, last):
            score = np.float32(0)
            for place in range(5):
                score += sums[word_at(ids, token + place - 2, first, last, len(sums) - 1), place]
            kept[count] = token
            count += (score >= threshold) | (listed[token] != 0)
    return kept[:count]
