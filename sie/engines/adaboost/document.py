"""Evidence from the rest of a document: the feature group "document", which the paper lacks."""

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.adaboost.entity_features import sequences
from sie.engines.adaboost.lexicon import WORD_ATTRIBUTES
from sie.features.document import CAPITALISED, IN_LOWER_CASE, Mentions, casing_elsewhere, links
from sie.kernels.arrays import offsets_of, ranges
from sie.kernels.hashing import START
from sie.kernels.jit import Array, kernel

# The group "document" of a stored model means these values: a change is a new group.
_REACH = 1000  # tokens
_OWN_SHARE = 0.25
_ANY_CASING = np.uint64(4)  # A bit above those of `casing_elsewhere`, since 0 is no feature.

_LOWER, _LOWER_CASE, _CAPITALISED, _UPPER_CASE = map(
    WORD_ATTRIBUTES.index, ("lower", "lower_case", "capitalised", "upper_case")
)


def casing(tokens: Tokens, words: Array) -> Array:
    """A value for each capitalised token, else 0: how its word is written elsewhere in reach.

    It may be in lower case, or capitalised other than at a sentence's start. `words` is the
    lexicon's table.
    """
    capitalised = words[:, _CAPITALISED] > 0
    written = np.zeros(len(words), np.uint8)
    written[words[:, _LOWER_CASE] > 0] = IN_LOWER_CASE
    written[capitalised & (words[:, _UPPER_CASE] == 0)] = CAPITALISED
    mentions = Mentions.of(tokens, links(tokens, words[:, _LOWER], _REACH))
    at, values = np.flatnonzero(capitalised[tokens.words.ids]), np.zeros(len(tokens), np.uint64)
    values[at] = _ANY_CASING | casing_elsewhere(mentions, written, at, _REACH, _REACH)
    return values


def vote(tokens: Tokens, words: Array, spans: TokenSpans, scores: Array) -> Array:
    """Mixes each span's scores with the mean of those of its name nearby, in any letter case.

    A name of one word also hears the longer names that end with it, as "Jones" does "Mary Jones".
    """
    lower = words[tokens.words.ids[ranges(spans.start, spans.end)], _LOWER]
    offsets = offsets_of(spans.end - spans.start)
    name = sequences(lower, offsets, START)
    last = sequences(lower[offsets[1:] - 1], np.arange(len(offsets)), START)
    return _vote(scores, _position(tokens, spans.start), name, last)


def _position(tokens: Tokens, at: Array) -> Array:
    """Token numbers, with a gap that puts each document out of the others' reach."""
    return at + _REACH * np.searchsorted(tokens.sentences[tokens.documents], at, "right")


@kernel
def _vote(scores: Array, position: Array, name: Array, last: Array) -> Array:
    """`scores` is [spans, labels]. `name` is the key of a span's words, and `last` of its last."""
    mixed, low, high = np.zeros(scores.shape, np.float32), 0, 0
    for span in range(len(scores)):
        while position[low] < position[span] - _REACH:
            low += 1
        while high < len(scores) and position[high] <= position[span] + _REACH:
            high += 1
        voters = 0
        for other in range(low, high):
            if name[other] == name[span] or last[other] == name[span]:
                voters += 1
                for label in range(scores.shape[1]):
                    mixed[span, label] += scores[other, label]
        for label in range(scores.shape[1]):
            mean = mixed[span, label] / voters
            mixed[span, label] = mean + _OWN_SHARE * (scores[span, label] - mean)
    return mixed
