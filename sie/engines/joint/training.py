"""Trains the joint engine: the filters, then the lattice, then the second pass."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from sie.data import schemes
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.engines.joint import learner, rescorer_learner, screen
from sie.engines.joint.engine import Joint, Proposer, decide
from sie.engines.joint.features import Extractor, Reading
from sie.engines.joint.instances import Instances, instances_of, word_rows
from sie.engines.joint.lattice import Lattice, Proposals
from sie.engines.joint.options import Options
from sie.engines.joint.pruning import NEGLIGIBLE, packed, without_rare
from sie.engines.joint.rescorer import Rescorer
from sie.engines.joint.screen import Screen
from sie.features.gazetteer import Gazetteer
from sie.kernels.arrays import offsets_of, ranges, row_of
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array
from sie.scoring import score_spans
from sie.settings import Settings
from sie.support import progress
from sie.support.parallel import thread_map

T = TypeVar("T")

EPSILON = 0.0002
NEITHER = -1
"""The half that the final model holds out."""
_BLOCKS = 4 * screen.FOLDS
_FEWEST_TO_RESCORE = 50
# Entities times epochs, and the fewest and most epochs. The halves only serve the second pass.
_SCHEDULE, _SCHEDULE_OF_HALVES = (110_000, 5, 8), (25_000, 4, 8)
_HARD = 0.4
USUAL_THRESHOLD, _THRESHOLDS = 0.35, (0.2, 0.4)
# With calibrated confidence, F1 peaks at a threshold of half that F1. On development data it peaks
# a little lower.
_THRESHOLD_BY_F1 = 0.45


class Fitted(NamedTuple):
    """An engine, and the spans in each of two `halves` by a lattice that learnt from the other.

    There are none if the data is too small to halve.
    """

    engine: Joint
    halves: Sequence[Proposals]


class Problem(NamedTuple):
    """What the lattices learn from. `keys` name the features, `half` is each run's, 0 or 1, and
    `weights` are the sentences'."""

    extractor: Extractor
    reading: Reading
    keys: Array
    screen: Screen
    instances: Instances
    targets: learner.Targets
    half: Array
    weights: Array | None

    def in_halves(self, work: Callable[[int], T], threads: int) -> list[T]:
        """`work` with NEITHER held out and then, unless one is empty, with each half."""
        halves = (0, 1) if 0 < self.half.sum() < len(self.half) else ()
        return thread_map(work, (NEITHER, *halves), threads)

    def tokens_in(self, half: int) -> Array:
        runs, chosen = self.instances.runs, np.flatnonzero(self.half == half)
        return self.instances.at[ranges(runs[chosen], runs[chosen + 1])]

    def proposer(self, lattice: Lattice) -> Proposer:
        """With the lattice's weights rounded, and without the negligible rows."""
        rows, weights = packed(lattice.weights, abs(self.screen.weights) > NEGLIGIBLE, NEGLIGIBLE)
        screen = self.screen._replace(weights=self.screen.weights[rows])
        return Proposer(KeyIndex(self.keys[rows]), screen, lattice._replace(weights=weights))


