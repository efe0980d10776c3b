"""The tokens that the filters keep, with their features, as training reads them again and again."""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.dense import PLACES, windows
from sie.engines.joint.features import Reading
from sie.engines.joint.lattice import runs_of
from sie.engines.joint.templates import (
    NEIGHBOURS,
    TOKEN_FEATURES,
    WORD_FEATURES,
    add_own_keys,
    add_token_keys,
    add_word_features,
    word_key,
)
from sie.kernels.arrays import row_of
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel

_CHUNK = 2048  # Words or tokens whose keys fit the processor's cache.
_NO_WINDOW = np.empty((0, PLACES), np.int32)


class Instances(NamedTuple):
    """Token `at[i]` has the features `features[offsets[i]:offsets[i + 1]]`.

    `runs` are as `runs_of` gives them. `vectors` and `window` are as in `dense`.
    """

    at: Array
    offsets: Array
    features: Array
    runs: Array
    vectors: Array
    window: Array


def word_rows(reading: Reading, index: KeyIndex) -> Array:
    """int32 [words + 1, WORD_FEATURES]: the numbers that `index` gives them, or -1."""
    rows = np.empty((len(reading.table), WORD_FEATURES), np.int32)
    for first in range(0, len(rows), _CHUNK):
        last = min(first + _CHUNK, len(rows))
        rows[first:last] = index.add(_word_keys(reading, first, last))
    return rows


def instances_of(reading: Reading, rows: Array, at: Array, index: KeyIndex) -> Instances:
    text, offsets = reading.text, np.zeros(len(at) + 1, np.int64)
    features = np.empty(len(at) * (WORD_FEATURES + TOKEN_FEATURES) + 1, np.int32)
    for first in range(0, len(at), _CHUNK):
        some = at[first : first + _CHUNK]
        sentence = row_of(text.sentences, some)
        places = np.stack([some, text.sentences[sentence], text.sentences[sentence + 1]], axis=1)
        keys, ends = _token_keys(reading, places)
        _gather(rows, text.ids, places, index.add(keys), ends, features, offsets[first:])
    window = windows(text, at) if len(text.vectors) else _NO_WINDOW
    runs = _runs(at, reading.mentions.opens)
    return Instances(at, offsets, features[: offsets[-1]], runs, text.vectors, window)


_runs = kernel(runs_of)


@kernel
def _word_keys(reading: Reading, first: int, last: int) -> Array:
    keys = np.zeros((last - first, WORD_FEATURES), np.uint64)
    for word in range(first, last):
        for feature in range(NEIGHBOURS):
            keys[word - first, feature] = word_key(reading.table, word, feature)
        if word < len(reading.table) - 1:
            add_own_keys(reading, word, keys[word - first], NEIGHBOURS)
    return keys


@kernel
def _token_keys(reading: Reading, places: Array) -> tuple[Array, Array]:
    """The keys of the tokens in a row, and where each one's end."""
    keys, ends = np.empty(len(places) * TOKEN_FEATURES, np.uint64), np.empty(len(places), np.int64)
    count = 0
    for row in range(len(places)):
        place = places[row, 0], places[row, 1], places[row, 2]
        ends[row] = count = add_token_keys(reading, place, keys, count)
    return keys[:count], ends


@kernel
def _gather(
    rows: Array, ids: Array, places: Array, own: Array, ends: Array, features: Array, offsets: Array
) -> None:
    """Appends each token's word features and its `own`, from `offsets[0]` on."""
    count, first = offsets[0], 0
    for row in range(len(places)):
        place = places[row, 0], places[row, 1], places[row, 2]
        count = add_word_features(rows, 0, WORD_FEATURES, place, ids, features, count)
        for i in range(first, ends[row]):
            features[count] = own[i]
            count += 1
        first, offsets[row + 1] = ends[row], count
