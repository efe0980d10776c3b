"""Evidence from the rest of a document: the feature group "document", which the paper lacks."""

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.adaboost.entity_features import sequences
from sie.engines.adaboost.lexicon import WORD_ATTRIBUTES
from sie.kernels.arrays import offsets_of, ranges
from sie.kernels.hashing import START, KeyIndex
from sie.kernels.jit import Array, kernel

# The group "document" of a stored model means these values: a change is a new group.
_REACH = 1000  # tokens
_OWN_SHARE = 0.25

_LOWER, _LOWER_CASE, _CAPITALISED, _UPPER_CASE = map(
    WORD_ATTRIBUTES.index, ("lower", "lower_case", "capitalised", "upper_case")
)


def casing(tokens: Tokens, words: Array) -> Array:
    """A value for each capitalised token, else 0: how its word is written elsewhere in reach.

    It may be in lower case, or capitalised other than at a sentence's start. `words` is the
    lexicon's table.
    """
    folded = KeyIndex(room=len(words)).add(words[:, _LOWER])
    position = _position(tokens, np.arange(len(tokens)))
    return _casing(tokens.words.ids, tokens.sentences, position, folded, words)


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
def _casing(ids: Array, sentences: Array, position: Array, folded: Array, words: Array) -> Array:
    opens, seen = np.zeros(len(ids) + 1, np.bool_), np.zeros(len(ids), np.uint64)
    for first in sentences:
        opens[first] = True
    for step in (1, -1):
        met = np.zeros((len(words), 2), np.int64)  # where it was last in lower case, or capitalised
        for i in range(len(ids)):
            token = i if step == 1 else len(ids) - 1 - i
            word, group, here = ids[token], folded[ids[token]], position[token]
            if words[word, _LOWER_CASE]:
                met[group, 0] = here
            elif words[word, _CAPITALISED]:
                for kind in range(2):
                    near = met[group, kind] > 0 and abs(here - met[group, kind]) <= _REACH
                    seen[token] |= np.uint64(4 + (near << kind))
                if not opens[token] and not words[word, _UPPER_CASE]:
                    met[group, 1] = here
    return seen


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
