"""From a batch of tokens to its likely spans: the screen, then the lattice.

The work goes in blocks that fit the processor's cache. Each step asks for the memory of the next.
"""

from typing import NamedTuple

import numpy as np

from sie.engines.joint import templates
from sie.engines.joint.features import Reading, listed_at, word_at
from sie.engines.joint.lattice import (
    STATES,
    Proposals,
    add_spans,
    forward_backward,
    paths_for,
    runs_of,
    with_room,
)
from sie.engines.joint.linear import STEP, add_known, add_rows, exp, fetch_rows
from sie.engines.joint.templates import (
    NEIGHBOURS,
    SCREEN,
    SCREEN_OWN,
    SCREEN_REACH,
    SHIFTS,
    TOKEN_FEATURES,
    WORD_FEATURES,
)
from sie.kernels.hashing import find_all
from sie.kernels.jit import Array, float_kernel, inline
from sie.kernels.simd import LANES, greater, load, prefetch, save, spread, total

_BLOCK = 64  # words or tokens
_WINDOW = 2 * SCREEN_REACH + 1


class FirstPass(NamedTuple):
    """`slots` are a KeyIndex's. They number the float32 weights of the `screen`, which keeps a
    token if its own add up to `threshold`, and the lattice's int16 rows of `weights`.

    A token whose single words score no state above `hopeless` is spared its other features. A
    span is proposed if its probability, over all `labels`, tops `floor`.
    """

    slots: Array
    screen: Array
    threshold: float
    hopeless: float
    weights: Array
    labels: int
    floor: float


class _Words(NamedTuple):
    """As `word_rows` and `_own_scores` give them."""

    rows: Array
    own: Array
    own_row: Array


class _Block(NamedTuple):
    """Room for some tokens: where each lies, how many before it are hopeful, and which are.

    The `keys` and `features` of one stop at its `ends`.
    """

    token: Array
    sentence: Array
    hopeful: Array
    chosen: Array
    keys: Array
    features: Array
    ends: Array


@inline
def word_rows(model: FirstPass, reading: Reading) -> Array:
    """int32 [words + 1, NEIGHBOURS]: the numbers of the features that any word needs, or -1."""
    table = reading.table
    rows = np.empty((len(table), NEIGHBOURS), np.int32)
    keys, numbers = (
        np.empty(_BLOCK * NEIGHBOURS, np.uint64),
        np.empty(_BLOCK * NEIGHBOURS, np.int32),
    )
    for first in range(0, len(table), _BLOCK):
        size = min(_BLOCK, len(table) - first)
        for word in range(size):
            for feature in range(NEIGHBOURS):
                keys[word * NEIGHBOURS + feature] = templates.word_key(table, first + word, feature)
        find_all(model.slots, keys, size * NEIGHBOURS, numbers)
        for word in range(size):
            for feature in range(NEIGHBOURS):
                rows[first + word, feature] = numbers[word * NEIGHBOURS + feature]
    return rows


@inline
def screened(model: FirstPass, reading: Reading, rows: Array) -> Array:
    """The positions of the tokens that the screen keeps. One in a listed name always is."""
    ids, sentences, outside = reading.text.ids, reading.text.sentences, len(rows) - 1
    sums = np.zeros((len(rows), _WINDOW), np.float32)  # a word's share in each place
    for word in range(len(rows) if len(model.screen) else 0):
        for feature in range(SCREEN):
            row = rows[word, feature]
            weight = model.screen[np.uint64(max(row, 0))] * np.float32(row >= 0)
            sums[word, np.uint64(SHIFTS[feature] + SCREEN_REACH)] += weight
    kept, count = np.empty(len(ids) + 1, np.int64), 0
    for sentence in range(len(sentences) - 1):
        first, last = sentences[sentence], sentences[sentence + 1]
        for token in range(first, last):
            score = (
                sums[word_at(ids, token - 2, first, last, outside), 0]
                + sums[word_at(ids, token - 1, first, last, outside), 1]
                + sums[np.uint64(ids[token]), 2]
                + sums[word_at(ids, token + 1, first, last, outside), 3]
                + sums[word_at(ids, token + 2, first, last, outside), 4]
            )
            kept[count] = token
            count += (score >= model.threshold) | (listed_at(reading.text.listed, token) != 0)
    return kept[:count]


@inline
def proposed(model: FirstPass, reading: Reading, rows: Array, at: Array, extra: Array) -> Proposals:
    """The likely spans among the tokens `at`.

    `extra`, unless empty, is float32 [at, states padded] and is added to their scores.
    """
    width = model.weights.shape[1]
    own, own_row = _own_scores(model, reading, rows, at)
    words = _Words(rows, own, own_row)
    runs, longest = runs_of(at, reading.mentions.opens), 0
    for run in range(len(runs) - 1):
        longest = max(longest, runs[run + 1] - runs[run])
    block, paths = _block_for(_BLOCK + longest), paths_for(_BLOCK + longest, model.labels, width)
    scores, sentences, none = paths.potentials, reading.text.sentences, np.empty(0, np.int64)
    spans = Proposals(none, none, np.empty((0, model.labels), np.float32))
    count = run = sentence = 0
    while run < len(runs) - 1:
        base, later = runs[run], run + 1
        while later < len(runs) - 1 and runs[later] < base + _BLOCK:
            later += 1
        size = runs[later] - base
        for t in range(size):
            while sentences[sentence + 1] <= at[base + t]:
                sentence += 1
            block.token[t], block.sentence[t] = at[base + t], sentence
            soon = np.int64(reading.text.ids[at[min(base + t + _BLOCK, len(at) - 1)]])
            prefetch(rows, soon * NEIGHBOURS + SCREEN_OWN)
            prefetch(own, (own_row[soon] - 1) * width)
        _score_words(model, reading, words, block, size, scores)
        for lane in range(0, size * width if len(extra) else 0, LANES):
            save(scores, lane, load(scores, lane) + load(extra, base * width + lane))
        _score_hopeful(model, reading, block, size, scores)
        spans = with_room(spans, count, size, model.floor)
        while run < later:
            first, last = runs[run] - base, runs[run + 1] - base
            if block.hopeful[last] > block.hopeful[first]:
                for lane in range(first * width, last * width, LANES):
                    save(scores, lane, exp(load(scores, lane)))
                forward_backward(paths, first, last)
                shift = at[runs[run]] - first
                count = add_spans(paths, first, last, shift, model.floor, spans, count)
            run += 1
    return Proposals(spans.start[:count], spans.end[:count], spans.chances[:count])


