"""What the second pass knows of each span that the lattice finds likely."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sie.engines.joint.dense import stretches
from sie.engines.joint.features import FOLDED, LOWER, SHAPE, SUFFIX, Reading
from sie.features.abbreviations import sign
from sie.features.document import MENTIONS, REACH, chain
from sie.features.templates import EDGE
from sie.kernels.hashing import START, KeyIndex, mix
from sie.kernels.jit import Array, float_kernel, inline, kernel

NEARBY = 150
"""Tokens on each side whose entities give a span's topic."""
VOICES = 10
"""The kinds of other places whose labels bear on a span; `_voices` lists them."""
_FEATURES = 29


class Candidates(NamedTuple):
    """Spans in order of start, with the lattice's float32 [spans, labels] `chances`.

    `features` are int32 [spans, features]. Voice `v` on span `i` is the sum of the `votes` rows
    that `voters[offsets[i * VOICES + v]:...]` names; the last voice is the nearby spans' sum.
    The last three fields are as in `dense`.
    """

    start: Array
    end: Array
    chances: Array
    features: Array
    votes: Array
    offsets: Array
    voters: Array
    vectors: Array
    ids: Array
    stretches: Array


def describe(
    reading: Reading, start: Array, end: Array, chances: Array, number: Callable[[Array], Array]
) -> Candidates:
    tokens, words = reading.tokens, reading.tokens.words.vocabulary
    ids, documents = tokens.words.ids, tokens.sentences[tokens.documents]
    around = (start, end, ids, tokens.sentences, reading.defined)
    keys = _keys(*around, reading.table, reading.listed, words.chars, words.offsets)
    same = chain(KeyIndex(room=len(keys)).add(keys[:, 0]), start, documents, len(keys), REACH)
    votes, slots = _votes(start, end, chances, documents, len(ids))
    offsets, voters = _voices(*around, reading.linked, same, slots)
    dense = (reading.vectors, ids, stretches(start, end, documents))
    return Candidates(start, end, chances, number(keys), votes, offsets, voters, *dense)


@inline
def _definition(defined: Array, cursor: int, start: int, end: int) -> tuple[int, int]:
    """Moves a cursor past the definitions that close before `start`.

    Also returns the definition whose long form ends at `end`, or -1.
    """
    while cursor < len(defined) and defined[cursor, 2] <= start:
        cursor += 1
    return cursor, cursor if cursor < len(defined) and defined[cursor, 1] == end else -1


@kernel
def _keys(
    start: Array,
    end: Array,
    ids: Array,
    sentences: Array,
    defined: Array,
    table: Array,
    listed: Array,
    chars: Array,
    offsets: Array,
) -> Array:
    """uint64 [spans, _FEATURES]. The first is the span's words."""
    keys = np.zeros((len(start), _FEATURES), np.uint64)
    left, right = np.empty(5, np.uint64), np.empty(5, np.uint64)
    sentence = cursor = 0
    for i in range(len(start)):
        a, b = start[i], end[i]
        while sentences[sentence + 1] <= a:
            sentence += 1
        first, last = sentences[sentence], sentences[sentence + 1]
        for step in range(5):
            left[step] = table[ids[a - 1 - step], FOLDED] if a - 1 - step >= first else EDGE
            right[step] = table[ids[b + step], FOLDED] if b + step < last else EDGE
        phrase = shapes = START
        brackets = quotes = 0
        for token in range(a, b):
            phrase = mix(phrase, table[ids[token], LOWER])
            shapes = mix(shapes, table[ids[token], SHAPE])
            mark = sign(chars, offsets, ids[token])
            brackets += (mark == 40) - (mark == 41)
            quotes ^= mark == 34
        head = table[ids[b - 1], FOLDED]
        edges = mix(table[ids[a], SHAPE], table[ids[b - 1], SHAPE])
        edges = mix(edges, table[ids[a - 1], SHAPE] if a > first else EDGE)
        edges = mix(edges, table[ids[b], SHAPE] if b < last else EDGE)
        cursor, found = _definition(defined, cursor, a, b)
        values = (
            phrase,
            START,
            table[ids[a], FOLDED],
            head,
            left[0],
            right[0],
            shapes,
            edges,
            table[ids[b - 1], SUFFIX],
            mix(head, table[ids[b - 2], FOLDED] if b - a > 1 else EDGE),
            mix(left[0], left[1]),
            mix(right[0], right[1]),
            mix(left[0], shapes),
            mix(right[0], shapes),
            mix(listed[a], listed[b - 1]),
            np.uint64(min(b - a, 8)),
            np.uint64(2 * brackets + quotes),
            np.uint64(0 if found < 0 else 1 + (defined[found, 0] >= a) + (defined[found, 0] > a)),
        )
        for column in range(18):
            keys[i, column] = mix(values[column], column)
        for step in range(4):  # Three bags: words on the left, on the right, and inside.
            keys[i, 18 + step] = mix(left[step + 1], 18)
            keys[i, 22 + step] = mix(right[step + 1], 22)
            if step < min(b - a - 1, 3):
                keys[i, 26 + step] = mix(table[ids[a + step], FOLDED], 26)
    return keys


