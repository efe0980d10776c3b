"""The filter in front of the encoder: which sentences the fast tagger is unsure of."""

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.lattice import Proposals
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array
from sie.scoring import score_spans

ALWAYS = -1.0
"""The threshold that sends every sentence."""
TOLERANCE = 0.35
"""The held-out F1 that the filter may cost."""
_FEWEST = 2000  # entities: fewer cannot show so small a cost
_SHARES = np.arange(0.05, 0.61, 0.025)  # of the tokens; to send more would save too little


def doubts(tokens: Tokens, spans: Proposals) -> Array:
    """Each sentence's expected mistakes, for each of its tokens."""
    best = spans.chances.max(axis=1)
    mistakes = np.minimum(best, 1 - best) + spans.chances.sum(axis=1) - best
    total = np.bincount(row_of(tokens.sentences, spans.start), mistakes, len(tokens.sentences) - 1)
    return total / np.maximum(np.diff(tokens.sentences), 1)


def threshold(
    tokens: Tokens, doubt: Array, gold: TokenSpans, fast: TokenSpans, full: TokenSpans
) -> float:
    """The highest `doubt` that may go unsent, by the two taggers' held-out spans."""
    if len(gold) < _FEWEST:
        return ALWAYS
    least, by_token = score_spans(gold, full).micro.f1 - TOLERANCE, tokens.per_token(doubt)
    for level in np.quantile(by_token, 1 - _SHARES):
        sent = by_token > level
        parts = [fast.take(~sent[fast.start]), full.take(sent[full.start])]
        if score_spans(gold, TokenSpans.concatenate(parts, (0, 0)).sorted()).micro.f1 >= least:
            return float(level)
    return ALWAYS
