"""Finds entities, then labels them, with boosted trees (Carreras, Màrquez and Padró 2003).

The paper's learner is `rate=1` with `sample=0`. Lower-case words, gazetteers in recognition and the
group "document" are additions. A filter puts one stop list, for "is part of any entity", in front
of the recogniser. An entity's confidence is the product of two sigmoids: of its label's lead over
the next, and of the least lead among its tags and the next one in its document.

The paper's test F1 on CoNLL-2003 without external lists is 84.12 for English and 68.45 for German.
This engine has not been run on those licensed corpora.
"""

from dataclasses import dataclass, replace

import numpy as np

from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.adaboost import labelling, recognition
from sie.engines.adaboost.labelling import Labeller
from sie.engines.adaboost.learning import Task, choose, learn
from sie.engines.adaboost.options import COLUMNS, groups_of
from sie.engines.adaboost.recognition import Recogniser
from sie.errors import SieError
from sie.features.gazetteer import Gazetteer
from sie.kernels.arrays import offsets_of
from sie.kernels.jit import Array
from sie.settings import Settings
from sie.support import store

STAGES = {"recognition": recognition, "labelling": labelling}
TUNING_FOLDS = 5


@dataclass(eq=False)
class AdaBoost:
    """The two stages, and the user's gazetteer, which they share."""

    recogniser: Recogniser
    labeller: Labeller
    gazetteer: Gazetteer | None

    @property
    def labels(self) -> tuple[str, ...]:
        return self.labeller.labels

    @property
    def columns(self) -> tuple[str, ...]:
        groups = self.recogniser.features.groups + self.labeller.features.groups
        return tuple(name for name in COLUMNS if name in groups)

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        words = self.recogniser.features.lexicon.table(tokens.words.vocabulary)
        spans, found = self.recogniser.find(tokens, words)
        label, chance = self.labeller.label(tokens, words, spans)
        return TokenSpans(spans.start, spans.end, label, self.labels, found * chance)

    def state(self) -> store.State:
        return {name: part and part.state() for name, part in vars(self).items()}


def restore(state: store.State) -> AdaBoost:
    store.expect(state, gazetteer=dict | None, recogniser=dict, labeller=dict)
    gazetteer = None if state["gazetteer"] is None else Gazetteer.restore(state["gazetteer"])
    recogniser = Recogniser.restore(state["recogniser"], gazetteer)
    return AdaBoost(recogniser, Labeller.restore(state["labeller"], gazetteer), gazetteer)


def train(data: Examples, settings: Settings, dev: Examples | None) -> AdaBoost:
    gazetteer = gazetteer_of(settings)
    tasks = [prepare(stage, data, settings, dev, gazetteer) for stage in STAGES]
    recogniser, labeller = learn(tasks, settings.threads)
    return AdaBoost(recogniser, labeller, gazetteer)


def gazetteer_of(settings: Settings) -> Gazetteer | None:
    return Gazetteer.of(settings.gazetteers) if settings.gazetteers else None


def prepare(
    stage: str, data: Examples, settings: Settings, dev: Examples | None, listed: Gazetteer | None
) -> Task:
    """A stage's task, with its size chosen on `dev`, or with `tune` on a part cut from `data`."""
    module, tokens = STAGES[stage], data.tokens
    columns = set(groups_of(stage, settings, tokens)) & set(COLUMNS)
    if columns - {"pos"} and "given_pos" in tokens.columns:
        # Such a model reads only column files, whose tags are better than its own tagger's.
        given = {**tokens.columns, "pos": tokens.columns["given_pos"]}
        data = data._replace(tokens=replace(tokens, columns=given))
    if dev is not None and (missing := sorted(columns - set(dev.tokens.columns))):
        raise SieError(
            f"The development data lacks the {missing[0]} column that the training data has. "
            f"Give a file that has it, or leave out the feature group {missing[0]}."
        )
    task = module.prepare(data, settings, listed)
    if dev is not None:
        choose(task, dev, settings.threads)
    elif task.options.tune:
        held = data.tokens.folds(TUNING_FOLDS, settings.seed) == 0
        rest = _part(data, ~held)
        if len(rest.spans):
            trial = module.prepare(rest, settings, listed)
            choose(trial, _part(data, held), settings.threads)
            task.depth, task.rounds, task.curve = trial.depth, trial.rounds, trial.curve
    return task


def _part(data: Examples, sentences: Array) -> Examples:
    """The sentences of a mask."""
    tokens, spans = data.tokens, data.spans
    kept = tokens.per_token(sentences)
    spans, place = spans.take(kept[spans.start]), offsets_of(kept)
    moved = replace(spans, start=place[spans.start], end=place[spans.end])
    return Examples(tokens.take_sentences(np.flatnonzero(sentences)), moved)
