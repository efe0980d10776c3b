"""Learns the second pass by AdaGrad, from spans that a lattice proposed in text it had not seen."""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.context import Context, context_of
from sie.engines.joint.dense import PLACES, step_down
from sie.engines.joint.features import Reading
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.linear import Dropout, adagrad_step, add_rows, drop_out, fetch_rows
from sie.engines.joint.pruning import packed
from sie.engines.joint.rescorer import (
    BY_LABEL,
    COMMON,
    SHARED,
    Inputs,
    Rescorer,
    finish_scores,
    inputs_for,
    scratch_for,
    start_scores,
    write_inputs,
)
from sie.engines.joint.span_features import FEATURES, write_keys
from sie.kernels.arrays import offsets_of
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, float_kernel
from sie.kernels.simd import LANES, aligned_zeros, load, padded, prefetch, spread, total
from sie.support.parallel import in_steps

_EPOCHS, _RATE, _SHARED_RATE, _DENSE_RATE, _DROPOUT = 3, 0.06, 0.25, 8.0, 0.3
_BY_ENTITY = 0.5  # As in `learner`.
_FIRST_DENSE_SQUARE = 100.0
_NEGLIGIBLE = 0.01
_EACH_PLACE = tuple(range(PLACES))
_FLOATS_A_LINE = 16


class Candidates(NamedTuple):
    """Span `i` has the features `features[offsets[i]:offsets[i + 1]]`.

    It has a `gold` label or -1, and its gradient has a float32 `importance`.
    """

    context: Context
    inputs: Inputs
    offsets: Array
    features: Array
    gold: Array
    importance: Array


class _Optimiser(NamedTuple):
    """AdaGrad's sums of squared gradients."""

    squares: Array
    shared_squares: Array
    dense_square: Array
    dropout: Dropout


def learn(
    reading: Reading, spans: Proposals, gold: Array, importance: Array, random: np.random.Generator
) -> tuple[KeyIndex, Rescorer]:
    """A rescorer, and the index that numbers its features. `gold` and `importance` are as in
    `Candidates`."""
    labels = spans.chances.shape[1]
    context, inputs, keys = described(reading, spans, padded(labels))
    index = KeyIndex(room=len(keys) // 6)
    numbers = index.add(keys).reshape(-1, FEATURES)
    del keys
    known = numbers >= 0
    candidates = Candidates(
        context, inputs, offsets_of(known.sum(axis=1)), numbers[known], gold, importance
    )
    model = Rescorer(
        index.slots,
        aligned_zeros(len(index), padded(labels)),
        np.zeros(SHARED, np.float32),
        np.zeros((PLACES, labels, reading.text.vectors.shape[1]), np.float32),
    )
    optimiser = _Optimiser(
        np.ones(len(index), np.float32),
        np.ones(SHARED, np.float32),
        np.full(1, _FIRST_DENSE_SQUARE, np.float32),
        Dropout.of(_DROPOUT, random),
    )
    for _ in range(_EPOCHS):
        optimiser = optimiser._replace(dropout=optimiser.dropout.anew())
        for order in in_steps(random.permutation(len(gold))):
            _learn(model, optimiser, reading, candidates, order)
    rows, weights = packed(model.weights, np.zeros(len(index), bool), _NEGLIGIBLE)
    index = KeyIndex(index.keys[rows])
    return index, model._replace(slots=index.slots, weights=weights)


@float_kernel
def described(reading: Reading, spans: Proposals, width: int) -> tuple[Context, Inputs, Array]:
    """Also returns FEATURES keys a span."""
    context, count = context_of(reading, spans, width), len(spans.start)
    inputs, scratch = inputs_for(count, width), scratch_for(reading, width)
    keys = np.empty(count * FEATURES, np.uint64)
    for span in range(count):
        write_keys(reading, context, span, keys, span * FEATURES)
        write_inputs(reading, context, span, scratch, inputs, span)
    return context, inputs, keys


@float_kernel
def _learn(
    model: Rescorer, optimiser: _Optimiser, reading: Reading, spans: Candidates, order: Array
) -> None:
    """An AdaGrad step on the log loss of each span in `order`."""
    _, weights, shared, dense = model
    squares, shared_squares, dense_square, dropout = optimiser
    context, inputs, offsets, features, gold, importance = spans
    (by_label, common), labels, width = inputs, dense.shape[1], weights.shape[1]
    scratch, active = scratch_for(reading, width), np.empty(FEATURES + 1, np.int32)
    step, slopes = np.zeros(width, np.float32), np.empty(SHARED, np.float32)
    for turn in range(len(order)):
        if turn + 3 < len(order):
            soon = order[turn + 1]
            prefetch(offsets, order[turn + 3])
            prefetch(features, offsets[order[turn + 2]])
            prefetch(features, offsets[order[turn + 2] + 1] - 1)
            fetch_rows(weights, features, offsets[soon], offsets[soon + 1])
            for at in range(0, BY_LABEL * width, _FLOATS_A_LINE):
                prefetch(by_label, soon * BY_LABEL * width + at)
            prefetch(common, soon * COMMON)
            prefetch(common, (soon + 1) * COMMON - 1)
        span = order[turn]
        count = drop_out(features, offsets[span], offsets[span + 1], dropout, active, 0)
        start_scores(dense, reading, context, span, scratch)
        add_rows(weights, active, 0, count, dropout.scale, scratch.chances, 0)
        finish_scores(shared, inputs, span, labels, scratch.chances)
        square = entity = np.float32(0)
        for label in range(labels):
            step[label] = (scratch.chances[label] - np.float32(gold[span] == label)) * importance[
                span
            ]
            square += step[label] * step[label]
            entity += step[label]
        for j in range(BY_LABEL):
            products, first = spread(0.0), (span * BY_LABEL + j) * width
            for lane in range(0, width, LANES):
                products = products + load(step, lane) * load(by_label, first + lane)
            slopes[j] = total(products)
        for j in range(COMMON):
            slopes[BY_LABEL + j] = entity * common[span, j]
        for j in range(SHARED):
            shared_squares[j] += slopes[j] * slopes[j]
            shared[j] -= np.float32(_SHARED_RATE) * slopes[j] / np.sqrt(shared_squares[j])
        for label in range(labels):
            step[label] = _RATE * (step[label] + _BY_ENTITY * entity)
        adagrad_step(weights, squares, active, 0, count, step, square + entity * entity)
        if len(reading.text.vectors):
            dense_square[0] += square
            size = _DENSE_RATE / np.sqrt(dense_square[0])
            step_down(dense, scratch.pooled, _EACH_PLACE, step, size)
