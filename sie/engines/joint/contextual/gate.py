"""The filter in front of the encoder: which sentences the fast tagger is unsure of."""

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.lattice import Proposals
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array

TOLERANCE = 0.2
"""The held-out F1 that the filter may cost."""
ALWAYS = -1.0


def doubts(tokens: Tokens, spans: Proposals) -> Array:
    """Each sentence's expected mistakes, for each of its tokens."""
    best = spans.chances.max(axis=1)
    mistakes = np.minimum(best, 1 - best) + spans.chances.sum(axis=1) - best
    total = np.bincount(row_of(tokens.sentences, spans.start), mistakes, len(tokens.sentences) - 1)
    return total / np.maximum(np.diff(tokens.sentences), 1)


def threshold(
    tokens: Tokens, doubt: Array, gold: TokenSpans, fast: TokenSpans, full: TokenSpans
) -> float:
    return ALWAYS
