"""The trained engine: stop lists, the boundary SVMs' weights and the tag matcher."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.svm.classifiers import LabelWeights
from sie.engines.svm.extractor import compiled, reads_pos, tables
from sie.engines.svm.instances import Instances
from sie.engines.svm.matcher import Boundaries, Matcher
from sie.engines.svm.stop_lists import StopLists
from sie.features.templates import Templates
from sie.kernels.arrays import offsets_of
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel
from sie.support import store

SLOPE = 4.0


class Weights(NamedTuple):
    """Feature `f` adds `weights[i]` to the task `tasks[i]` for `i` in `offsets[f]:offsets[f + 1]`.

    `bias` has a value a task.
    """

    offsets: Array
    tasks: Array
    weights: Array
    bias: Array


@dataclass(eq=False)
class SvmEngine:
    """A task is a label's first or last token.

    `kept` is [stop words + 1, tasks], with a last row for every other word. A kept token is a
    boundary if its margin is above `margin`, with the confidence sigmoid(`slope` × margin).
    """

    templates: Templates
    stop_words: KeyIndex
    kept: Array
    features: KeyIndex
    svms: Weights
    margin: float
    slope: float
    matcher: Matcher

    @property
    def labels(self) -> tuple[str, ...]:
        return self.matcher.labels

    @property
    def columns(self) -> tuple[str, ...]:
        return ("pos",) if reads_pos(self.templates) else ()

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        return self.matcher.match(self.boundaries(tokens), tokens.sentences)

    def boundaries(self, tokens: Tokens) -> Boundaries:
        ids = tokens.words.ids
        kept = self.kept[self.stop_words.find(tokens.words.vocabulary.keys)]
        at = np.flatnonzero(kept.max(axis=1)[ids])
        attributes = tables(tokens, self.templates)
        parts, done = [], 0
        for rows in self.templates.chunks(self.features.find, tokens, at, *attributes):
            some = at[done : (done := done + len(rows))]
            margins = _margins(rows, self.svms)
            row, task = np.nonzero((margins > self.margin) & kept[ids[some]])
            parts.append((some[row], task, margins[row, task]))
        token, task, margins = map(np.concatenate, zip(*parts, strict=True))
        return Boundaries(token, task, 0.5 + 0.5 * np.tanh(self.slope / 2 * margins))

    def state(self) -> store.State:
        return {
            "templates": self.templates.templates,
            "stop_words": self.stop_words.keys,
            "kept": self.kept,
            "features": self.features.keys,
            **self.svms._asdict(),
            "margin": self.margin,
            "slope": self.slope,
            "matcher": self.matcher.state(),
        }

    @classmethod
    def restore(cls, state: store.State) -> "SvmEngine":
        store.expect(state, templates=list[list[tuple[str, int]]], matcher=dict)
        store.expect(state, weights=np.ndarray, offsets=np.ndarray, margin=float, slope=float)
        matcher = Matcher.restore(state["matcher"])
        stop_words = KeyIndex(store.array(state["stop_words"], np.uint64, None))
        features = KeyIndex(store.array(state["features"], np.uint64, None))
        count, size = 2 * len(matcher.labels), len(state["weights"])
        store.require(len(state["offsets"]) == len(features) + 1)
        return cls(
            compiled(state["templates"]),
            stop_words,
            store.array(state["kept"], bool, len(stop_words) + 1, count),
            features,
            Weights(
                store.offsets(state["offsets"], size),
                store.array(state["tasks"], np.uint16, size, within=(0, count)),
                store.array(state["weights"], np.float32, size),
                store.array(state["bias"], np.float32, count),
            ),
            float(state["margin"]),
            float(state["slope"]),
            matcher,
        )


def assemble(
    spans: TokenSpans,
    lists: StopLists,
    instances: Instances,
    fitted: Sequence[LabelWeights],
    margin: float,
) -> SvmEngine:
    """`spans` are the training entities, and `fitted` is in the order of their labels."""
    by_task = [features for label in fitted for features in label.features]
    features = np.concatenate(by_task)
    tasks = np.repeat(np.arange(len(by_task), dtype=np.uint16), [len(part) for part in by_task])
    order = np.argsort(features, kind="stable")
    used, lengths = np.unique(features, return_counts=True)
    stopped = lists.listed.any(axis=1)
    return SvmEngine(
        compiled(instances.templates),
        KeyIndex(lists.words[stopped]),
        np.vstack([~lists.listed[stopped], np.ones(len(by_task), bool)]),
        KeyIndex(instances.keys[used]),
        Weights(
            offsets_of(lengths),
            tasks[order],
            np.concatenate([weights for label in fitted for weights in label.weights])[order],
            np.array([bias for label in fitted for bias in label.bias], np.float32),
        ),
        float(margin),
        SLOPE,
        Matcher.learn(spans),
    )


@kernel
def _margins(rows: Array, svms: Weights) -> Array:
    """float32 [tokens, tasks], from `rows` of feature numbers, with -1 for none."""
    offsets, tasks, weights, bias = svms
    margins = np.empty((len(rows), len(bias)), np.float32)
    for token in range(len(rows)):
        for task in range(len(bias)):
            margins[token, task] = bias[task]
        for feature in rows[token]:
            if feature >= 0:
                for i in range(np.uint64(offsets[feature]), np.uint64(offsets[feature + 1])):
                    margins[token, tasks[i]] += weights[i]
    return margins
