"""Applies the stop lists: which tokens each task keeps."""

from dataclasses import dataclass

import numpy as np

from sie.data.examples import Examples
from sie.engines.svm.counts import BoundaryCounts, positive_tokens
from sie.engines.svm.stage import Array, Stage
from sie.engines.svm.stop_lists import StopLists
from sie.kernels.hashing import KeyIndex


@dataclass(eq=False)
class Kept(Stage):
    """For each task, its kept tokens as packed bits, and all its positive tokens."""

    size: int
    bits: list[Array]
    positive: list[Array]

    def mask(self, task: int) -> Array:
        return np.unpackbits(self.bits[task], count=self.size).view(bool)


def filter_training(
    data: Examples, counts: BoundaryCounts, lists: StopLists, cross_fit: bool = True
) -> Kept:
    """With `cross_fit`, each fold is filtered by the lists learnt from the other folds."""
    if not cross_fit or min(lists.theta) == np.inf:
        return filter_new(data, counts, lists)
    words, folds = data.tokens.words.ids, data.tokens.per_token(counts.folds)
    bits = [
        np.packbits(lists.scores(counts, task).kept(theta, words, folds))
        for task, theta in enumerate(lists.theta)
    ]
    return Kept(len(words), bits, positive_tokens(data.spans))


def filter_new(data: Examples, counts: BoundaryCounts, lists: StopLists) -> Kept:
    """Filters any text with the lists learnt from all the training data. Unseen words stay."""
    words = data.tokens.words
    known = KeyIndex(lists.words).find(words.vocabulary.keys)
    bits = [np.packbits(~(listed[known] & (known >= 0))[words.ids]) for listed in lists.listed.T]
    return Kept(len(words), bits, positive_tokens(data.spans.relabelled(tuple(counts.labels))))
