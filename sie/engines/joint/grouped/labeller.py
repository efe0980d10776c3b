"""Tells apart the labels of one group: a softmax over a whole span's features.

A feature has weights only for the labels that it was seen with, so the model's size follows that
of the data, not the number of labels.
"""

from typing import NamedTuple

import numpy as np

from sie.engines.joint import templates
from sie.engines.joint.context import Context, context_of
from sie.engines.joint.features import Reading
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.linear import exp
from sie.engines.joint.rescorer import Scratch, scratch_for, start_scores
from sie.engines.joint.span_features import FEATURES, write_keys
from sie.kernels.jit import Array, float_kernel, inline
from sie.kernels.simd import LANES, load, save

_SPELT = 4
"""The last words of a span, whose spelling is read."""
MOST_FEATURES = FEATURES + _SPELT * templates.WORD_FEATURES


class Weights(NamedTuple):
    """Feature `f` has the float32 `values[offsets[f]:offsets[f + 1]]` for those int16 `labels`.

    `group` is each label's, and `dense` is as in the second pass.
    """

    offsets: Array
    labels: Array
    values: Array
    dense: Array
    group: Array

    def times(self, factor: float) -> "Weights":
        by = np.float32(factor)
        return self._replace(values=self.values * by, dense=self.dense * by)


class Described(NamedTuple):
    """Span `i` has the features `features[offsets[i]:offsets[i + 1]]`, of which -1 is unknown."""

    context: Context
    offsets: Array
    features: Array


@float_kernel
def keys_of(reading: Reading, spans: Proposals) -> Described:
    """With keys for features."""
    context, count = context_of(reading, spans, LANES), 0
    offsets = np.zeros(len(spans.start) + 1, np.int64)
    keys = np.empty(len(spans.start) * MOST_FEATURES, np.uint64)
    for span in range(len(spans.start)):
        write_keys(reading, context, span, keys, count)
        count += FEATURES
        for token in range(max(spans.start[span], spans.end[span] - _SPELT), spans.end[span]):
            word = reading.text.ids[token]
            for feature in range(templates.SCREEN_OWN):
                keys[count + feature] = templates.word_key(reading.table, word, feature)
            count = templates.add_own_keys(reading, word, keys, count + templates.SCREEN_OWN)
        offsets[span + 1] = count
    return Described(context, offsets, keys[:count])


@inline
def scratch_of(model: Weights, reading: Reading) -> Scratch:
    return scratch_for(reading, -(-len(model.group) // LANES) * LANES)


@inline
def odds(
    model: Weights, reading: Reading, spans: Described, span: int, active: Array, scratch: Scratch
) -> None:
    """Sets `scratch.chances` to each label's odds, by the `active` features."""
    scores = scratch.chances
    start_scores(model.dense, reading, spans.context, span, scratch)
    for feature in active:
        if feature >= 0:
            for i in range(
                np.uint64(model.offsets[feature]), np.uint64(model.offsets[feature + 1])
            ):
                scores[np.uint64(model.labels[i])] += model.values[i]
    for lane in range(0, len(scores), LANES):
        save(scores, lane, exp(load(scores, lane)))


@float_kernel
def shared_out(model: Weights, reading: Reading, spans: Described, chosen: Array) -> Array:
    """float32 [chosen, labels]: each group's chance, shared out among its labels."""
    labels, of_groups = len(model.group), spans.context.spans.chances
    found = np.empty((len(chosen), labels), np.float32)
    scratch, whole = scratch_of(model, reading), np.empty(LANES, np.float32)
    for row in range(len(chosen)):
        span = chosen[row]
        active = spans.features[spans.offsets[span] : spans.offsets[span + 1]]
        odds(model, reading, spans, span, active, scratch)
        for group in range(LANES):
            whole[group] = 0
        for label in range(labels):
            whole[model.group[label]] += scratch.chances[label]
        for group in range(of_groups.shape[1]):
            whole[group] = of_groups[span, group] / whole[group]
        for label in range(labels):
            found[row, label] = scratch.chances[label] * whole[model.group[label]]
    return found
