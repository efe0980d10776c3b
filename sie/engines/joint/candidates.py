"""What the second pass knows of each span that the lattice finds likely."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sie.engines.joint.context import Context, context_of
from sie.engines.joint.dense import PLACES, stretches
from sie.engines.joint.features import Reading
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.span_features import PHRASE, span_keys
from sie.kernels.jit import Array

_NO_STRETCHES = np.empty((0, PLACES, 2), np.int64)


class Candidates(NamedTuple):
    """Spans in order of start, with the lattice's float32 [spans, labels] `chances`.

    `features` are int32 [spans, features], or -1. The last three fields are as in `dense`.
    """

    start: Array
    end: Array
    chances: Array
    features: Array
    context: Context
    vectors: Array
    ids: Array
    stretches: Array


def describe(reading: Reading, spans: Proposals, number: Callable[[Array], Array]) -> Candidates:
    """`number` is a KeyIndex's `add` or `find`."""
    tokens, keys = reading.tokens, span_keys(reading, spans)
    context = context_of(reading, spans, keys[:, PHRASE])
    around = _NO_STRETCHES
    if len(reading.vectors):
        around = stretches(spans.start, spans.end, tokens.sentences[tokens.documents])
    return Candidates(*spans, number(keys), context, reading.vectors, tokens.words.ids, around)
