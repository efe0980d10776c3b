"""What an engine learns from."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # These load Numba, which a job that only fits an SVM does without.
    from sie.data.spans import TokenSpans
    from sie.data.tokens import Tokens
    from sie.kernels.jit import Array


class Examples(NamedTuple):
    """Tokens with token spans that neither overlap nor leave their sentence.

    Spans with a confidence are soft: each is an entity with that chance. `weights` say how much
    each sentence counts, as float32. Only an engine that takes a "teacher" is given either.
    """

    tokens: "Tokens"
    spans: "TokenSpans"
    weights: "Array | None" = None