def fit(
    data: Examples, settings: Settings, extractor: Extractor | None = None, shown: bool = True
) -> Fitted:
    """Models may share an `extractor`. Of two that train at once, one has its progress `shown`."""
    options, random = settings.applied_to(Options()), np.random.default_rng(settings.seed)
    advance = progress.counter("Training", 5) if shown else lambda _: None
    problem = posed(data, extractor or extractor_for(settings), settings, options, random)
    shape, streams = (len(problem.keys), len(data.spans.labels)), random.spawn(3)
    advance(1)

    def work(held_out: int) -> Proposer | Proposals:
        instances, seen = problem.instances, np.flatnonzero(problem.half != held_out)
        total, fewest, most = _SCHEDULE if held_out == NEITHER else _SCHEDULE_OF_HALVES
        epochs = options.epochs or min(max(total // len(data.spans), fewest), most)
        own = epochs, options, streams[held_out]
        proposer = problem.proposer(learner.learn(instances, seen, problem.targets, shape, *own))
        advance(1)
        if held_out == NEITHER:
            return proposer
        return proposer.proposed(problem.reading, problem.tokens_in(held_out))

    proposer, *halves = problem.in_halves(work, settings.threads)
    problem = problem._replace(instances=None)  # type: ignore[arg-type]  # Frees most of the memory.
    fitted = finished(problem, proposer, halves, hard(data.spans), options, random)  # type: ignore[arg-type]
    advance(1)
    return fitted


def posed(
    data: Examples,
    extractor: Extractor,
    settings: Settings,
    options: Options,
    random: np.random.Generator,
) -> Problem:
    """Learns the filters, and gives features to the tokens that pass them."""
    tokens, spans = data.tokens, data.spans
    index = KeyIndex(room=8 * len(tokens.words.vocabulary))
    reading = extractor.read(tokens)
    rows, listed = word_rows(reading, index), reading.text.listed
    gold, block = schemes.states(spans, len(tokens)), tokens.per_token(tokens.blocks(_BLOCKS))

    metric, epsilon = settings.stop_filter("or", EPSILON)
    positive, fold = gold > 0, block % screen.FOLDS
    kept, stopped = screen.stop_list(tokens, positive, fold, metric, epsilon, settings.cross_fit)
    task, share = screen.Task(positive, fold, kept), options.screen * (settings.filter != "none")
    learnt, kept = screen.learn(reading.text, rows, len(index), task, share, random)
    learnt.weights[rows[:-1, 0][stopped]] = screen.STOP
    at = _whole_entities(kept | (listed > 0) if len(listed) else kept, spans)

    instances, keys, learnt = without_rare(instances_of(reading, rows, at, index), index, learnt)
    half = block[at[instances.runs[:-1]]] % 2 * (len(spans) >= _FEWEST_TO_RESCORE)
    return Problem(
        extractor, reading, keys, learnt, instances, _targets(data, gold, at), half, data.weights
    )


def finished(
    problem: Problem,
    proposer: Proposer,
    halves: Sequence[Proposals],
    gold: TokenSpans,
    options: Options,
    random: np.random.Generator,
) -> Fitted:
    """Learns the second pass, and its threshold, from what was proposed in each half."""
    labels, threshold = gold.labels, USUAL_THRESHOLD
    held_out = Proposals.joined(halves) if halves else Proposals.none(len(labels))
    second = second_pass(problem.reading, held_out, gold, problem.weights, random)
    if halves:
        f1 = score_spans(gold, decide(held_out, labels, USUAL_THRESHOLD)).micro.f1 / 100
        threshold = float(np.clip(_THRESHOLD_BY_F1 * f1, *_THRESHOLDS))
    threshold = threshold if options.threshold is None else options.threshold
    return Fitted(Joint(labels, problem.extractor, proposer, *second, threshold), halves)


def second_pass(
    reading: Reading,
    held_out: Proposals,
    gold: TokenSpans,
    weights: Array | None,
    random: np.random.Generator,
) -> tuple[KeyIndex, Rescorer]:
    """A rescorer, and the index that numbers its features."""
    importance, labels = np.ones(len(held_out.start), np.float32), right_labels(held_out, gold)
    if weights is not None:
        importance = weights[row_of(reading.text.sentences, held_out.start)] / weights.max()
    return rescorer_learner.learn(reading, held_out, labels, importance, random)


def hard(spans: TokenSpans) -> TokenSpans:
    """The spans that count as right where a soft one cannot be learnt as such."""
    if spans.confidence is None:
        return spans
    return spans.take(spans.confidence >= min(_HARD, spans.confidence.max()))


def right_labels(spans: Proposals, gold: TokenSpans) -> Array:
    """Each span's label among the `gold`, or -1."""
    nearest = np.searchsorted(gold.start, spans.start).clip(max=len(gold) - 1)
    right = (gold.start[nearest] == spans.start) & (gold.end[nearest] == spans.end)
    return np.where(right, gold.label[nearest], np.int64(-1))


def extractor_for(settings: Settings) -> Extractor:
    vectors = None
    if settings.vectors:
        from sie.features.vectors.cache import load_vectors

        vectors = load_vectors(settings.vectors)
    return Extractor(Gazetteer.of(settings.gazetteers) if settings.gazetteers else None, vectors)


def _whole_entities(kept: Array, spans: TokenSpans) -> Array:
    """The positions kept, less the entities that a filter broke: they are beyond learning."""
    dropped = offsets_of(~kept)
    broken = spans.take(dropped[spans.end] > dropped[spans.start])
    kept[ranges(broken.start, broken.end)] = False
    return np.flatnonzero(kept)


def _targets(data: Examples, gold: Array, at: Array) -> learner.Targets:
    targets, spans = learner.Targets(gold[at]), data.spans
    if spans.confidence is not None:
        confidence = np.zeros(len(gold), np.float32)
        confidence[gold > 0] = np.repeat(spans.confidence, spans.end - spans.start)
        targets = targets._replace(confidence=confidence[at])
    if data.weights is not None:
        targets = targets._replace(weights=data.tokens.per_token(data.weights)[at])
    return targets