@float_kernel
def _votes(
    start: Array, end: Array, chances: Array, documents: Array, size: int
) -> tuple[Array, Array]:
    """Rows of label probabilities, and the row of each of `size` tokens.

    Row 0 is all 0, for tokens in no span. Then come the spans' rows, the sums of the spans near
    each span, and the rows of the tokens that spans cover.
    """
    count, labels = chances.shape
    slots, used = np.zeros(size, np.int32), 1 + 2 * count
    for i in range(count):
        for token in range(start[i], end[i]):
            if slots[token] == 0:
                slots[token] = used
                used += 1
    votes, nearby = np.zeros((used, labels), np.float32), np.zeros(labels)
    document, low, high = -1, 0, 0
    for i in range(count):
        if document < 0 or documents[document + 1] <= start[i]:
            while documents[document + 1] <= start[i]:
                document += 1
            low = high = i
            for label in range(labels):
                nearby[label] = 0
        while high < count and start[high] < min(start[i] + NEARBY, documents[document + 1]):
            for label in range(labels):
                nearby[label] += chances[high, label]
            high += 1
        while start[low] < start[i] - NEARBY:
            for label in range(labels):
                nearby[label] -= chances[low, label]
            low += 1
        for label in range(labels):
            votes[1 + i, label] = chances[i, label]
            votes[1 + count + i, label] = max(nearby[label] - chances[i, label], 0.0)
            for token in range(start[i], end[i]):
                votes[slots[token], label] += chances[i, label]
    return votes, slots


@kernel
def _voices(
    start: Array,
    end: Array,
    ids: Array,
    sentences: Array,
    defined: Array,
    linked: Array,
    same: Array,
    slots: Array,
) -> tuple[Array, Array]:
    """The `offsets` and `voters` of `Candidates`."""
    offsets = np.zeros(len(start) * VOICES + 1, np.int64)
    voters = np.empty(len(start) * (6 * MENTIONS + VOICES) + 1, np.int32)
    long_form = np.empty(len(start), np.int64)
    sentence = cursor = count = 0
    for i in range(len(start)):
        a, b = start[i], end[i]
        while sentences[sentence + 1] <= a:
            sentence += 1
        cursor, found = _definition(defined, cursor, a, b)
        long_form[i] = long_form[same[i, 0]] if same[i, 0] >= 0 else -1
        if cursor < len(defined) and defined[cursor, 1] + 1 == a and defined[cursor, 2] == b:
            long_form[i] = a - 2
        for voice in range(VOICES):
            if voice < 3:  # Other mentions of the last word, in any case or the same; of the span.
                for side in range(2):
                    other = same[i, side] if voice == 2 else linked[b - 1, side]
                    for _ in range(MENTIONS):
                        if other < 0:
                            break
                        voters[count] = 1 + other if voice == 2 else slots[other]
                        count += voice != 1 or ids[other] == ids[b - 1]
                        other = same[other, side] if voice == 2 else linked[other, side]
            elif voice < 5:  # What it abbreviates, and its abbreviation.
                token = long_form[i] if voice == 3 else b + 1 if found >= 0 else -1
                voters[count] = slots[max(token, 0)]
                count += token >= 0
            elif voice < 9:  # The two tokens on each side.
                token = a + voice - 7 if voice < 7 else b + voice - 7
                if sentences[sentence] <= token < sentences[sentence + 1]:
                    voters[count] = slots[token]
                    count += 1
            else:
                voters[count] = 1 + len(start) + i
                count += 1
            offsets[i * VOICES + voice + 1] = count
    return offsets, voters[:count]
