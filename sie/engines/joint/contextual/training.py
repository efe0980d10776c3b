"""Trains a model with an encoder: the fast tagger, the full one, and the filter between them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401 (its BLAS has to be loaded before its threads can be limited)
from threadpoolctl import threadpool_limits

from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.engines.joint import nesting_learner, training
from sie.engines.joint.caseless import training as caseless
from sie.engines.joint.caseless.sample import sample
from sie.engines.joint.contextual import gate, labeller, learner
from sie.engines.joint.contextual.cascade import Cascade
from sie.engines.joint.contextual.head import Head, Scaling
from sie.engines.joint.contextual.inside import NestedCascade
from sie.engines.joint.contextual.reader import Reader
from sie.engines.joint.engine import Proposer
from sie.engines.joint.features import Extractor, Reading
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.options import Options
from sie.engines.joint.rescorer import rescored_chances
from sie.engines.joint.training import Fitted, Problem
from sie.features.encoder.encoding import vectors_of
from sie.features.encoder.loading import load_encoder
from sie.features.encoder.model import Encoder
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array
from sie.scoring import score_spans
from sie.settings import Settings
from sie.support import progress
from sie.support.parallel import check_stop

_BLENDS = (0.0, 0.1, 0.2, 0.3, 0.4)
# The threshold is half the held-out F1 squared. A task that is hard on held-out text is harder
# still on new text, where the model misses more than it invents.
_THRESHOLDS = (0.15, 0.45)
_NAME_BLEND, _INNER_BLEND = 0.3, 0.2
_FEWEST_NAMES = 50
_CHUNK = 512  # tokens


class _Learnt(NamedTuple):
    """A lattice and its head, and their spans and opinions in the half that they held out."""

    proposer: Proposer
    head: Head
    spans: Proposals
    opinion: Array


def train(data: Examples, settings: Settings) -> Cascade | NestedCascade:
    options = settings.applied_to(Options())
    encoder = load_encoder(str(settings.encoder))
    fast, recaser = caseless.fit(data, settings, training.extractor_for(settings))
    name_reader = _name_reader(data, encoder, fast.engine.extractor, settings)
    vectors = vectors_of(encoder, data.tokens, settings.threads, settings.encodings)
    with threadpool_limits(1):  # BLAS rounds differently at other thread counts.
        full, head, mix = fit(data, vectors, fast.engine.extractor, settings, options)
    blend, threshold = 0.0, gate.ALWAYS
    if fast.halves and full.halves:
        blend, threshold = _joined(data, fast, full, settings, options)
    parts = fast.engine, Reader(full.engine, head, mix, blend), encoder, threshold, recaser
    cascade = Cascade(*parts, name_reader, threads=settings.threads)
    return _nested(cascade, data, vectors, settings, options) if data.inner else cascade


def _name_reader(
    data: Examples, encoder: Encoder, extractor: Extractor, settings: Settings
) -> Reader | None:
    """Learns to find names in lower case. None without a recaser, or with too few of them."""
    if (task := caseless.finders_task(data)) is None:
        return None
    names, text = sample(task[1])
    if len(names.spans) < _FEWEST_NAMES:
        return None
    vectors = vectors_of(encoder, text, settings.threads)
    with threadpool_limits(1):
        full, head, mix = fit(names, vectors, extractor, settings, Options())
    return Reader(full.engine, head, mix, _NAME_BLEND)


def _nested(
    outer: Cascade, data: Examples, vectors: Array, settings: Settings, options: Options
) -> NestedCascade:
    lesson = nesting_learner.Lesson.of(data)
    inner = lesson.learnt(settings)
    with threadpool_limits(1):
        full, head, mix = fit(
            lesson.examples, vectors[lesson.source], inner.tagger.extractor, settings, options
        )
    return NestedCascade(outer, inner, Reader(full.engine, head, mix, _INNER_BLEND))


def _joined(
    data: Examples, fast: Fitted, full: Fitted, settings: Settings, options: Options
) -> tuple[float, float]:
    """The blend and the filter's threshold, by held-out F1. Also sets the full tagger's own."""
    gold, random = training.hard(data.spans), np.random.default_rng(settings.seed)
    reading = fast.engine.extractor.read(data.tokens)
    quick, careful = (_cross_fitted(reading, one.halves, gold, random) for one in (fast, full))

    def f1(blend: float) -> float:
        return score_spans(gold, full.engine.decided(careful.blended(quick, blend))).micro.f1

    blend = max(_BLENDS, key=f1)
    if options.threshold is None:
        full.engine.threshold = float(np.clip((f1(blend) / 100) ** 2 / 2, *_THRESHOLDS))
    found = fast.engine.decided(quick), full.engine.decided(careful.blended(quick, blend))
    return blend, gate.threshold(data.tokens, quick, gold, *found)


def _cross_fitted(
    reading: Reading, halves: Sequence[Proposals], gold: TokenSpans, random: np.random.Generator
) -> Proposals:
    """Each half's spans after a second pass that learnt from the other's."""
    rescored = []
    for own, other in (halves, halves[::-1]):
        _, rescorer = training.second_pass(reading, other, gold, None, random)
        rescored.append(own._replace(chances=rescored_chances(rescorer, reading, own)))
    return Proposals.joined(rescored)


def fit(
    data: Examples, vectors: Array, extractor: Extractor, settings: Settings, options: Options
) -> tuple[Fitted, Head, tuple[float, float]]:
    """The full tagger. It has no filters, because the fast one's would drop the unseen names."""
    gold, random = training.hard(data.spans), np.random.default_rng(settings.seed)
    problem = training.posed(data, extractor, replace(settings, filter="none"), options, random)
    scaling, streams, runs = Scaling.of(vectors), random.spawn(3), problem.instances.runs
    span_half = problem.half[row_of(runs, gold.start)]
    advance = progress.counter("Training on the encoder's vectors", 2 * len(problem.half))

    def work(held_out: int) -> _Learnt:
        seen, labels = np.flatnonzero(problem.half != held_out), len(gold.labels)
        lattice, head = learner.learn(
            problem, vectors, scaling, labels, seen, options, streams[held_out],
            lambda share: advance(share * len(seen)),
        )  # fmt: skip
        labelling = labeller.learn(vectors, scaling, gold.take(span_half != held_out))
        head.weights[:, len(head.bias) :][:, :labels] = labelling
        proposer = problem.proposer(lattice)
        return _Learnt(proposer, head, *_held_out(problem, vectors, proposer, head, held_out))

    final, *halves = problem.in_halves(work, settings.threads)
    mix = labeller.USUAL_MIX
    if halves:
        labels = [training.right_labels(half.spans, gold) for half in halves]
        spans = Proposals(*map(np.concatenate, zip(*(half.spans for half in halves), strict=True)))
        opinion = np.concatenate([half.opinion for half in halves])
        mix = labeller.best_mix(spans, opinion, np.concatenate(labels))
    proposals = [labeller.mixed(half.spans, half.opinion, mix) for half in halves]
    fitted = training.finished(problem, final.proposer, proposals, gold, options, random)
    return fitted, final.head, mix


def _held_out(
    problem: Problem, vectors: Array, proposer: Proposer, head: Head, half: int
) -> tuple[Proposals, Array]:
    at = problem.tokens_in(half)
    scores = np.zeros((len(at), head.weights.shape[1]), np.float32)
    for first in range(0, len(at), _CHUNK):
        check_stop()
        scores[first : first + _CHUNK] = head.scores(vectors[at[first : first + _CHUNK]])
    states, labels = head.parted(scores)
    spans = proposer.proposed(problem.reading, at, states)
    return spans, labeller.opinions(labels, np.searchsorted(at, spans.start), spans)
