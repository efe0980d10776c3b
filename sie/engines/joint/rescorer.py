"""The second pass: a softmax over each likely span's labels and "no entity".

It starts from the lattice's log odds and corrects them by the span as a whole, and by the labels
of other mentions and neighbours. It learns from lattices that had not seen the spans' documents,
so its probabilities are calibrated.
"""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.context import DOCUMENT, SOURCES, TOPIC, Context, context_of, write_votes
from sie.engines.joint.dense import PLACES, add_scores, pool
from sie.engines.joint.features import Reading
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.linear import STEP, add_known, add_rows, exp, fetch_rows
from sie.engines.joint.span_features import FEATURES, write_keys
from sie.kernels.hashing import find_all
from sie.kernels.jit import Array, float_kernel, inline
from sie.kernels.simd import LANES, load, save, spread, total

# The inputs that have one weight for all labels. These differ by label: the log of its share of
# the span's probability, its probability, and each source's vote for it.
LOG_SHARE, CHANCE, VOTES = range(3)
BY_LABEL = VOTES + SOURCES
# These do not: 1, the log odds of an entity, and for each source how far it finds any entity and
# whether it is there at all.
ONE, LOG_ODDS, SUPPORT, PRESENCE = range(4)
COMMON = SUPPORT + 2 * SOURCES
SHARED = BY_LABEL + COMMON

_LEAST = 1e-4  # The floor of a probability under a logarithm.
_LOG_LEAST = np.log(np.float32(_LEAST))
_PRIOR = np.float32(0.5)  # Votes for nothing, so that one weak voter counts for little.
_BLOCK = 16  # spans


class Rescorer(NamedTuple):
    """`slots` are a KeyIndex's, and number the `weights` [features, labels padded]. Those are int16
    once trained; `shared` [SHARED] and `dense` are float32.

    With all of them 0, the lattice's probabilities come out as they went in.
    """

    slots: Array
    weights: Array
    shared: Array
    dense: Array


class Inputs(NamedTuple):
    """The float32 inputs of some spans: [spans, BY_LABEL, labels padded] and [spans, COMMON]."""

    by_label: Array
    common: Array


class Scratch(NamedTuple):
    """Room for the work on one span."""

    votes: Array
    voters: Array
    pooled: Array
    chances: Array


@inline
def inputs_for(spans: int, width: int) -> Inputs:
    by_label = np.zeros((spans, BY_LABEL, width), np.float32)
    return Inputs(by_label, np.empty((spans, COMMON), np.float32))


@inline
def scratch_for(reading: Reading, width: int) -> Scratch:
    return Scratch(
        np.empty((SOURCES, width), np.float32),
        np.empty(SOURCES, np.float32),
        np.empty((PLACES, reading.text.vectors.shape[1]), np.float32),
        np.empty(width, np.float32),
    )


@inline
def write_inputs(
    reading: Reading, context: Context, span: int, scratch: Scratch, inputs: Inputs, row: int
) -> None:
    (by_label, common), chances = inputs, context.spans.chances
    votes, voters = scratch.votes, scratch.voters
    labels, width, entity = chances.shape[1], by_label.shape[2], np.float32(0)
    for label in range(labels):
        entity += chances[span, label]
    log_entity, log_none = np.log(entity), np.log(max(np.float32(1) - entity, np.float32(_LEAST)))
    common[row, ONE], common[row, LOG_ODDS] = 1, log_entity - log_none
    for label in range(labels):
        by_label[row, CHANCE, label] = chance = chances[span, label]
        log_chance = np.log(chance) if chance > _LEAST else _LOG_LEAST
        by_label[row, LOG_SHARE, label] = log_chance - log_entity
    write_votes(reading, context, span, votes, voters)
    for source in range(SOURCES):
        cast = np.float32(0)
        for lane in range(0, width, LANES):
            cast += total(load(votes, source * width + lane))
        mean, scale = spread(cast / np.float32(labels)), spread(np.float32(1) / (cast + _PRIOR))
        for lane in range(0, width, LANES):
            vote = (load(votes, source * width + lane) - mean) * scale
            save(by_label, (row * BY_LABEL + VOTES + source) * width + lane, vote)
        places = cast if source == TOPIC else voters[source]
        common[row, SUPPORT + 2 * source] = cast / (places + _PRIOR)
        common[row, PRESENCE + 2 * source] = voters[source] / (voters[source] + _PRIOR)


@inline
def start_scores(
    dense: Array, reading: Reading, context: Context, span: int, scratch: Scratch
) -> None:
    """Sets `scratch.chances` to the scores from a span's word vectors, if there are any."""
    for lane in range(0, len(scratch.chances), LANES):
        save(scratch.chances, lane, spread(0.0))
    if len(reading.text.vectors):
        document, spans = context.places[span, DOCUMENT], context.spans
        bounds = reading.documents[document], reading.documents[document + 1]
        pool(reading.text, (spans.start[span], spans.end[span]), bounds, scratch.pooled)
        for place in range(PLACES):
            add_scores(dense, place, scratch.pooled, place, scratch.chances)


@inline
def finish_scores(shared: Array, inputs: Inputs, row: int, labels: int, scores: Array) -> None:
    """Adds the terms of the `shared` weights to `scores`, and turns them into probabilities."""
    (by_label, common), width = inputs, len(scores)
    entity = common[row, LOG_ODDS]
    for j in range(COMMON):
        entity += shared[BY_LABEL + j] * common[row, j]
    for lane in range(0, width, LANES):
        first = row * BY_LABEL * width + lane
        score = load(scores, lane) + spread(entity) + load(by_label, first + LOG_SHARE * width)
        for j in range(BY_LABEL):
            score = score + spread(shared[j]) * load(by_label, first + j * width)
        save(scores, lane, exp(score))
    whole = np.float32(1)
    for label in range(labels):
        whole += scores[label]
    for lane in range(0, width, LANES):
        save(scores, lane, load(scores, lane) / spread(whole))


@inline
def rescored(model: Rescorer, reading: Reading, spans: Proposals) -> Array:
    """float32 [spans, labels]."""
    (count, labels), width = spans.chances.shape, model.weights.shape[1]
    context, found = context_of(reading, spans, width), np.empty((count, labels), np.float32)
    inputs, scratch = inputs_for(_BLOCK, width), scratch_for(reading, width)
    keys, features = np.empty(_BLOCK * FEATURES, np.uint64), np.empty(_BLOCK * FEATURES, np.int32)
    ends = np.zeros(_BLOCK + 1, np.int64)
    for first in range(0, count, _BLOCK):
        size = min(_BLOCK, count - first)
        for row in range(size):
            write_keys(reading, context, first + row, keys, row * FEATURES)
        find_all(model.slots, keys, size * FEATURES, features)
        for row in range(size):
            end = add_known(features, row * FEATURES, (row + 1) * FEATURES, features, ends[row])
            fetch_rows(model.weights, features, ends[row], end)
            ends[row + 1] = end
            write_inputs(reading, context, first + row, scratch, inputs, row)
        for row in range(size):
            start_scores(model.dense, reading, context, first + row, scratch)
            add_rows(model.weights, features, ends[row], ends[row + 1], STEP, scratch.chances, 0)
            finish_scores(model.shared, inputs, row, labels, scratch.chances)
            for label in range(labels):
                found[first + row, label] = scratch.chances[label]
    return found


rescored_chances = float_kernel(rescored)
