"""Trains a recaser, beside the tagger that it serves."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sie.data.examples import Examples
from sie.data.unknown import count_in
from sie.engines.joint import training
from sie.engines.joint.caseless import capitals, lexicon
from sie.engines.joint.caseless.engine import Caseless, around
from sie.engines.joint.caseless.recaser import Recaser
from sie.engines.joint.engine import Joint
from sie.engines.joint.features import Extractor
from sie.engines.joint.training import Fitted
from sie.settings import Settings
from sie.support.parallel import thread_map

# Few epochs and strict filters cost the finder little, unless the data is small. Then it needs
# more passes, and filters would learn to drop new names.
_EPOCHS, _TOKEN_PASSES = (2, 8), 300_000
_EPSILON, _SCREEN, _FEWEST_TO_FILTER = 0.004, 0.02, 30_000
_LEAST_ORDINARY = 0.2


def train(data: Examples, settings: Settings, extractor: Extractor) -> Joint | Caseless:
    fitted, recaser = fit(data, settings, extractor)
    return around(fitted.engine, recaser)


def fit(data: Examples, settings: Settings, extractor: Extractor) -> tuple[Fitted, Recaser | None]:
    jobs: tuple[Callable[..., Any], ...] = training.fit, _recaser
    fitted, recaser = thread_map(lambda job: job(data, settings, extractor), jobs, settings.threads)
    return fitted, recaser


def _recaser(data: Examples, settings: Settings, extractor: Extractor) -> Recaser | None:
    if (task := finders_task(data)) is None:
        return None
    usual, names = task
    epochs = int(np.clip(_TOKEN_PASSES // len(data.tokens), *_EPOCHS))
    settings = replace(settings, threads=1, options={"epochs": epochs, "screen": 0.0})
    if len(data.tokens) >= _FEWEST_TO_FILTER:
        options = {**settings.options, "screen": _SCREEN}
        settings = replace(settings, epsilon=_EPSILON, options=options)
    return Recaser(usual, training.fit(names, settings, extractor, shown=False).engine)


def finders_task(data: Examples) -> tuple[lexicon.Lexicon, Examples] | None:
    """A lexicon, and the examples written as its hints and with one label.

    None if the data is itself mostly in one case, or in a script without case.
    """
    tokens, words = data.tokens, capitals.Words.of(data.tokens.words.vocabulary)
    cased, patterns = words.cased[tokens.words.ids], words.patterns[tokens.words.ids]
    with_capital, with_small = (
        count_in(cased & (patterns != pattern), tokens.sentences) > 0
        for pattern in (capitals.NO_CAPITAL, capitals.ALL_CAPITALS)
    )
    ordinary = tokens.per_token(with_capital & with_small)
    if (ordinary & cased & (patterns == capitals.NO_CAPITAL)).mean() < _LEAST_ORDINARY:
        return None
    usual, hints = lexicon.learn(tokens, words, training.hard(data.spans), ordinary)
    names = replace(data.spans, label=np.zeros_like(data.spans.label), labels=("name",))
    return usual, Examples(capitals.rewritten(tokens, hints), names, data.weights)
