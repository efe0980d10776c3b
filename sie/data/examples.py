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

    `unknown` and `rejected` are as in a corpus. Only an engine that takes "unknown" is given them.

    `inner` are the spans inside `spans`, at any depth, for an engine that takes "nesting".
    """

    tokens: "Tokens"
    spans: "TokenSpans"
    weights: "Array | None" = None
    unknown: "TokenSpans | None" = None
    rejected: "TokenSpans | None" = None
    inner: "TokenSpans | None" = None

    def of_sentences(self, chosen: "Array") -> "Examples":
        """The sentences of a mask. Labels keep their numbers."""
        from sie.kernels.arrays import offsets_of

        if chosen.all():
            return self
        place = offsets_of(self.tokens.per_token(chosen))

        def moved(spans: "TokenSpans") -> "TokenSpans":
            start, end = place[spans.start], place[spans.end]
            return spans.at(start, end, spans).take(start < end)

        return Examples(
            self.tokens.take_sentences(chosen.nonzero()[0]),
            moved(self.spans),
            None if self.weights is None else self.weights[chosen],
            *(moved(own) if own else None for own in (self.unknown, self.rejected, self.inner)),
        )