@inline
def _block_for(tokens: int) -> _Block:
    return _Block(
        np.empty(tokens, np.int64),
        np.empty(tokens, np.int64),
        np.zeros(tokens + 1, np.int64),
        np.empty(tokens, np.int64),
        np.empty(tokens * TOKEN_FEATURES, np.uint64),
        np.empty(tokens * TOKEN_FEATURES, np.int32),
        np.zeros(tokens + 1, np.int64),
    )


@inline
def _place(reading: Reading, block: _Block, t: int) -> tuple[int, int, int]:
    sentences, sentence = reading.text.sentences, block.sentence[t]
    return block.token[t], sentences[sentence], sentences[sentence + 1]


@inline
def _score_words(
    model: FirstPass, reading: Reading, words: _Words, block: _Block, size: int, scores: Array
) -> None:
    """Sets the `scores` of a block's tokens by the features of single words."""
    ids, width, features, ends = reading.text.ids, scores.shape[1], block.features, block.ends
    for t in range(size):
        place = _place(reading, block, t)
        ends[t + 1] = templates.add_word_features(
            words.rows, SCREEN_OWN, NEIGHBOURS, place, ids, features, ends[t]
        )
    fetch_rows(model.weights, features, 0, ends[size])
    for t in range(size):
        word = np.int64(ids[block.token[t]])
        prefetch(reading.table, word * reading.table.shape[1])
        for lane in range(0, width, LANES):
            save(
                scores, t * width + lane, load(words.own, (words.own_row[word] - 1) * width + lane)
            )
        add_rows(model.weights, features, ends[t], ends[t + 1], STEP, scores, t * width)


@inline
def _score_hopeful(
    model: FirstPass, reading: Reading, block: _Block, size: int, scores: Array
) -> None:
    """Adds the dearer features, of several words, where some state is not yet `hopeless`."""
    width, features, ends, count = scores.shape[1], block.features, block.ends, 0
    padding = (width - STATES * model.labels) * -model.hopeless  # Its scores are all 0.
    for t in range(size):
        above = spread(0.0)
        for lane in range(t * width, (t + 1) * width, LANES):
            above = above + greater(load(scores, lane) - spread(model.hopeless), spread(0.0))
        block.chosen[count] = t
        count += total(above) > padding
        block.hopeful[t + 1] = count
    for i in range(count):
        place = _place(reading, block, block.chosen[i])
        ends[i + 1] = templates.add_token_keys(reading, place, block.keys, ends[i])
    find_all(model.slots, block.keys, ends[count], features)
    first = 0
    for i in range(count):
        last = ends[i + 1]
        ends[i + 1], first = add_known(features, first, last, features, ends[i]), last
    fetch_rows(model.weights, features, 0, ends[count])
    for i in range(count):
        row = block.chosen[i] * width
        add_rows(model.weights, features, ends[i], ends[i + 1], STEP, scores, row)


@inline
def _own_scores(model: FirstPass, reading: Reading, rows: Array, at: Array) -> tuple[Array, Array]:
    """The scores that each word of the tokens `at` gives itself, and each word's row plus 1."""
    ids, width = reading.text.ids, model.weights.shape[1]
    own_row, words = np.zeros(len(rows), np.int32), np.empty(len(rows) + 1, np.int64)
    count = 0
    for token in at:
        words[count] = word = np.uint64(ids[token])
        is_new = own_row[word] == 0
        count += is_new
        own_row[word] += is_new * count
    scores, room = np.zeros((count, width), np.float32), _BLOCK * WORD_FEATURES
    keys, numbers = np.empty(room, np.uint64), np.empty(room, np.int32)
    features = np.empty(room, np.int32)
    key_ends, ends = np.zeros(_BLOCK + 1, np.int64), np.zeros(_BLOCK + 1, np.int64)
    for first in range(0, count, _BLOCK):
        size = min(_BLOCK, count - first)
        for i in range(size):
            key_ends[i + 1] = templates.add_own_keys(reading, words[first + i], keys, key_ends[i])
        find_all(model.slots, keys, key_ends[size], numbers)
        for i in range(size):
            end = ends[i]
            for feature in range(SCREEN_OWN):
                features[end] = number = rows[words[first + i], feature]
                end += number >= 0
            ends[i + 1] = add_known(numbers, key_ends[i], key_ends[i + 1], features, end)
        fetch_rows(model.weights, features, 0, ends[size])
        for i in range(size):
            row = (first + i) * width
            add_rows(model.weights, features, ends[i], ends[i + 1], STEP, scores, row)
    return scores, own_row


@float_kernel
def kept_tokens(model: FirstPass, reading: Reading) -> Array:
    return screened(model, reading, word_rows(model, reading))


@float_kernel
def likely_spans(model: FirstPass, reading: Reading, at: Array, extra: Array) -> Proposals:
    return proposed(model, reading, word_rows(model, reading), at, extra)
