"""The features of a span as a whole: its words, shape, length, brackets and neighbours."""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.features import FOLDED, LOWER, SHAPE, SUFFIX, Reading
from sie.engines.joint.lattice import Proposals
from sie.features.abbreviations import BRACKET, LONG_START, SHORT_END, sign
from sie.features.templates import EDGE
from sie.kernels.codes import CLOSE_BRACKET, DOUBLE_QUOTE, OPEN_BRACKET
from sie.kernels.hashing import START, mix
from sie.kernels.jit import Array, inline, kernel

# A feature's column is part of its key, so model files depend on this order.
(
    PHRASE,  # all its words, in lower case
    BIAS,
    FIRST_WORD,
    HEAD,  # its last word
    WORD_BEFORE,
    WORD_AFTER,
    SHAPES,
    EDGE_SHAPES,  # of its first and last words, and of its neighbours
    HEAD_SUFFIX,
    LAST_TWO_WORDS,
    TWO_WORDS_BEFORE,
    TWO_WORDS_AFTER,
    WORD_BEFORE_AND_SHAPES,
    WORD_AFTER_AND_SHAPES,
    LISTED,  # where its ends lie in a listed name
    LENGTH,
    UNBALANCED,  # brackets and quotes
    DEFINES,  # how it lies against a long form that ends where it does
    LEFT_BAG,
) = range(19)
_BAG, _INNER_BAG = 4, 3  # Words in a bag share one key, whatever their place.
RIGHT_BAG = LEFT_BAG + _BAG
INNER_BAG = RIGHT_BAG + _BAG
FEATURES = INNER_BAG + _INNER_BAG
_LONGEST = 8


class _Text(NamedTuple):
    """The arrays of a `Reading` that the kernel needs."""

    ids: Array
    sentences: Array
    chars: Array
    offsets: Array
    table: Array
    listed: Array
    defined: Array


def span_keys(reading: Reading, spans: Proposals) -> Array:
    """uint64 [spans, FEATURES]; 0 for none."""
    tokens, words = reading.tokens, reading.tokens.words.vocabulary
    text = _Text(
        tokens.words.ids,
        tokens.sentences,
        words.chars,
        words.offsets,
        reading.table,
        reading.listed,
        reading.defined,
    )
    return _keys(spans.start, spans.end, text)


@inline
def next_definition(defined: Array, cursor: int, start: int) -> int:
    """Moves a cursor past the definitions of abbreviations that close before `start`."""
    while cursor < len(defined) and defined[cursor, SHORT_END] <= start:
        cursor += 1
    return cursor


@kernel
def _keys(starts: Array, ends: Array, text: _Text) -> Array:
    ids, sentences, chars, offsets, table, listed, defined = text
    keys = np.zeros((len(starts), FEATURES), np.uint64)
    left, right = np.empty(1 + _BAG, np.uint64), np.empty(1 + _BAG, np.uint64)
    sentence = cursor = 0
    for span in range(len(starts)):
        start, end = starts[span], ends[span]
        while sentences[sentence + 1] <= start:
            sentence += 1
        first, last = sentences[sentence], sentences[sentence + 1]
        for step in range(1 + _BAG):
            left[step] = table[ids[start - 1 - step], FOLDED] if start - step > first else EDGE
            right[step] = table[ids[end + step], FOLDED] if end + step < last else EDGE
        phrase = shapes = START
        brackets = quotes = 0
        for token in range(start, end):
            phrase = mix(phrase, table[ids[token], LOWER])
            shapes = mix(shapes, table[ids[token], SHAPE])
            mark = sign(chars, offsets, ids[token])
            brackets += (mark == OPEN_BRACKET) - (mark == CLOSE_BRACKET)
            quotes ^= mark == DOUBLE_QUOTE
        head = table[ids[end - 1], FOLDED]
        before_head = table[ids[end - 2], FOLDED] if end - start > 1 else EDGE
        edges = mix(table[ids[start], SHAPE], table[ids[end - 1], SHAPE])
        edges = mix(edges, table[ids[start - 1], SHAPE] if start > first else EDGE)
        edges = mix(edges, table[ids[end], SHAPE] if end < last else EDGE)
        cursor, defines = next_definition(defined, cursor, start), 0
        if cursor < len(defined) and defined[cursor, BRACKET] == end:
            long_start = defined[cursor, LONG_START]
            defines = 1 + (long_start >= start) + (long_start > start)

        keys[span, PHRASE] = phrase
        keys[span, BIAS] = START
        keys[span, FIRST_WORD] = table[ids[start], FOLDED]
        keys[span, HEAD] = head
        keys[span, WORD_BEFORE] = left[0]
        keys[span, WORD_AFTER] = right[0]
        keys[span, SHAPES] = shapes
        keys[span, EDGE_SHAPES] = edges
        keys[span, HEAD_SUFFIX] = table[ids[end - 1], SUFFIX]
        keys[span, LAST_TWO_WORDS] = mix(head, before_head)
        keys[span, TWO_WORDS_BEFORE] = mix(left[0], left[1])
        keys[span, TWO_WORDS_AFTER] = mix(right[0], right[1])
        keys[span, WORD_BEFORE_AND_SHAPES] = mix(left[0], shapes)
        keys[span, WORD_AFTER_AND_SHAPES] = mix(right[0], shapes)
        keys[span, LISTED] = mix(listed[start], listed[end - 1])
        keys[span, LENGTH] = min(end - start, _LONGEST)
        keys[span, UNBALANCED] = 2 * brackets + quotes
        keys[span, DEFINES] = defines
        for column in range(LEFT_BAG):
            keys[span, column] = mix(keys[span, column], column)
        for step in range(_BAG):
            keys[span, LEFT_BAG + step] = mix(left[step + 1], LEFT_BAG)
            keys[span, RIGHT_BAG + step] = mix(right[step + 1], RIGHT_BAG)
        for step in range(min(end - start - 1, _INNER_BAG)):
            keys[span, INNER_BAG + step] = mix(table[ids[start + step], FOLDED], INNER_BAG)
    return keys
