"""The filter in front of the encoder: the text around the spans that the fast tagger doubts."""

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.lattice import Proposals
from sie.kernels.arrays import offsets_of, ranges, row_of
from sie.kernels.jit import Array
from sie.scoring import score_spans

ALWAYS = -1.0
"""The threshold that sends every token."""
CONTEXT = 10
"""Tokens of its sentence that go with a doubtful span on each side.

On development data, 6 cost up to 0.8 F1 against reading everything, and 10 under 0.3.
"""
TOLERANCE = 0.1
"""The held-out F1 that the filter may cost. The context that it drops costs some more."""
_THRESHOLDS = (0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.0)
_FEWEST = 2000  # entities: fewer cannot show so small a cost


def sent(tokens: Tokens, spans: Proposals, threshold: float) -> Array:
    """A mask of the tokens for the encoder. A span's doubt is the chance of deciding it wrongly."""
    if threshold == ALWAYS:
        return np.ones(len(tokens), bool)
    best, mask = spans.chances.max(axis=1), np.zeros(len(tokens), bool)
    start, end, _ = spans.take(np.minimum(best, 1 - best) + spans.chances.sum(1) - best > threshold)
    sentence = row_of(tokens.sentences, start)
    first, last = tokens.sentences[sentence], tokens.sentences[sentence + 1]
    mask[ranges(np.maximum(start - CONTEXT, first), np.minimum(end + CONTEXT, last))] = True
    cut = spans.take(touching(spans, mask))  # A name at the edge is sent whole.
    mask[ranges(cut.start, cut.end)] = True
    return mask


def touching(spans: Proposals | TokenSpans, mask: Array) -> Array:
    before = offsets_of(mask)
    return before[spans.end] > before[spans.start]


def excerpt(tokens: Tokens, at: Array) -> Tokens:
    """The tokens `at`, in what is left of their sentences and documents."""
    return Tokens(tokens.words.take(at), np.searchsorted(at, tokens.sentences), tokens.documents)


def joined(fast: TokenSpans, full: TokenSpans, mask: Array) -> TokenSpans:
    """The `full` spans where the encoder read, and the `fast` ones elsewhere."""
    parts = [fast.take(~touching(fast, mask)), full.take(touching(full, mask))]
    return TokenSpans.surest(parts).relabelled(fast.labels)


def threshold(
    tokens: Tokens, likely: Proposals, gold: TokenSpans, fast: TokenSpans, full: TokenSpans
) -> float:
    """The most doubt that may go unsent, by the held-out spans of both taggers."""
    least = score_spans(gold, full).micro.f1 - TOLERANCE
    for level in _THRESHOLDS if len(gold) >= _FEWEST else ():
        if score_spans(gold, joined(fast, full, sent(tokens, likely, level))).micro.f1 >= least:
            return level
    return ALWAYS
