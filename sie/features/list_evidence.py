"""Keeps the gazetteers whose worth the training data shows.

A list that shares no names with the data still matches there, but only by accident: an ordinary
word, or part of another name. An engine would learn that what is listed is no entity. One or two
shared names are chance as well.
"""

import logging
from dataclasses import replace

import numpy as np

from sie.data import levels, unknown
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.features.gazetteer import Gazetteer
from sie.settings import Settings
from sie.support.checks import suggestion

log = logging.getLogger(__name__)

FEWEST_NAMES = 3
"""Different names that a list shares with the data. With fewer, development F1 falls."""
FEWEST_PARTS = 10
"""A list of parts of names, such as first names, needs so many different ones inside entities."""


def with_useful_lists(settings: Settings, data: Examples) -> Settings:
    if not settings.gazetteers:
        return settings
    spans, kept = levels.together(data.spans, data.inner), {}
    for label, names in settings.gazetteers.items():
        own = spans
        if label in spans.labels:
            own = spans.take(spans.label == spans.labels.index(label))
        else:
            hint = (
                suggestion(str(label).upper(), spans.labels) or f"It has {', '.join(spans.labels)}."
            )
            log.warning(
                f"The training data has no label {label!r}. Rules can add one, but a gazetteer "
                f"cannot. {hint}"
            )
        if _is_evidence(Gazetteer.of({label: names}), data.tokens, own):
            kept[label] = names
        else:
            log.warning(
                f"The gazetteer {label} shares no names with the training data, or too few to "
                "learn its worth, so it is left out. To have its names found, give it as rules."
            )
    return replace(settings, gazetteers=kept)


def _is_evidence(names: Gazetteer, tokens: Tokens, entities: TokenSpans) -> bool:
    rows = names.look_up(tokens, entities.start, entities.end)[0]
    shared, known = (
        len(Gazetteer.of_spans(tokens, s).entries) for s in (entities.take(rows), entities)
    )
    # Where the list or the data has only a few names, half of them are no accident.
    if shared >= FEWEST_NAMES or 2 * shared >= min(len(names.entries), known) > 0:
        return True
    found = names.match(tokens)
    words, inside = (
        tokens.words.ids[found.start],
        unknown.covered(entities, len(tokens))[found.start],
    )
    return len(np.unique(words[inside])) >= FEWEST_PARTS and 2 * inside.sum() > len(inside)
