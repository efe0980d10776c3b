"""What an engine learns from."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # These load Numba, which a job that only fits an SVM does without.
    from sie.data.spans import TokenSpans
    from sie.data.tokens import Tokens


class Examples(NamedTuple):
    """Tokens with token spans that neither overlap nor leave their sentence."""

    tokens: "Tokens"
    spans: "TokenSpans"
