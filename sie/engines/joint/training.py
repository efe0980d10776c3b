"""Trains the joint engine: the filters, then the lattice, then the second pass."""

from itertools import count
from typing import Any

import numpy as np

from sie.data import schemes
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.engines.joint import learner, screen
from sie.engines.joint.candidates import describe
from sie.engines.joint.engine import Joint, decide
from sie.engines.joint.features import Extractor, Instances, Reading
from sie.engines.joint.lattice import Lattice, Proposals
from sie.engines.joint.options import Options
from sie.engines.joint.pruning import compacted, without_rare
from sie.engines.joint.rescorer import Rescorer
from sie.features.gazetteer import Gazetteer
from sie.kernels.arrays import offsets_of, ranges
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array
from sie.scoring import score_spans
from sie.settings import Settings
from sie.support import progress
from sie.support.parallel import thread_map

EPSILON = 0.0002
_BLOCKS = 4 * screen.FOLDS
_FEWEST_TO_RESCORE = 50
_TASK, _STEPS = "Training", 5


def train(data: Examples, settings: Settings, dev: Examples | None = None) -> Joint:
    tokens, spans = data
    options = settings.applied_to(Options())
    random = np.random.default_rng(settings.seed)
    progress.report(_TASK, 0, _STEPS)
    extractor, index = _extractor(settings), KeyIndex(room=8 * len(tokens.words.vocabulary))
    reading = extractor.read(tokens, index.add)
    gold = schemes.states(spans, len(tokens))
    block = tokens.per_token(tokens.blocks(_BLOCKS))

    metric, epsilon = settings.stop_filter("or", EPSILON)
    positive, fold = gold > 0, block % screen.FOLDS
    kept, stopped = screen.stop_list(tokens, positive, fold, metric, epsilon, settings.cross_fit)
    share = 0.0 if settings.filter == "none" else options.screen
    shifts = extractor.screen_shifts
    learnt_screen, kept = screen.learn(
        reading, shifts, len(index), screen.Task(positive, fold, kept), share, random
    )
    learnt_screen.weights[reading.word_rows[:-1, 0][stopped]] = screen.STOP
    at = _whole_entities(kept | (reading.listed > 0), spans)

    instances = extractor.instances(reading, at, index.add)
    instances, keys, learnt_screen = without_rare(instances, index, learnt_screen)
    del index
    shape, half = (len(keys), len(spans.labels)), block[at[instances.runs[:-1]]] % 2
    if len(spans) < _FEWEST_TO_RESCORE:
        half[:] = 0
    lattice, proposals = _lattices(
        instances, learner.Targets(gold[at]), half, shape, options, settings, random
    )
    del instances
    span_index, rescorer, threshold = _second_pass(reading, proposals, spans, random)
    threshold = threshold if options.threshold is None else options.threshold
    parts = (KeyIndex(keys), learnt_screen, lattice, span_index, rescorer)
    engine = compacted(Joint(spans.labels, extractor, *parts, threshold))
    progress.report(_TASK, _STEPS, _STEPS)
    return engine


def _lattices(
    instances: Instances,
    targets: learner.Targets,
    half: Array,
    shape: tuple[int, int],
    options: Options,
    settings: Settings,
    random: np.random.Generator,
) -> tuple[Lattice, list[Any]]:
    """The lattice of all the runs, and the spans that that of each half proposes in the other."""
    streams, finished = random.spawn(3), count(2)
    progress.report(_TASK, 1, _STEPS)

    def work(held_out: int) -> Any:
        chosen = np.flatnonzero(half != held_out)
        lattice = learner.learn(instances, chosen, targets, shape, options, streams[held_out])
        progress.report(_TASK, next(finished), _STEPS)
        if held_out < 0:
            return lattice
        return lattice.propose(instances, np.flatnonzero(half == held_out))

    jobs = (-1, 0, 1) if 0 < half.sum() < len(half) else (-1,)
    lattice, *proposals = thread_map(work, jobs, settings.threads)
    return lattice, proposals


def _extractor(settings: Settings) -> Extractor:
    vectors = None
    if settings.vectors:
        from sie.features.vectors.cache import load_vectors

        vectors = load_vectors(settings.vectors)
    return Extractor.of(Gazetteer.of(settings.gazetteers) if settings.gazetteers else None, vectors)


def _whole_entities(kept: Array, spans: TokenSpans) -> Array:
    """The positions kept, less the entities that a filter broke: they are beyond learning."""
    dropped = offsets_of(~kept)
    broken = spans.take(dropped[spans.end] > dropped[spans.start])
    kept[ranges(broken.start, broken.end)] = False
    return np.flatnonzero(kept)


def _second_pass(
    reading: Reading, proposals: list, gold: TokenSpans, random: np.random.Generator
) -> tuple[KeyIndex, Rescorer, float]:
    """The span features, the rescorer, and the threshold on its confidence."""
    index, width = KeyIndex(), reading.vectors.shape[1]
    if not proposals:
        return index, Rescorer.blank(0, len(gold.labels), width), 0.35
    start, end, chances = map(np.concatenate, zip(*proposals, strict=True))
    order = np.argsort(start, kind="stable")
    spans = describe(reading, Proposals(start[order], end[order], chances[order]), index.add)
    nearest = np.searchsorted(gold.start, spans.start).clip(max=len(gold) - 1)
    right = (gold.start[nearest] == spans.start) & (gold.end[nearest] == spans.end)
    rescorer = Rescorer.blank(len(index), len(gold.labels), width)
    rescorer.learn(spans, np.where(right, gold.label[nearest], np.int64(-1)), random)
    # With calibrated confidence, F1 peaks at a threshold of half that F1. On development data it
    # peaks a little lower.
    f1 = score_spans(gold, decide(Proposals(*spans[:3]), gold.labels, 0.35)).micro.f1 / 100
    return index, rescorer, float(np.clip(0.45 * f1, 0.2, 0.4))
