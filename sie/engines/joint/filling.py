"""Fills in what is unknown with soft spans, from models that learnt where it is known.

What is known of a sentence still counts: a name that is surely none of the known labels is that
much likelier to have an unknown one. So a span's chances are conditioned on its open labels.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sie.data import levels, unknown
from sie.data.examples import Examples
from sie.data.spans import TokenSpans, partners
from sie.engines.joint import nesting_learner
from sie.engines.joint.engine import decide
from sie.engines.joint.grouped.engine import Tagger
from sie.engines.joint.grouped.training import fit
from sie.engines.joint.lattice import Proposals
from sie.kernels.arrays import offsets_of, ranges, row_of
from sie.kernels.jit import Array
from sie.settings import Settings

FLOOR = 0.2
"""The least chance of a span that is filled in."""
SUSPICION = 0.25
"""The least chance of a span that keeps a doubted sentence from being a true negative."""
FEWEST = 20
"""A label with fewer spans where it is wholly known is learnt from the other sentences too."""
_BLOCKS = 16
_LEAST = 1e-3


class _Task(NamedTuple):
    """A model of the sentences `source` fills in `labels` in those of `target`. All are masks."""

    labels: Array
    source: Array
    target: Array


def filled(data: Examples, settings: Settings) -> Examples:
    """The examples with nothing unknown. Fast models fill in, whatever the final one is."""
    data = _without_doubt(data, settings)
    tokens, labels = data.tokens, data.spans.labels
    if not data.unknown:
        return data
    given = data.spans.with_confidence()
    stretches = [unknown.of_label(data.unknown, label) for label in labels]
    partial = np.array([unknown.touched(own, tokens.sentences) for own in stretches])
    tasks = list(_tasks(data, partial))
    # Where the sources lack labels themselves, their models improve once those are filled in.
    rounds = 1 + any((task.source & partial.any(axis=0)).any() for task in tasks)
    current = Examples(tokens, given, data.weights)
    for _ in range(rounds):
        found = [given.take(slice(0))]
        for task in tasks:
            if len((source := current.of_sentences(task.source)).spans):
                model = fit(source, settings)
                found.append(_guessed(data, stretches, task, model))
        known = levels.together(given, data.inner and data.inner.with_confidence())
        guessed = TokenSpans.surest(found).relabelled(labels)
        spans, inner = levels.parted(levels.together(known, guessed))
        current = current._replace(spans=spans, inner=inner)
    return _filled_inside(data, current, stretches, settings) if data.inner else current


def _filled_inside(
    data: Examples, current: Examples, stretches: list[TokenSpans], settings: Settings
) -> Examples:
    """`current`, with the spans that its own may hold where their labels are unknown."""
    given = current.inner or current.spans.take(slice(0))
    outer = nesting_learner.taken_as_right(current.spans)
    found = nesting_learner.fit(data, settings).within(data.tokens, outer, FLOOR)
    is_open = partners(found, given, same_label=False) < 0
    for label in np.unique(found.label):
        is_open &= (found.label != label) | (
            partners(found, stretches[label], same_label=False) >= 0
        )
    rejected = set(data.rejected or ())
    is_open &= np.array([span not in rejected for span in found], bool)
    return current._replace(inner=levels.together(given, found.take(is_open)))


def _without_doubt(data: Examples, settings: Settings) -> Examples:
    """Sentences that may be unopened are true negatives if a model of the rest finds nothing.

    The others are left out: filling them in only taught the model its own mistakes.
    """
    if not data.unknown or not len(
        stretches := data.unknown.take(unknown.is_doubtful(data.unknown))
    ):
        return data
    doubted = unknown.touched(stretches, data.tokens.sentences)
    model = fit(filled(data.of_sentences(~doubted), settings), settings)
    tokens, kept = data.of_sentences(doubted).tokens, ~doubted
    kept[doubted] = ~unknown.touched(model.find(tokens, SUSPICION), tokens.sentences)
    sure = data.unknown.take(~unknown.is_doubtful(data.unknown))
    return data._replace(unknown=sure).of_sentences(kept)


def _tasks(data: Examples, partial: Array) -> Iterator[_Task]:
    """`partial` [labels, sentences] is true where some of a label is unknown."""
    sentence = row_of(data.tokens.sentences, data.spans.start)
    is_whole = ~partial[data.spans.label, sentence]
    whole, total = (
        np.bincount(own, minlength=len(partial))
        for own in (data.spans.label[is_whole], data.spans.label)
    )
    scarce = (whole < FEWEST) & (2 * whole < total)
    kinds, kind = np.unique(partial, axis=0, return_inverse=True)
    for number, target in enumerate(kinds):
        if target.any() and (labels := (kind == number) & ~scarce).any():
            yield _Task(labels, ~target, target)
    if scarce.any():
        # A model takes the unknown for no entity in its own text, so each half fills the other.
        half, target = data.tokens.blocks(_BLOCKS) % 2 == 1, partial[scarce].any(axis=0)
        yield _Task(scarce, half | ~target, ~half & target)
        yield _Task(scarce, ~half | ~target, half & target)


def _guessed(data: Examples, stretches: list[TokenSpans], task: _Task, model: Tagger) -> TokenSpans:
    tokens, labels, numbers = data.tokens, data.spans.labels, np.flatnonzero(task.target)
    if not len(numbers):
        return data.spans.take(slice(0))
    start, end, chances = model.likely(tokens.take_sentences(numbers))
    place = ranges(tokens.sentences[numbers], tokens.sentences[numbers + 1])
    start, end = place[start], place[end - 1] + 1
    taken, is_open = unknown.covered(data.spans, len(tokens)), np.empty(chances.shape, bool)
    is_free = offsets_of(taken)[start] == offsets_of(taken)[end]
    may_wrap = _may_wrap(data, start, end) & (chances >= nesting_learner.SURE)
    for label, own in enumerate(stretches):
        closed = offsets_of(~unknown.covered(own, len(tokens)))
        is_open[:, label] = (closed[start] == closed[end]) & (is_free | may_wrap[:, label])
    rows = {edges: row for row, edges in enumerate(zip(start.tolist(), end.tolist(), strict=True))}
    for first, last, name in data.rejected or ():
        if (first, last) in rows and name in labels:
            is_open[rows[first, last], labels.index(name)] = False
    kept = chances * is_open
    whole = (1 - chances.sum(axis=1)).clip(0) + kept.sum(axis=1)
    chances = (kept * task.labels / whole.clip(_LEAST)[:, None]).astype(np.float32)
    return decide(Proposals(start, end, chances), labels, FLOOR)


def _may_wrap(data: Examples, start: Array, end: Array) -> Array:
    """[spans, labels]: whether it may lie around given spans, as its label does elsewhere."""
    given, holds = data.spans, np.zeros(len(data.spans.labels), bool)
    if data.inner:
        holds[given.label[levels.parents(given, data.inner)]] = True
    cuts = unknown.covered(TokenSpans.at(given.start + 1, given.end, given), len(data.tokens) + 1)
    is_within = levels.parents(given, TokenSpans.at(start, end, given)) >= 0
    return (~cuts[start] & ~cuts[end] & ~is_within)[:, None] & holds
