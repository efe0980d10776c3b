"""Lets the mentions of a name in one document vote on its label. The paper has no such step."""

import numpy as np

from sie.arrays import offsets_of, ranges
from sie.engines.adaboost.entity_features import sequences
from sie.features.attributes import SPELLING, spelling
from sie.hashing import START
from sie.jit import Array, kernel
from sie.spans import Spans
from sie.tokens import Tokens

# The group "document" of a stored model means these values: a change is a new group.
_REACH = 1000  # tokens
_OWN_SHARE = 0.25


def vote(tokens: Tokens, spans: Spans, scores: Array) -> Array:
    """Mixes each span's scores with the mean of those of its name nearby, in any letter case.

    A name of one word also hears the longer names that end with it, as "Jones" does "Mary Jones".
    """
    lower = spelling(tokens.words.vocabulary)[:, SPELLING.index("lower")]
    words = lower[tokens.words.ids[ranges(spans.start, spans.end)]]
    offsets = offsets_of(spans.end - spans.start)
    name = sequences(words, offsets, START)
    last = sequences(words[offsets[1:] - 1], np.arange(len(offsets)), START)
    document = np.searchsorted(tokens.sentences[tokens.documents], spans.start, "right")
    return _vote(scores, spans.start + 2 * _REACH * document, name, last)


@kernel
def _vote(scores: Array, position: Array, name: Array, last: Array) -> Array:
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
                for k in range(scores.shape[1]):
                    mixed[span, k] += scores[other, k]
        for k in range(scores.shape[1]):
            mean = mixed[span, k] / voters
            mixed[span, k] = mean + _OWN_SHARE * (scores[span, k] - mean)
    return mixed
