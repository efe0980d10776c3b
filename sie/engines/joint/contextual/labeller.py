"""A second opinion on a span's label, by ridge regression on the mean of its tokens' vectors.

With little data and many labels, most errors are labels. The lattice judges them token by token.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from sie.data.spans import TokenSpans
from sie.engines.joint.contextual.head import Scaling
from sie.engines.joint.lattice import Proposals
from sie.kernels.arrays import offsets_of, ranges
from sie.kernels.jit import Array

RIDGE = 0.3
POWER = 0.75
"""A span's vector is the sum of its n tokens' over n to this power, which evens out its length."""
_MOST_SPANS = 8000
_LEAST = 1e-6
USUAL_MIX = (0.5, 6.0)
_MIXES = list(product((0.3, 0.5, 0.7, 1.0), (0.0, 1.5, 3.0, 4.5, 6.0, 8.0)))


def learn(vectors: Array, scaling: Scaling, spans: TokenSpans) -> Array:
    """float32 [width, labels]."""
    from scipy.linalg import solve

    if len(spans.labels) == 1 or not len(spans):
        return np.zeros((vectors.shape[1], len(spans.labels)), np.float32)
    spans = spans.take(slice(None, None, -(-len(spans) // _MOST_SPANS)))
    rows = scaling.rows(vectors, ranges(spans.start, spans.end))
    rows = _pooled(rows, spans.end - spans.start)
    right = np.eye(len(spans.labels), dtype=np.float32)[spans.label]
    few = len(rows) < rows.shape[1]
    gram = rows @ rows.T if few else rows.T @ rows
    gram[np.diag_indices(len(gram))] += RIDGE * rows.shape[1]
    solved = solve(gram, right if few else rows.T @ right, assume_a="pos", check_finite=False)
    return rows.T @ solved if few else solved


def opinions(scores: Array, first: Array, spans: Proposals) -> Array:
    """float32 [spans, labels], from tokens' `scores`, of which a span's begin at row `first`."""
    lengths = spans.end - spans.start
    return _pooled(scores[ranges(first, first + lengths), : spans.chances.shape[1]], lengths)


def mixed(spans: Proposals, opinion: Array, mix: Sequence[float]) -> Proposals:
    """Shares each span's probability anew: by `mix[0]` · log share + `mix[1]` · opinion."""
    entity = spans.chances.sum(axis=1, keepdims=True)
    scores = mix[0] * np.log(spans.chances / entity + _LEAST) + mix[1] * opinion
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return spans._replace(chances=(entity * odds / odds.sum(axis=1, keepdims=True)).astype("f4"))


def best_mix(spans: Proposals, opinion: Array, gold: Array) -> tuple[float, float]:
    """The mix of least log loss on held-out spans, whose `gold` labels are -1 for none."""
    right = np.flatnonzero(gold >= 0)
    spans, opinion, cells = spans.take(right), opinion[right], (np.arange(len(right)), gold[right])

    def loss(mix: tuple[float, float]) -> float:
        return -np.log(mixed(spans, opinion, mix).chances[cells] + _LEAST).sum()

    return min([USUAL_MIX, *_MIXES], key=loss)


def _pooled(rows: Array, lengths: Array) -> Array:
    if not len(lengths):
        return rows
    sums = np.add.reduceat(rows, offsets_of(lengths)[:-1])
    return sums / (lengths[:, None] ** POWER).astype(np.float32)
