"""Gives a label to each name that rules missed: that of the matches which it is most like.

A phrase gets one label, from all its mentions together, by ridge regression.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from sie.data.spans import TokenSpans
from sie.engines.joint.contextual.head import Scaling
from sie.kernels.arrays import ranges
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array
from sie.weak.phrases import Phrases, Runs, keyed, matrix

# Each kind of feature is scaled to these lengths. They were chosen on development data.
_CONTEXT, _FORM, _BAG, _VECTOR = 1.5, 0.8, 0.7, 2.2
_RIDGE = 0.8
_TOPIC = 8  # tokens on each side
_PRIOR = 0.5
"""How much of each label's share of the matches is kept. Lists are no fair sample of the text."""


def labelled(phrases: Phrases, known: TokenSpans, found: Runs, vectors: Array | None) -> TokenSpans:
    """`found`, with labels. `vectors` are an encoder's, a row a token."""
    used, label = np.unique(known.label, return_inverse=True)
    if len(used) == 1 or not len(found.start):
        return TokenSpans(*found, np.full(len(found.start), used[0]), known.labels)
    runs = Runs.joined([Runs.of(known), found])
    phrase = np.unique(phrases.keys(runs), return_inverse=True)[1]
    features = _features(phrases, runs, phrase, vectors)
    shares = normalize(_summed(phrase[: len(known)], np.eye(len(used))[label]), "l1")
    matched = np.flatnonzero(shares.any(axis=1))
    prior = shares[matched].mean(axis=0)
    ridge = Ridge(_RIDGE, fit_intercept=False, solver="sparse_cg", tol=1e-3)
    scores = ridge.fit(features[matched], shares[matched] - prior).predict(features)
    best = (scores + _PRIOR * prior).argmax(axis=1)
    return TokenSpans(*found, used[best[phrase[len(known) :]]], known.labels)


def _features(phrases: Phrases, runs: Runs, phrase: Array, vectors: Array | None) -> csr_array:
    """A row a phrase."""
    inside, owner = ranges(*runs), np.repeat(phrase, runs.end - runs.start)
    nearby = runs.start[:, None] + np.arange(-_TOPIC, _TOPIC + 1)
    parts = [
        _CONTEXT * normalize(_counts(phrase, keyed(phrases.context(runs)))),
        _FORM * normalize(_counts(phrase, keyed(phrases.form(runs)))),
        _BAG * _by_rarity(_counts(owner, phrases.folded(inside)[:, None])),
        _BAG * _by_rarity(_counts(owner, phrases.trigrams(inside))),
        _BAG * _by_rarity(_counts(phrase, phrases.folded(nearby))),
    ]
    if vectors is not None:
        means = normalize(_summed(owner, Scaling.of(vectors).rows(vectors, inside)))
        parts.append(csr_array(_VECTOR * normalize(means - means.mean(axis=0))))
    return hstack(parts, "csr")


def _counts(group: Array, keys: Array) -> csr_array:
    """The square root of how often each group of rows has each key."""
    index = KeyIndex()
    return _summed(group, matrix(index.add(keys), len(index) + 1)).sqrt()


def _by_rarity(counts: csr_array) -> csr_array:
    having = (counts > 0).sum(axis=0).clip(1)
    return normalize(counts @ diags_array(np.log(counts.shape[0] / having)))


def _summed(group: Array, rows: Any) -> Any:
    """The sum of each group's rows, sparse if they are."""
    return csr_array((np.ones(len(group), np.float32), (group, np.arange(len(group))))) @ rows
