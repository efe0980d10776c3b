"""Trains a model with an encoder: the fast tagger, the full one, and the filter between them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401 (its BLAS has to be loaded before its threads can be limited)
from threadpoolctl import threadpool_limits

from sie.data.examples import Examples
from sie.engines.joint import training
from sie.engines.joint.contextual import gate, labeller, learner
from sie.engines.joint.contextual.cascade import Cascade
from sie.engines.joint.contextual.head import Head, Scaling
from sie.engines.joint.features import Extractor
from sie.engines.joint.lattice import Lattice, Proposals
from sie.engines.joint.options import Options
from sie.engines.joint.training import NEITHER, Fitted, Problem
from sie.features.encoder.encoding import vectors_of
from sie.features.encoder.loading import load_encoder
from sie.kernels.arrays import ranges
from sie.kernels.jit import Array
from sie.settings import Settings
from sie.support import progress
from sie.support.parallel import check_stop

_CHUNK = 512  # tokens


class _Learnt(NamedTuple):
    """A lattice and its head, and their spans and opinions in the half that they held out."""

    lattice: Lattice
    head: Head
    spans: Proposals
    opinion: Array


def train(data: Examples, settings: Settings) -> Cascade:
    options = settings.applied_to(Options())
    encoder = load_encoder(str(settings.encoder))
    fast = training.fit(data, settings)
    vectors = vectors_of(encoder, data.tokens, settings.threads, settings.encodings)
    with threadpool_limits(1):  # BLAS rounds differently at other thread counts.
        full, head, mix = fit(data, vectors, fast.engine.extractor, settings, options)
    threshold = gate.ALWAYS
    return Cascade(
        fast.engine, full.engine, encoder, head, mix, threshold, "auto", settings.threads
    )


def fit(
    data: Examples, vectors: Array, extractor: Extractor, settings: Settings, options: Options
) -> tuple[Fitted, Head, tuple[float, float]]:
    """The full tagger. It has no filters, because the fast one's would drop the unseen names."""
    gold, random = data.spans, np.random.default_rng(settings.seed)
    problem = training.posed(data, extractor, replace(settings, filter="none"), options, random)
    scaling, streams, runs = Scaling.of(vectors), random.spawn(3), problem.instances.runs
    span_half = problem.half[np.searchsorted(runs, gold.start, "right") - 1]
    advance = progress.counter("Training on the encoder's vectors", 2 * len(problem.half))

    def work(held_out: int) -> _Learnt:
        seen, labels = np.flatnonzero(problem.half != held_out), len(gold.labels)
        lattice, head = learner.learn(
            problem, vectors, scaling, labels, seen, options, streams[held_out],
            lambda share: advance(share * len(seen)),
        )  # fmt: skip
        labelling = labeller.learn(vectors, scaling, gold.take(span_half != held_out))
        head.weights[:, len(head.bias) :][:, :labels] = labelling
        return _Learnt(lattice, head, *_held_out(problem, vectors, lattice, head, held_out))

    final, *halves = problem.in_halves(work, settings.threads)
    mix = labeller.USUAL_MIX
    if halves:
        labels = [training.right_labels(half.spans, gold) for half in halves]
        spans = Proposals(*map(np.concatenate, zip(*(half.spans for half in halves), strict=True)))
        opinion = np.concatenate([half.opinion for half in halves])
        mix = labeller.best_mix(spans, opinion, np.concatenate(labels))
    proposals = [labeller.mixed(half.spans, half.opinion, mix) for half in halves]
    fitted = training.finished(problem, final.lattice, proposals, gold, options, random)
    return fitted, final.head, mix


def _held_out(
    problem: Problem, vectors: Array, lattice: Lattice, head: Head, half: int
) -> tuple[Proposals, Array]:
    chosen, runs = np.flatnonzero(problem.half == half), problem.instances.runs
    scores = np.zeros((0 if half == NEITHER else len(vectors), head.weights.shape[1]), np.float32)
    tokens = ranges(runs[chosen], runs[chosen + 1])
    for some in np.split(tokens, range(_CHUNK, len(tokens), _CHUNK)):
        check_stop()
        scores[some] = head.scores(vectors[some])
    states, labels = head.parted(scores)
    spans = lattice.propose(problem.instances, chosen, states)
    return spans, labeller.opinions(labels, spans.start, spans)
