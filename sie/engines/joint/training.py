"""Trains the joint engine: the filters, then the lattice, then the second pass."""

from typing import Any

import numpy as np

from sie import progress, schemes
from sie.arrays import offsets_of, ranges
from sie.engines import Examples
from sie.engines.joint import learner, screen
from sie.engines.joint.candidates import describe
from sie.engines.joint.engine import Joint, decide, restore
from sie.engines.joint.features import Extractor, Instances, Reading
from sie.engines.joint.lattice import Lattice
from sie.engines.joint.options import Options
from sie.engines.joint.rescorer import Rescorer
from sie.gazetteer import Gazetteer
from sie.hashing import KeyIndex
from sie.jit import Array, kernel
from sie.parallel import thread_map
from sie.scoring import score_spans
from sie.settings import Settings
from sie.spans import Spans
from sie.tokens import Tokens

EPSILON = 0.0005
_BLOCKS = 4 * screen.FOLDS
_FEWEST_TO_RESCORE = 50
_NEGLIGIBLE = 0.02
_TASK = "Training"


def train(data: Examples, settings: Settings, dev: Examples | None = None) -> Joint:
    tokens, spans = data
    options = settings.applied_to(Options())
    random = np.random.default_rng(settings.seed)
    progress.report(_TASK, 0, 5)
    extractor = extractor_for(settings)
    index = KeyIndex(room=8 * len(tokens.words.vocabulary))
    reading = extractor.read(tokens, index.add)
    gold, block = schemes.states(spans, len(tokens)), _blocks(tokens)

    metric, epsilon = settings.stop_filter("or", EPSILON)
    positive, fold = gold > 0, block % screen.FOLDS
    kept, stopped = screen.stop_list(tokens, positive, fold, metric, epsilon, settings.cross_fit)
    share = 0.0 if settings.filter == "none" else options.screen
    shifts = extractor.screen_shifts
    sieve, kept = screen.learn(reading, shifts, len(index), positive, fold, kept, share, random)
    sieve.weights[reading.word_rows[:-1, 0][stopped]] = screen.STOP
    at = _whole_entities(kept | (reading.listed > 0), spans)
    instances = extractor.instances(reading, at, index.add)
    instances, keys = _without_rare(instances, index, len(sieve.weights))
    del index
    progress.report(_TASK, 1, 5)

    # One lattice learns from everything. Two more each learn from a half, and propose the other
    # half's spans for the second pass to learn from.
    half, streams, finished = block[at[instances.runs[:-1]]] % 2, random.spawn(3), []

    def work(held_out: int) -> Any:
        chosen, shape = np.flatnonzero(half != held_out), (len(keys), len(spans.labels))
        lattice = learner.learn(instances, chosen, gold[at], shape, options, streams[held_out])
        finished.append(held_out)
        progress.report(_TASK, 1 + len(finished), 5)
        if held_out < 0:
            return lattice
        return lattice.propose(instances, np.flatnonzero(half == held_out))

    rescoring = len(spans) >= _FEWEST_TO_RESCORE and 0 < half.sum() < len(half)
    lattice, *proposals = thread_map(work, (-1, 0, 1) if rescoring else (-1,), settings.threads)
    span_index, rescorer, threshold = _second_pass(reading, proposals, spans, random)
    if options.threshold is not None:
        threshold = options.threshold
    sieve = sieve._replace(weights=np.pad(sieve.weights, (0, len(keys) - len(sieve.weights))))
    used = np.maximum(_largest(lattice.weights), abs(sieve.weights)) > _NEGLIGIBLE
    span_used = _largest(rescorer.weights) > _NEGLIGIBLE / 2
    engine = Joint(
        spans.labels,
        extractor,
        KeyIndex(keys[used]),
        sieve._replace(weights=sieve.weights[used]),
        Lattice(lattice.weights[used], lattice.dense),
        KeyIndex(span_index.keys[span_used]),
        rescorer._replace(weights=rescorer.weights[span_used]),
        threshold,
    )
    progress.report(_TASK, 5, 5)
    return restore(engine.state())  # Rounds the weights, so that it equals the saved model.


def extractor_for(settings: Settings) -> Extractor:
    vectors = None
    if settings.vectors:
        from sie.vectors.cache import load_vectors

        vectors = load_vectors(settings.vectors)
    return Extractor.of(Gazetteer.of(settings.gazetteers) if settings.gazetteers else None, vectors)


def _blocks(tokens: Tokens) -> Array:
    """Each token's block. Blocks are unbroken, so that an unmarked document seldom lies in two."""
    groups = tokens.groups(_BLOCKS)
    count = len(groups) - 1
    return tokens.per_token(
        np.repeat(np.arange(count) * min(_BLOCKS, count) // count, np.diff(groups))
    )


def _whole_entities(kept: Array, spans: Spans) -> Array:
    """The positions kept, less the entities that a filter broke: they are beyond learning."""
    dropped = offsets_of(~kept)
    broken = spans.take(dropped[spans.end] > dropped[spans.start])
    kept[ranges(broken.start, broken.end)] = False
    return np.flatnonzero(kept)


def _without_rare(instances: Instances, index: KeyIndex, words: int) -> tuple[Instances, Array]:
    """Drops the features seen once, but for the first `words`, which are those of single words."""
    common = _repeated(instances.features, len(index))
    common[:words] = True
    count = _renumber(
        instances.offsets, instances.features, np.where(common, common.cumsum() - 1, -1)
    )
    return instances._replace(features=instances.features[:count]), index.keys[common]


def _second_pass(
    reading: Reading, proposals: list, gold: Spans, random: np.random.Generator
) -> tuple[KeyIndex, Rescorer, float]:
    """The span features, the rescorer, and the threshold on its confidence."""
    index = KeyIndex()
    if not proposals:
        return index, Rescorer.blank(0, len(gold.labels)), 0.35
    start, end, chances = map(np.concatenate, zip(*proposals, strict=True))
    order = np.argsort(start, kind="stable")
    spans = describe(reading, start[order], end[order], chances[order], index.add)
    nearest = np.searchsorted(gold.start, spans.start).clip(max=len(gold) - 1)
    right = (gold.start[nearest] == spans.start) & (gold.end[nearest] == spans.end)
    rescorer = Rescorer.blank(len(index), len(gold.labels))
    rescorer.learn(spans, np.where(right, gold.label[nearest], np.int64(-1)), random)
    # With calibrated confidence, F1 peaks at a threshold of half that F1. On development data it
    # peaks a little lower.
    f1 = score_spans(gold, decide(*spans[:3], gold.labels, 0.35)).micro.f1 / 100
    return index, rescorer, float(np.clip(0.45 * f1, 0.2, 0.4))


@kernel
def _repeated(features: Array, size: int) -> Array:
    seen, again = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    for feature in features:
        again[feature] = seen[feature]
        seen[feature] = True
    return again


@kernel
def _renumber(offsets: Array, features: Array, numbers: Array) -> int:
    """Renumbers in place, drops the features numbered -1, and returns how many are left."""
    first = count = 0
    for row in range(1, len(offsets)):
        for i in range(first, offsets[row]):
            features[count] = numbers[features[i]]
            count += features[count] >= 0
        first, offsets[row] = offsets[row], count
    return count


@kernel
def _largest(weights: Array) -> Array:
    """Each row's largest magnitude."""
    largest = np.zeros(len(weights), np.float32)
    for row in range(len(weights)):
        for column in range(weights.shape[1]):
            largest[row] = max(largest[row], abs(weights[row, column]))
    return largest
