"""Instance filtering: stop lists of words whose tokens are not worth classifying.

Gliozzo, Giuliano and Rinaldi, "Instance Filtering for Entity Recognition". A task is binary, such
as "does this token begin a protein?". ψ is the share of tokens removed, ψ⁺ that of positive ones.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sie.kernels.jit import Array

if TYPE_CHECKING:
    from sie.data.vocabulary import Column

FOLDS = 5
SMOOTHING = 0.1


@dataclass(eq=False)
class Counts:
    """Each word's positive tokens and all its tokens, as [folds, words]."""

    positive: Array
    total: Array

    @classmethod
    def of(cls, words: Array, size: int, positive: Array, fold: Array, folds: int) -> "Counts":
        """From each token's word id below `size`, its class, and its fold."""
        cells = fold * size + words
        return cls(
            np.bincount(cells[positive], minlength=folds * size).reshape(folds, size),
            np.bincount(cells, minlength=folds * size).reshape(folds, size),
        )


@dataclass(eq=False)
class Curve:
    """Cross-validated ψ and ψ⁺ of removing the words that score above θ, for falling θ.

    `in_sample` is ψ⁺ of the list learnt from all the data, on that data.
    """

    theta: Array
    psi: Array
    psi_positive: Array
    in_sample: Array

    def threshold(self, epsilon: float) -> float:
        """The θ that maximises ψ while ψ⁺ < ε.

        If no name recurs across folds, removing every known word looks free. So the final list
        has to keep the training set's own positives too.
        """
        lost = np.maximum(self.psi_positive, self.in_sample)
        return float(self.theta[max(int(np.searchsorted(lost, epsilon)) - 1, 0)])


class WordScores:
    """A metric's score of each word: from all the counts, and from all but each fold's."""

    def __init__(self, counts: Counts, metric: str, smoothing: float = SMOOTHING) -> None:
        positive, total = counts.positive.sum(axis=0), counts.total.sum(axis=0)
        self.counts = counts
        self.overall = score(metric, positive, total, smoothing)
        self.held_out = score(metric, positive - counts.positive, total - counts.total, smoothing)

    def curve(self) -> Curve:
        met = (self.counts.total > 0) & (self.held_out > -np.inf)
        values, rank = np.unique(-self.held_out[met], return_inverse=True)

        def share(counts: Array) -> Array:
            removed = np.bincount(rank, counts[met], len(values)).cumsum()
            return np.append(0.0, removed / max(counts.sum(), 1))

        theta = np.append(-values, -np.inf)
        theta[0] = np.inf  # Nothing is removed, not even a word that scores higher on all folds.
        positives = np.sort(np.repeat(-self.overall, self.counts.positive.sum(axis=0)))
        in_sample = np.searchsorted(positives, -theta) / max(len(positives), 1)
        return Curve(theta, share(self.counts.total), share(self.counts.positive), in_sample)

    def fit(self, epsilon: float, least_theta: float = -np.inf) -> tuple[float, Array]:
        """θ and the stop words of the longest list that loses under a share ε of the positives."""
        theta = max(self.curve().threshold(epsilon), least_theta)
        return theta, self.stop_words(theta)

    def stop_words(self, theta: float) -> Array:
        """A mask over the words: the list for new text."""
        return self.overall > theta

    def kept(self, theta: float, words: Array, fold: Array, cross_fit: bool = True) -> Array:
        """A mask over the training tokens.

        A list applied to the tokens it was learnt from drops rare negatives but keeps rare
        positives, which teaches that rare means entity. So each fold gets the others' list.
        """
        if cross_fit:
            return (self.held_out <= theta)[fold, words]
        return (self.overall <= theta)[words]


def filter_tokens(
    words: "Column",
    positive: Array,
    fold: Array,
    metric: str,
    epsilon: float,
    *,
    cross_fit: bool,
    folds: int = FOLDS,
    least_theta: float = -np.inf,
) -> tuple[Array, Array]:
    """Fits one task's list to its training tokens, each with its class and its fold.

    Returns masks of the training tokens to keep, and of the words to stop in new text.
    """
    size = len(words.vocabulary)
    if not epsilon:
        return np.ones(len(words), bool), np.zeros(size, bool)
    scores = WordScores(Counts.of(words.ids, size, positive, fold, folds), metric)
    theta, listed = scores.fit(epsilon, least_theta)
    return scores.kept(theta, words.ids, fold, cross_fit), listed


def score(metric: str, positive: Array, total: Array, smoothing: float = SMOOTHING) -> Array:
    """Scores words along the last axis. Higher is less informative; unseen words get -inf.

    These are not quite the paper's printed formulas. With its signs, all three would list the
    informative words, and its cc has conditional probabilities where χ² needs joint ones. The
    forms here are the ones that give its filtering rates.
    """
    p, t = positive.astype(np.float64), total.astype(np.float64)  # cc's product overflows int64
    all_p, all_t = p.sum(axis=-1, keepdims=True), t.sum(axis=-1, keepdims=True)
    n, all_n = t - p, all_t - all_p
    with np.errstate(divide="ignore", invalid="ignore"):
        if metric == "ic":
            scores = -(t / all_t) * np.log(t / all_t)
        elif metric == "cc":
            spread = np.sqrt(t * (all_t - t) * all_p * all_n)
            scores = np.sqrt(all_t) * (n * (all_p - p) - p * (all_n - n)) / spread
        else:
            scores = np.log((n + smoothing) / (p + smoothing))
    return np.where((t > 0) & ~np.isnan(scores), scores, -np.inf)
