"""Groups labels whose spans look alike, and learns to tell those of a group apart."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sie.data.examples import Examples
from sie.engines.joint import training
from sie.engines.joint.caseless.engine import Caseless
from sie.engines.joint.dense import PLACES, step_down
from sie.engines.joint.engine import Joint
from sie.engines.joint.features import Extractor, Reading
from sie.engines.joint.grouped.engine import GROUPS, Grouped, Tagger
from sie.engines.joint.grouped.labeller import (
    MOST_FEATURES,
    Described,
    Weights,
    keys_of,
    odds,
    scratch_of,
    shared_out,
)
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.linear import Dropout, drop_out
from sie.kernels.arrays import offsets_of, row_numbers
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, float_kernel
from sie.settings import Settings
from sie.support.parallel import in_steps

MOST_UNGROUPED = 20
"""Up to so many labels each have their own weights throughout."""
_PROFILE = 512  # the commonest features
_ROUNDS = 10
_EPOCHS, _RATE, _DENSE_RATE, _DROPOUT = 6, 0.25, 3.0, 0.4
_FIRST_SQUARE, _FIRST_DENSE_SQUARE = 0.5, 100.0
_FOLDS, _MOST_HELD_OUT, _SCALES, _LEAST = 5, 2000, (1.0, 0.7, 1.4, 2.0, 3.0), 1e-4
_SETTLED = 1e-3
_NEGLIGIBLE = 0.01
_EACH_PLACE = tuple(range(PLACES))
Train = Callable[[Examples, Settings, Extractor], Joint | Caseless]


def _joint(data: Examples, settings: Settings, extractor: Extractor) -> Joint:
    return training.fit(data, settings, extractor).engine


def fit(data: Examples, settings: Settings, train: Train = _joint) -> Tagger:
    """What `train` gives or, if the labels are many, that for their groups with a labeller."""
    extractor, labels = training.extractor_for(settings), data.spans.labels
    if len(labels) <= MOST_UNGROUPED:
        return train(data, settings, extractor)
    gold, reading = training.hard(data.spans), extractor.read(data.tokens)
    sure = np.ones((len(gold), GROUPS), np.float32)
    spans = keys_of(reading, Proposals(gold.start, gold.end, sure))
    index = KeyIndex()
    spans = spans._replace(features=index.add(spans.features))
    known = spans.features >= 0
    pairs = spans.features[known] * np.int64(len(labels))
    pairs, counts = np.unique(
        pairs + gold.label[row_numbers(spans.offsets)[known]], return_counts=True
    )
    feature, label = np.divmod(pairs, len(labels))
    group = _groups(feature, label, counts, len(labels))
    weights = Weights(
        offsets_of(np.bincount(feature)),
        label.astype(np.int16),
        np.zeros(len(pairs), np.float32),
        np.zeros((PLACES, len(labels), extractor.width), np.float32),
        group,
    )
    weights = _calibrated(weights, reading, spans, gold.label, np.random.default_rng(settings.seed))
    kept = abs(weights.values) > _NEGLIGIBLE
    rows, sizes = np.unique(feature[kept], return_counts=True)
    weights = weights._replace(
        offsets=offsets_of(sizes), labels=weights.labels[kept], values=weights.values[kept]
    )
    names = tuple(map(str, range(group.max() + 1)))
    pooled = replace(data.spans, label=group[data.spans.label].astype(np.int32), labels=names)
    tagger = train(data._replace(spans=pooled), settings, extractor)
    return Grouped(labels, tagger, KeyIndex(index.keys[rows]), weights)


def _groups(feature: Array, label: Array, counts: Array, labels: int) -> Array:
    """Each label's group, by k-means on how often it has the commonest features.

    A label weighs as much as it occurs. Each first centre is the label that is served worst.
    """
    common = np.argsort(-np.bincount(feature, counts), kind="stable")[:_PROFILE]
    column = np.full(feature.max() + 1, -1)
    column[common] = np.arange(len(common))
    profiles, used = np.zeros((labels, len(common))), column[feature] >= 0
    profiles[label[used], column[feature[used]]] = counts[used]
    weight = profiles.sum(axis=1)
    profiles = np.sqrt(profiles / weight.clip(1)[:, None])

    def distances(centres: Array) -> Array:
        return np.square(profiles[:, None] - centres).sum(axis=2)

    centres = profiles[[weight.argmax()]]
    for _ in range(GROUPS - 1):
        worst = (weight * distances(centres).min(axis=1)).argmax()
        centres = np.vstack([centres, profiles[worst]])
    for _ in range(_ROUNDS):
        group = np.unique(distances(centres).argmin(axis=1), return_inverse=True)[1]
        members = [group == number for number in range(group.max() + 1)]
        centres = np.array([np.average(profiles[own], 0, weight[own] + 1) for own in members])
    return group


def _calibrated(
    blank: Weights, reading: Reading, spans: Described, gold: Array, random: np.random.Generator
) -> Weights:
    """Learns from all spans, and scales the weights as suits those that a first run held out."""
    order = random.permutation(len(gold))
    held_out, seen = np.split(order, [min(len(gold) // _FOLDS, _MOST_HELD_OUT)])
    first = _learnt(blank, reading, spans, gold, seen, random)

    def loss(scale: float) -> float:
        chances = shared_out(first.times(scale), reading, spans, held_out)
        return -np.log(chances[np.arange(len(held_out)), gold[held_out]] + _LEAST).sum()

    return _learnt(blank, reading, spans, gold, order, random).times(min(_SCALES, key=loss))


def _learnt(
    blank: Weights,
    reading: Reading,
    spans: Described,
    gold: Array,
    chosen: Array,
    random: np.random.Generator,
) -> Weights:
    weights, squares = blank.times(0), np.full(len(blank.offsets), _FIRST_SQUARE, np.float32)
    squares[-1], dropout = _FIRST_DENSE_SQUARE, Dropout.of(_DROPOUT, random)
    for _ in range(_EPOCHS):
        dropout = dropout.anew()
        for order in in_steps(random.permutation(chosen)):
            _steps(weights, squares, dropout, reading, spans, gold, order)
    return weights._replace(values=weights.values / np.float32(dropout.scale))


@float_kernel
def _steps(
    model: Weights,
    squares: Array,
    dropout: Dropout,
    reading: Reading,
    spans: Described,
    gold: Array,
    order: Array,
) -> None:
    """An AdaGrad step on each span's log loss within its group. The last square is the dense."""
    scratch, room = scratch_of(model, reading), np.empty(MOST_FEATURES + 1, np.int32)
    step, group = scratch.chances, model.group
    for span in order:
        first, last = spans.offsets[span], spans.offsets[span + 1]
        active = room[: drop_out(spans.features, first, last, dropout, room, 0)]
        odds(model, reading, spans, span, active, scratch)
        whole = square = np.float32(0)
        for label in range(len(group)):
            step[label] *= group[label] == group[gold[span]]
            whole += step[label]
        for label in range(len(group)):
            step[label] = step[label] / whole - np.float32(label == gold[span])
            square += step[label] * step[label]
        if square < _SETTLED:
            continue
        for feature in active:
            if feature >= 0:
                squares[feature] += square
                size = np.float32(_RATE * dropout.scale / np.sqrt(squares[feature]))
                for i in range(model.offsets[feature], model.offsets[feature + 1]):
                    model.values[np.uint64(i)] -= size * step[np.uint64(model.labels[np.uint64(i)])]
        squares[-1] += square
        step_down(
            model.dense, scratch.pooled, _EACH_PLACE, step, _DENSE_RATE / np.sqrt(squares[-1])
        )
