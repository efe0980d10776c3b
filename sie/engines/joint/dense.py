"""Linear terms on pretrained vectors, each in three places.

For the lattice the places are a token and its two neighbours. For the second pass they are a
span's own words, and the words in a narrow and a wide window around it.

`vectors` are float32 [words + 1, width], `dense` is float32 [PLACES, scores, width], and `window`
is int32 [instances, PLACES] into `vectors`. In a model without vectors all three are empty.
"""

import numpy as np

from sie.engines.joint.features import Text, word_at
from sie.kernels.jit import Array, float_kernel, inline, kernel

PLACES = 3
_AROUND = (0, 3, 15)


@kernel
def windows(text: Text, at: Array) -> Array:
    ids, sentences, outside = text.ids, text.sentences, len(text.keys)
    window, sentence = np.empty((len(at), PLACES), np.int32), 0
    for row in range(len(at)):
        while sentences[sentence + 1] <= at[row]:
            sentence += 1
        first, last = sentences[sentence], sentences[sentence + 1]
        for place in range(PLACES):
            window[row, place] = word_at(ids, at[row] + place - 1, first, last, outside)
    return window


@inline
def pool(text: Text, span: tuple[int, int], document: tuple[int, int], pooled: Array) -> None:
    """Sets each row of `pooled` to the sum of the n vectors of a span's place, over √n."""
    for place in range(PLACES):
        first = max(span[0] - _AROUND[place], document[0])
        last = min(span[1] + _AROUND[place], document[1])
        scale = np.float32(1 / np.sqrt(last - first))
        for j in range(pooled.shape[1]):
            pooled[place, j] = 0
        for token in range(first, last):
            word = np.uint64(text.ids[token])
            for j in range(pooled.shape[1]):
                pooled[place, j] += scale * text.vectors[word, j]


@inline
def add_scores(dense: Array, place: int, vectors: Array, word: int, scores: Array) -> None:
    for state in range(dense.shape[1]):
        score = np.float32(0)
        for j in range(dense.shape[2]):
            score += dense[place, state, j] * vectors[word, j]
        scores[state] += score


@inline
def step_down(dense: Array, vectors: Array, words: Array, step: Array, size: float) -> None:
    for place in range(PLACES):
        for state in range(dense.shape[1]):
            factor, word = np.float32(size * step[state]), words[place]
            for j in range(dense.shape[2]):
                dense[place, state, j] -= factor * vectors[word, j]


@float_kernel
def scores_of(dense: Array, vectors: Array, window: Array, width: int) -> Array:
    """float32 [instances, width]. The products are taken once per distinct word and place."""
    scores = np.zeros((len(window), width), np.float32)
    for place in range(PLACES):
        sums = np.zeros((len(vectors), width), np.float32)
        done = np.zeros(len(vectors), np.bool_)
        for row in range(len(window)):
            word = window[row, place]
            if not done[word]:
                add_scores(dense, place, vectors, word, sums[word])
                done[word] = True
            for state in range(width):
                scores[row, state] += sums[word, state]
    return scores
