"""Trains the tagger that reads the inside of entities."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sie.data import levels, unknown
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.grouped import training
from sie.engines.joint.nesting import Habits, Inner, Insides, chances_of, spelt
from sie.kernels.arrays import offsets_of, row_of
from sie.kernels.jit import Array
from sie.settings import Settings

SURE = 0.5
"""The least confidence of a soft span whose inside is learnt from."""
_CASE_TURNS = 8  # One training sentence in so many is in lower case, and one in capitals.


class Lesson(NamedTuple):
    """What the inner tagger learns from: each span at any depth, with the outermost in it.

    `source` is as in `Insides`.
    """

    examples: Examples
    source: Array
    habits: Habits
    depth: int

    @classmethod
    def of(cls, data: Examples) -> "Lesson":
        tiers = list(levels.levels(levels.together(data.spans, data.inner)))
        habits, is_open = Habits.of(tiers), _open_inside(data, levels.together(*tiers[1:]))
        parts, moved = [], []
        for parents, children in pairwise([*tiers, data.spans.take(slice(0))]):
            # An entity that nobody has looked into is no example of one that holds nothing.
            is_known = (is_open[parents.start] == is_open[parents.end]) & (
                chances_of(parents) >= SURE
            )
            is_known[levels.parents(parents, children)] = True
            parents = parents.take(habits.may_hold(parents) & is_known)
            parts.append(insides := Insides.of(data.tokens, parents, habits.context))
            shift = insides.shift[levels.parents(parents, children)]
            moved.append(TokenSpans.at(children.start + shift, children.end + shift, children))
        tokens = Tokens.concatenate([part.tokens for part in parts])
        source = np.concatenate([part.source for part in parts])
        spans = TokenSpans.concatenate(moved, offsets_of([len(part.tokens) for part in parts]))
        examples = Examples(_in_several_cases(tokens), spans.relabelled(data.spans.labels))
        if data.weights is not None:
            sentence = row_of(data.tokens.sentences, source[tokens.sentences[:-1]])
            examples = examples._replace(weights=data.weights[sentence])
        return cls(examples, source, habits, len(tiers) - 1)

    def learnt(self, settings: Settings) -> Inner:
        # So little text needs no filter, and word vectors would be stored twice.
        plain = replace(settings, filter="none", epsilon=None, vectors=None)
        return Inner(training.fit(self.examples, plain), self.habits, self.depth)


def fit(data: Examples, settings: Settings) -> Inner:
    return Lesson.of(data).learnt(settings)


def taken_as_right(spans: TokenSpans) -> TokenSpans:
    """The likely ones of soft spans, as sure. What is found in those is fit to learn from."""
    return replace(spans.take(chances_of(spans) >= SURE), confidence=None)


def _in_several_cases(tokens: Tokens) -> Tokens:
    """With a few sentences in lower case and a few in capitals, as some texts are."""
    words, styles = tokens.words.vocabulary.strings, (str.lower, str.upper, str)
    turn = -np.arange(1, len(tokens.sentences)) % _CASE_TURNS
    style = tokens.per_token(turn.clip(max=len(styles) - 1))
    spellings = [spelling for respell in styles for spelling in map(respell, words)]
    column = spelt(spellings, style * len(words) + tokens.words.ids)
    return replace(tokens, words=column.take(np.arange(len(tokens))))


def _open_inside(data: Examples, inner: TokenSpans) -> Array:
    """How many tokens before each place lie where a label that nests is unknown."""
    if not data.unknown:
        return np.zeros(len(data.tokens) + 1, np.int64)
    nesting = (unknown.ANY, *(inner.labels[label] for label in np.unique(inner.label)))
    stretches = data.unknown.take(data.unknown.relabelled(nesting).label >= 0)
    return offsets_of(unknown.covered(stretches, len(data.tokens)))
