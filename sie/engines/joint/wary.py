"""A joint model for redaction: it gives every span that may be an entity, overlapping or not."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines import Engine
from sie.engines.joint.caseless.engine import around
from sie.engines.joint.contextual import gate
from sie.engines.joint.lattice import Proposals
from sie.support.store import State


@dataclass(eq=False)
class Wary:
    """A span's confidence is its chance of having any label, and its label the likeliest."""

    engine: Any
    columns: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return self.engine.labels

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        likely = _likely(getattr(self.engine, "outer", self.engine), tokens)
        label, chance = likely.chances.argmax(axis=1).astype(np.int32), likely.chances.sum(axis=1)
        spans = TokenSpans(likely.start, likely.end, label, self.labels, chance.clip(max=1))
        spans = spans.take(chance >= (floor or 0)).sorted()
        if not hasattr(self.engine, "outer"):
            return spans
        inner = self.engine.inner.within(tokens, spans.without_overlaps(spans.confidence), floor)
        return TokenSpans.concatenate([spans, inner], [0, 0]).relabelled(self.labels).sorted()

    def state(self) -> State:
        return self.engine.state()


class _WithEncoder(Wary):
    @property
    def effort(self) -> str:
        return self.engine.effort

    def using(self, effort: str | None, threads: int | None) -> Engine:
        return _WithEncoder(self.engine.using(effort, threads))


def wary(engine: Engine) -> Engine:
    return _WithEncoder(engine) if hasattr(engine, "using") else Wary(engine)


def _likely(engine: Any, tokens: Tokens) -> Proposals:
    if not hasattr(engine, "using"):
        return engine.likely(tokens)
    if engine.effort == "fast":
        return around(engine.fast, engine.recaser).likely(tokens)
    quick, sent, full = engine.weighed(tokens)
    if full is None:
        return quick
    parts = [quick.take(~gate.touching(quick, sent)), full.take(gate.touching(full, sent))]
    return Proposals.joined(parts)
