"""Trains the joint engine: the filters, then the lattice, then the second pass."""

from dataclasses import replace

import numpy as np

from sie import progress, schemes
from sie.arrays import offsets_of, ranges
from sie.engines import Examples
from sie.engines.joint import learner, screen
from sie.engines.joint.candidates import describe
from sie.engines.joint.engine import Joint, propose, restore
from sie.engines.joint.features import Extractor, Instances, Reading
from sie.engines.joint.options import Options
from sie.engines.joint.rescorer import Rescorer
from sie.gazetteer import Gazetteer
from sie.hashing import KeyIndex
from sie.jit import Array, kernel
from sie.parallel import thread_map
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
    options, labels = settings.applied_to(Options()), len(spans.labels)
    random = np.random.default_rng(settings.seed)
    progress.report(_TASK, 0)
    extractor = Extractor.of(Gazetteer.of(settings.gazetteers) if settings.gazetteers else None)
    index = KeyIndex(room=8 * len(tokens.words.vocabulary))
    reading = extractor.read(tokens, index.add)
    gold, block = schemes.states(spans, len(tokens)), _blocks(tokens)

    metric, epsilon = settings.stop_filter("or", EPSILON)
    fold = block % screen.FOLDS
    kept, stopped = screen.stop_list(tokens, gold > 0, fold, metric, epsilon, settings.cross_fit)
    share = 0.0 if settings.filter == "none" else options.screen
    shifts = extractor.screen_shifts
    sieve, kept = screen.learn(reading, shifts, len(index), gold > 0, fold, kept, share, random)
    sieve.weights[reading.word_rows[:-1, 0][stopped]] = screen.STOP
    at = _whole_entities(kept | (reading.listed > 0), spans)

    instances = extractor.instances(reading, at, index.add)
    instances, keys = _without_rare(instances, index, len(sieve.weights), options.minc)
    del index

    # Members learn from everything and are averaged. The other jobs each leave out a fold, and
    # propose its spans for the second pass to learn from.
    folds = options.folds if options.rescore and len(spans) >= _FEWEST_TO_RESCORE else 0
    jobs = [-1] * options.members + list(range(folds))
    run_fold = block[at[instances.runs[:-1]]] % max(folds, 1)
    streams, finished = random.spawn(len(jobs)), []

    def work(job: int) -> Array | tuple[Array, Array, Array]:
        held_out = run_fold == jobs[job]
        chosen, shape = np.flatnonzero(~held_out), (len(keys), labels)
        weights = learner.learn(instances, chosen, gold[at], shape, options, streams[job])
        finished.append(job)
        progress.report(_TASK, len(finished), len(jobs))
        if jobs[job] < 0:
            return weights
        return propose(weights, instances, np.flatnonzero(held_out), labels)

    results = thread_map(work, range(len(jobs)), settings.threads)
    weights = results.pop(0)
    for _ in range(1, options.members):
        weights += results.pop(0)
    weights /= options.members
    span_index, rescorer = _second_pass(reading, results, spans, options, random)

    sieve = sieve._replace(weights=np.pad(sieve.weights, (0, len(keys) - len(sieve.weights))))
    used = np.maximum(_largest(weights), abs(sieve.weights)) > _NEGLIGIBLE
    span_used = _largest(rescorer.weights) > _NEGLIGIBLE / 2
    engine = Joint(
        spans.labels,
        extractor,
        KeyIndex(keys[used]),
        sieve._replace(weights=sieve.weights[used]),
        weights[used],
        KeyIndex(span_index.keys[span_used]),
        rescorer._replace(weights=rescorer.weights[span_used]),
        options.threshold,
    )
    return restore(engine.state())  # Rounds the weights, so that it equals the saved model.


def _blocks(tokens: Tokens) -> Array:
    """Each token's block. Blocks are unbroken, so that an unmarked document seldom lies in two."""
    groups = tokens.groups(_BLOCKS)
    count = len(groups) - 1
    return tokens.per_token(np.repeat(np.arange(count) * min(_BLOCKS, count) // count, np.diff(groups)))


def _whole_entities(kept: Array, spans: Spans) -> Array:
    """The positions kept, less the entities that a filter broke: they are beyond learning."""
    dropped = offsets_of(~kept)
    broken = spans.take(dropped[spans.end] > dropped[spans.start])
    kept[ranges(broken.start, broken.end)] = False
    return np.flatnonzero(kept)


def _without_rare(instances: Instances, index: KeyIndex, words: int, minc: int) -> tuple[Instances, Array]:
    """Drops the features seen once, but for the first `words`, which are those of single words."""
    common = _repeated(instances.features, len(index), minc)
    common[:words] = True
    count = _renumber(instances.offsets, instances.features, np.where(common, common.cumsum() - 1, -1))
    return instances._replace(features=instances.features[:count]), index.keys[common]


def _second_pass(
    reading: Reading, proposals: list, gold: Spans, options: Options, random: np.random.Generator
) -> tuple[KeyIndex, Rescorer]:
    index = KeyIndex()
    if not proposals:
        return index, Rescorer.blank(0, len(gold.labels))
    start, end, chances = map(np.concatenate, zip(*proposals, strict=True))
    order = np.argsort(start, kind="stable")
    spans = describe(reading, start[order], end[order], chances[order], index.add)
    nearest = np.searchsorted(gold.start, spans.start).clip(max=len(gold) - 1)
    right = (gold.start[nearest] == spans.start) & (gold.end[nearest] == spans.end)
    rescorer = Rescorer.blank(len(index), len(gold.labels))
    rescorer.learn(spans, np.where(right, gold.label[nearest], np.int64(-1)), options, random)
    return index, rescorer


@kernel
def _repeated(features: Array, size: int, minc: int) -> Array:
    seen, again = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    for feature in features:
        again[feature] = seen[feature] or minc < 2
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
