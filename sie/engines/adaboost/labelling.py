"""Labels entities that have been found, from left to right, with one AdaBoost.MH classifier."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.adaboost.document import vote
from sie.engines.adaboost.entity_features import EntityFeatures
from sie.engines.adaboost.forest import Forest, Items, gold_history, winners
from sie.engines.adaboost.learning import Size, Task
from sie.engines.adaboost.lexicon import Lexicon
from sie.engines.adaboost.matrix import Matrix, Rows
from sie.engines.adaboost.options import Options, groups_of
from sie.errors import SieError
from sie.features.gazetteer import Gazetteer
from sie.kernels.arrays import ranges
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array
from sie.settings import Settings
from sie.support import store

DEFAULT = Size(depth=4, rounds=1500)
FOLDS = 10
TEMPERATURE = 2.0


@dataclass(eq=False)
class Labeller:
    labels: tuple[str, ...]
    features: EntityFeatures
    forest: Forest

    def label(self, tokens: Tokens, words: Array, spans: TokenSpans) -> tuple[Array, Array]:
        """Each span's label, and the chance that it is right."""
        if len(self.labels) == 1 or not len(spans):
            return np.zeros(len(spans), np.int32), np.ones(len(spans), np.float32)
        index = self.forest.index
        batches = (
            Items(start, end, Rows.of_pairs(row, index.find(keys), len(start), len(index)))
            for start, end, row, keys in self.features.keys(tokens, words, spans)
        )
        scores = self.forest.classify(tokens, batches)
        if "document" in self.features.groups:
            scores = vote(tokens, words, spans, scores)
        label, lead = winners(scores)
        return label, self.forest.chance(lead)

    def score(self, gold: Examples) -> float:
        """The percentage of gold spans that get their own label."""
        tokens, spans = gold.tokens, gold.spans
        words = self.features.lexicon.table(tokens.words.vocabulary)
        right = self.label(tokens, words, spans)[0] == spans.relabelled(self.labels).label
        return 100 * int(right.sum()) / max(len(right), 1)

    def state(self) -> store.State:
        parts = {"features": self.features.state(), "forest": self.forest.state()}
        return {"labels": self.labels, **parts}

    @classmethod
    def restore(cls, state: store.State, gazetteer: Gazetteer | None) -> "Labeller":
        store.expect(state, labels=list[str], features=dict, forest=dict)
        labels = tuple(state["labels"])
        store.require(labels)
        features = EntityFeatures.restore(state["features"], gazetteer)
        return cls(labels, features, Forest.restore(state["forest"], 1, len(labels)))


def prepare(data: Examples, settings: Settings, gazetteer: Gazetteer | None) -> Task:
    options = settings.applied_to(Options())
    tokens, spans = data.tokens, data.spans
    groups = groups_of("labelling", settings, tokens)
    features = EntityFeatures(
        groups,
        Lexicon.learn(data),
        gazetteer if "gazetteer" in groups else None,
        Gazetteer.of_spans(tokens, spans) if "training_gazetteer" in groups else None,
        Gazetteer.of(settings.triggers) if "triggers" in groups else None,
    )
    matrix, keys, order = _matrix(data, features, options, settings.seed)
    target, labels = spans.label[order], len(spans.labels)
    zero = _other(options.other_label, spans.labels)
    if zero is not None:
        target, labels = np.where(target == zero, -1, target - (target > zero)), labels - 1
    trivial = len(spans.labels) == 1
    return Task(
        "labelling",
        partial(Labeller, spans.labels, features),
        matrix,
        keys,
        targets=[target],
        labels=labels,
        temperature=TEMPERATURE,
        default=DEFAULT,
        depth=1 if trivial else options.labelling_depth or options.depth,
        rounds=1 if trivial else options.labelling_rounds or options.rounds,
        options=options,
        seed=settings.seed,
        zero=zero,
    )


def _matrix(
    data: Examples, features: EntityFeatures, options: Options, seed: int
) -> tuple[Matrix, Array, Array]:
    """The training entities' features, those features' keys, and each row's span."""
    tokens, spans = data.tokens, data.spans
    classes = np.full(len(tokens), -1, np.int32)
    classes[ranges(spans.start, spans.end)] = np.repeat(spans.label, spans.end - spans.start)
    words = features.lexicon.table(tokens.words.vocabulary)
    index, parts, order = KeyIndex(), [], []
    for which, known in _views(data, options.visible, seed, features.known):
        order.append(which)
        view = replace(features, known=known)
        for start, _, row, keys in view.keys(tokens, words, spans.take(which)):
            if "left" in features.groups:
                history = gold_history(tokens, classes, len(spans.labels), start)
                row = np.append(row, np.repeat(np.arange(len(start)), history.shape[1]))
                keys = np.append(keys, history)
            parts.append(Rows.of_pairs(row, index.add(keys), len(start), len(index)))
    matrix = Matrix(Rows.concatenate(parts), len(index), options.least_count(len(spans)))
    return matrix, index.keys[matrix.source], np.concatenate(order)


def _views(
    data: Examples, visible: float, seed: int, known: Gazetteer | None
) -> Iterator[tuple[Array, Gazetteer | None]]:
    """The training spans by fold, each fold with the training gazetteer that it may see.

    That is a random share of all the entities, none from the fold itself: an entity that found
    its own label there would teach that the gazetteer is never wrong.
    """
    tokens, spans = data.tokens, data.spans
    if known is None:
        yield np.arange(len(spans)), None
        return
    fold = tokens.per_token(tokens.folds(FOLDS, seed))[spans.start]
    random = np.random.default_rng(seed)
    for number in np.unique(fold):
        others = random.permutation(np.flatnonzero(fold != number))
        shown = spans.take(others[: round(visible * len(spans))])
        yield np.flatnonzero(fold == number), Gazetteer.of_spans(tokens, shown)


def _other(label: str | int | None, labels: tuple[str, ...]) -> int | None:
    if label is not None and str(label) not in labels:
        raise SieError(
            f"other_label is {label!r}, which the data lacks. Use one of {', '.join(labels)}."
        )
    return None if label is None or len(labels) == 1 else labels.index(str(label))
