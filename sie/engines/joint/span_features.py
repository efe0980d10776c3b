"""The features of a span as a whole: its words, shape, length, brackets and neighbours."""

import numpy as np

from sie.engines.joint.context import DEFINITION, SENTENCE, Context, phrase_key
from sie.engines.joint.features import FOLDED, SHAPE, SUFFIX, Reading, listed_at, word_at
from sie.features.abbreviations import BRACKET, LONG_START, sign
from sie.kernels.codes import CLOSE_BRACKET, DOUBLE_QUOTE, OPEN_BRACKET
from sie.kernels.hashing import START, mix
from sie.kernels.jit import Array, inline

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


@inline
def write_keys(reading: Reading, context: Context, span: int, keys: Array, at: int) -> None:
    """Writes a span's FEATURES to `keys` from `at` on; 0 for none."""
    text, table, defined = reading.text, reading.table, reading.defined
    ids, outside, sentence = text.ids, len(table) - 1, context.places[span, SENTENCE]
    start, end = context.spans.start[span], context.spans.end[span]
    first, last = text.sentences[sentence], text.sentences[sentence + 1]
    left = word_at(ids, start - 1, first, last, outside)
    right = word_at(ids, end, first, last, outside)
    shapes, brackets, quotes = START, 0, 0
    for token in range(start, end):
        shapes = mix(shapes, table[ids[token], SHAPE])
        mark = sign(text.chars, text.offsets, ids[token])
        brackets += (mark == OPEN_BRACKET) - (mark == CLOSE_BRACKET)
        quotes ^= mark == DOUBLE_QUOTE
    head, before, after = table[ids[end - 1], FOLDED], table[left, FOLDED], table[right, FOLDED]
    edges = mix(table[ids[start], SHAPE], table[ids[end - 1], SHAPE])
    cursor, defines = context.places[span, DEFINITION], 0
    if cursor < len(defined) and defined[cursor, BRACKET] == end:
        long_start = defined[cursor, LONG_START]
        defines = 1 + (long_start >= start) + (long_start > start)

    keys[at + PHRASE] = phrase_key(reading, start, end)
    keys[at + BIAS] = START
    keys[at + FIRST_WORD] = table[ids[start], FOLDED]
    keys[at + HEAD] = head
    keys[at + WORD_BEFORE] = before
    keys[at + WORD_AFTER] = after
    keys[at + SHAPES] = shapes
    keys[at + EDGE_SHAPES] = mix(mix(edges, table[left, SHAPE]), table[right, SHAPE])
    keys[at + HEAD_SUFFIX] = table[ids[end - 1], SUFFIX]
    keys[at + LAST_TWO_WORDS] = mix(head, _folded(reading, end - 2, start, end))
    keys[at + TWO_WORDS_BEFORE] = mix(before, _folded(reading, start - 2, first, last))
    keys[at + TWO_WORDS_AFTER] = mix(after, _folded(reading, end + 1, first, last))
    keys[at + WORD_BEFORE_AND_SHAPES] = mix(before, shapes)
    keys[at + WORD_AFTER_AND_SHAPES] = mix(after, shapes)
    keys[at + LISTED] = mix(listed_at(text.listed, start), listed_at(text.listed, end - 1))
    keys[at + LENGTH] = min(end - start, _LONGEST)
    keys[at + UNBALANCED] = 2 * brackets + quotes
    keys[at + DEFINES] = defines
    for column in range(LEFT_BAG):
        keys[at + column] = mix(keys[at + column], column)
    for step in range(_BAG):
        keys[at + LEFT_BAG + step] = mix(_folded(reading, start - 2 - step, first, last), LEFT_BAG)
        keys[at + RIGHT_BAG + step] = mix(_folded(reading, end + 1 + step, first, last), RIGHT_BAG)
    for step in range(_INNER_BAG):
        key = mix(_folded(reading, start + step, start, end), INNER_BAG)
        keys[at + INNER_BAG + step] = key * np.uint64(start + step < end - 1)


@inline
def _folded(reading: Reading, token: int, first: int, last: int) -> np.uint64:
    table = reading.table
    return table[word_at(reading.text.ids, token, first, last, len(table) - 1), FOLDED]
