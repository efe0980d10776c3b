"""Finds entities, without their labels: a classifier each for B, I and O, from left to right."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.adaboost.document import casing
from sie.engines.adaboost.forest import NONE, Forest, Items, gold_history, winners
from sie.engines.adaboost.learning import Size, Task
from sie.engines.adaboost.lexicon import (
    WINDOW,
    WORD_ATTRIBUTES,
    Lexicon,
    attributes,
    token_table,
    window,
)
from sie.engines.adaboost.matrix import Matrix, Rows
from sie.engines.adaboost.options import GROUPS, Options, groups_of
from sie.features import filters
from sie.features.gazetteer import Gazetteer
from sie.features.templates import Templates
from sie.kernels.arrays import ranges
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel
from sie.settings import Settings
from sie.support import store

BEGIN, INSIDE, OUTSIDE = TAGS = range(3)
DEFAULT = Size(depth=4, rounds=2000)
EPSILON = 0.01
TEMPERATURE = 4.5
UNLABELLED = ("entity",)
_BATCH = 2048
_LISTED = np.array([3, 4, 0], np.uint64)  # a listed name's first token, its others, and none


@dataclass(eq=False)
class Features:
    """What the recogniser sees of a token. It passes over the tokens of `stop_words`."""

    groups: tuple[str, ...]
    lexicon: Lexicon
    stop_words: KeyIndex
    gazetteer: Gazetteer | None

    @cached_property
    def _columns(self) -> list[str]:
        return [name for name in attributes(self.groups) if name not in WORD_ATTRIBUTES]

    @cached_property
    def _templates(self) -> Templates:
        templates = window(attributes(self.groups), range(-WINDOW, WINDOW + 1))
        if "patterns" in self.groups:
            templates += [
                tuple(("type", shift) for shift in range(-left, right + 1))
                for left in range(WINDOW + 1)
                for right in range(WINDOW + 1)
            ]
        return Templates(templates, WORD_ATTRIBUTES, self._columns)

    def keys(self, tokens: Tokens, words: Array, at: Array) -> Iterator[tuple[Array, Array]]:
        """The tokens `at`, a batch at a time, with their uint64 [batch, templates] keys."""
        others = {"casing": casing(tokens, words)} if "document" in self.groups else {}
        if self.gazetteer is not None:
            others["listed"] = _LISTED[tags_of(self.gazetteer.match(tokens), len(tokens))]
        table = token_table(tokens, self._columns, **others)
        for first in range(0, max(len(at), 1), _BATCH):
            batch = at[first : first + _BATCH]
            yield batch, self._templates.keys(tokens, batch, words, table)


@dataclass(eq=False)
class Recogniser:
    features: Features
    forest: Forest

    def find(self, tokens: Tokens, words: Array) -> tuple[TokenSpans, Array]:
        """Unlabelled spans, and their chances: from the closest call of their tags and the next."""
        stop = self.features.stop_words.find(tokens.words.vocabulary.keys)
        at = np.flatnonzero((stop < 0)[tokens.words.ids])
        batches = (
            Items(batch, batch + 1, Rows.of_table(self.forest.index.find(keys)))
            for batch, keys in self.features.keys(tokens, words, at)
        )
        tags, leads = winners(self.forest.classify(tokens, batches, INSIDE))
        opens_document = np.zeros(len(tokens) + 1, bool)
        opens_document[tokens.sentences[tokens.documents]] = True
        start, end, lead = _spans(at, tags, leads, opens_document)
        spans = TokenSpans(start, end, np.zeros(len(start), np.int32), UNLABELLED)
        return spans, self.forest.chance(lead)

    def score(self, gold: Examples) -> float:
        """The F1 of unlabelled spans, in percent."""
        from sie.scoring import score_spans

        words = self.features.lexicon.table(gold.tokens.words.vocabulary)
        return score_spans(unlabelled(gold.spans), self.find(gold.tokens, words)[0]).micro.f1

    def state(self) -> store.State:
        return {
            "groups": self.features.groups,
            "lexicon": self.features.lexicon.state(),
            "stop_words": self.features.stop_words.keys,
            "forest": self.forest.state(),
        }

    @classmethod
    def restore(cls, state: store.State, gazetteer: Gazetteer | None) -> "Recogniser":
        store.expect(state, groups=list[str], lexicon=dict, forest=dict)
        groups = tuple(state["groups"])
        store.require(set(groups) <= set(GROUPS["recognition"]))
        store.require(gazetteer or "gazetteer" not in groups)
        stop_words = KeyIndex(store.array(state["stop_words"], np.uint64, None))
        listed = gazetteer if "gazetteer" in groups else None
        features = Features(groups, Lexicon.restore(state["lexicon"]), stop_words, listed)
        return cls(features, Forest.restore(state["forest"], classifiers=len(TAGS), scores=1))


def prepare(data: Examples, settings: Settings, gazetteer: Gazetteer | None) -> Task:
    options = settings.applied_to(Options())
    tokens, tags = data.tokens, tags_of(data.spans, len(data.tokens))
    groups = groups_of("recognition", settings, tokens)
    stop_words, at = _filtered(tokens, tags != OUTSIDE, settings)
    listed = gazetteer if "gazetteer" in groups else None
    features = Features(groups, Lexicon.learn(data), stop_words, listed)
    index, history = KeyIndex(), np.where(tags == OUTSIDE, NONE, tags)

    def rows(batch: Array, keys: Array) -> Rows:
        if "left" in groups:
            keys = np.hstack([gold_history(tokens, history, len(TAGS), batch), keys])
        return Rows.of_table(index.add(keys))

    words = features.lexicon.table(tokens.words.vocabulary)
    found = Rows.concatenate(rows(*batch) for batch in features.keys(tokens, words, at))
    matrix = Matrix(found, len(index), options.least_count(len(at)))
    return Task(
        "recognition",
        partial(Recogniser, features),
        matrix,
        index.keys[matrix.source],
        targets=[tags[at] - tag for tag in TAGS],
        labels=1,
        temperature=TEMPERATURE,
        default=DEFAULT,
        depth=options.depth,
        rounds=options.rounds,
        options=options,
        seed=settings.seed,
    )


def unlabelled(spans: TokenSpans) -> TokenSpans:
    return TokenSpans(spans.start, spans.end, np.zeros_like(spans.label), UNLABELLED)


def tags_of(spans: TokenSpans, size: int) -> Array:
    tags = np.full(size, OUTSIDE, np.int32)
    tags[ranges(spans.start, spans.end)] = INSIDE
    tags[spans.start] = BEGIN
    return tags


def _filtered(tokens: Tokens, in_entity: Array, settings: Settings) -> tuple[KeyIndex, Array]:
    """The stop words for new text, and the training tokens that are kept."""
    metric, epsilon = settings.stop_filter("none", EPSILON)
    if not epsilon:
        return KeyIndex(room=0), np.arange(len(tokens))
    fold = tokens.per_token(tokens.folds(filters.FOLDS, settings.seed))
    kept, listed = filters.filter_tokens(
        tokens.words, in_entity, fold, metric, epsilon, cross_fit=settings.cross_fit
    )
    return KeyIndex(tokens.words.vocabulary.keys[listed]), np.flatnonzero(kept)


@kernel
def _spans(
    at: Array, tags: Array, leads: Array, opens_document: Array
) -> tuple[Array, Array, Array]:
    """The start, end and least lead of each run B I*, from the tags of the tokens `at`.

    The lead of the token that ends a run counts too, unless that is in the next document.
    """
    start, end = np.empty(len(at), np.int64), np.empty(len(at), np.int64)
    least, count = np.empty(len(at), np.float32), 0
    for i in range(len(at)):
        if count and end[count - 1] == at[i] and not opens_document[at[i]]:
            least[count - 1] = min(least[count - 1], leads[i])
            end[count - 1] += tags[i] == INSIDE
        if tags[i] == BEGIN:
            start[count], end[count], least[count] = at[i], at[i] + 1, leads[i]
            count += 1
    return start[:count], end[:count], least[:count]
