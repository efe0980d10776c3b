"""How far F1 would move on another sample of documents (Efron and Tibshirani, 1993).

`counts` has a row a document and, for each system, two columns: its correct spans, and the sum of
its predicted and the gold spans. F1 is twice the first over the second.
"""

from typing import NamedTuple

import numpy as np

from sie.data.corpus import Corpus
from sie.data.splits import stretch_starts
from sie.kernels.jit import Array
from sie.text.tokeniser import Tokeniser

ENOUGH_DOCUMENTS = 10


class Interval(NamedTuple):
    """In points of F1."""

    low: float
    high: float


class Comparison(NamedTuple):
    """One system's F1 less another's, with its interval and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def unit_starts(gold: Corpus) -> Array:
    """Where the units of resampling begin: documents or, if they are few, runs of sentences."""
    return stretch_starts(gold, ENOUGH_DOCUMENTS, lambda raw: Tokeniser().split(raw))


def interval(counts: Array, level: float, samples: int, seed: int) -> Interval:
    """The percentile interval of one system's F1."""
    return _central(_resampled_f1(counts, samples, seed)[:, 0], level)


def paired_test(counts: Array, level: float, samples: int, seed: int) -> Comparison:
    """Scores two systems on the same resamples.

    The p-value is the share of resamples whose difference lies at least as far from the observed
    one as that lies from zero.
    """
    observed = float(np.subtract(*_f1(counts.sum(axis=0))))
    differences = np.subtract(*_resampled_f1(counts, samples, seed).T)
    extreme = int((abs(differences - observed) >= abs(observed)).sum())
    return Comparison(observed, *_central(differences, level), (extreme + 1) / (samples + 1))


def _resampled_f1(counts: Array, samples: int, seed: int) -> Array:
    # Documents with equal counts are interchangeable, so only their number need be drawn.
    kinds, frequency = np.unique(counts, axis=0, return_counts=True)
    drawn = np.random.default_rng(seed).multinomial(len(counts), frequency / len(counts), samples)
    return _f1(drawn @ kinds)


def _f1(totals: Array) -> Array:
    return 200 * totals[..., ::2] / np.maximum(totals[..., 1::2], 1)


def _central(values: Array, level: float) -> Interval:
    return Interval(*np.quantile(values, [(1 - level) / 2, (1 + level) / 2]).tolist())
