"""The two filters in front of the lattice.

The first is the project's stop list. The second, the screen, is a logistic model of "is part of
an entity" that sees a token's spelling and its neighbours. Both are cross-fitted in training.
`first_pass` applies them to new text.
"""

from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.joint.features import Text
from sie.engines.joint.linear import adagrad_step, add_rows, exp
from sie.engines.joint.templates import SCREEN, add_word_features
from sie.features import filters
from sie.kernels.jit import Array, float_kernel
from sie.kernels.simd import LANES, aligned_zeros, load, save, spread
from sie.support.parallel import in_steps

FOLDS = LANES - 1
"""One pass trains a model a lane: one without each fold, and the last on everything."""
STOP = -100.0
"""The weight by which the screen also applies the stop list to new text."""
NEVER = -1024.0
"""No token's score is so low."""
_HOPELESS = -4.0
_STRICTEST = -4.0  # However easy the training entities are, a token with odds of 2% is kept.
_EPOCHS = 2
# Later passes skip a token whose score is so right, and so far from the threshold.
_SURE, _CLEAR = 5.0, 1.0
_RATE = 0.3
_SETTLED = 0.005  # A smaller error causes no update.


class Screen(NamedTuple):
    """A token is kept if the `weights` of its word features add up to `threshold` or more.

    `hopeless` is the level of the third filter, which is part of `first_pass`.
    """

    weights: Array
    threshold: float
    hopeless: float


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
    text: Text, rows: Array, size: int, task: Task, epsilon: float, random: np.random.Generator
) -> tuple[Screen, Array]:
    """The screen that loses a share `epsilon` of the positives, and the tokens that it keeps.

    `rows` are the numbers of each word's features, which are below `size`.
    """
    if not epsilon:
        return Screen(np.zeros(size, np.float32), 0.0, NEVER), task.kept
    scores = np.zeros(len(text.ids), np.float32)
    lanes = _Lanes(aligned_zeros(size, LANES), np.ones(size, np.float32), scores)
    open_tokens = task
    for rate in [_RATE] * _EPOCHS + [0.0]:
        for order in in_steps(random.permutation(len(text.sentences) - 1)):
            _learn(lanes, text, rows, open_tokens, order, rate)
        lost = np.quantile(scores[task.positive & task.kept], epsilon, method="lower")
        threshold = min(float(lost), _STRICTEST)
        is_open = np.where(task.positive, scores < _SURE, scores > min(threshold - _CLEAR, -_SURE))
        open_tokens = task._replace(kept=task.kept & is_open)
    return Screen(lanes.weights[:, FOLDS].copy(), threshold, _HOPELESS), task.kept & (
        scores >= threshold
    )


@float_kernel
def _learn(models: _Lanes, text: Text, rows: Array, task: Task, order: Array, rate: float) -> None:
    """For each token of the sentences in `order`, updates every lane but that of its own fold."""
    weights, squares, scores = models
    ids, sentences = text.ids, text.sentences
    positive, fold, kept = task
    active, lanes = np.empty(SCREEN + 1, np.int32), np.empty(LANES, np.float32)
    for sentence in order:
        first, last = sentences[sentence], sentences[sentence + 1]
        for token in range(first, last):
            if not kept[token]:
                continue
            count = add_word_features(rows, 0, SCREEN, (token, first, last), ids, active, 0)
            save(lanes, 0, spread(0.0))
            add_rows(weights, active, 0, count, 1.0, lanes, 0)
            scores[token] = lanes[fold[token]]
            if not rate:
                continue
            odds = exp(load(lanes, 0))
            save(lanes, 0, odds / (odds + spread(1.0)) - spread(positive[token]))
            error = max(abs(lanes[FOLDS]), abs(lanes[fold[token] - 1]))
            if error > _SETTLED:
                lanes[fold[token]] = 0
                save(lanes, 0, load(lanes, 0) * spread(rate))
                adagrad_step(weights, squares, active, 0, count, lanes, error * error)
