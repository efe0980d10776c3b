"""A trained model with an encoder: the fast tagger decides what the encoder reads."""

import threading
from dataclasses import dataclass, field, replace

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint import engine
from sie.engines.joint.caseless import capitals
from sie.engines.joint.caseless.engine import FINDER_SHARE, around
from sie.engines.joint.caseless.recaser import Recaser
from sie.engines.joint.contextual import gate
from sie.engines.joint.contextual.head import Head
from sie.engines.joint.contextual.reader import Reader
from sie.engines.joint.engine import Joint
from sie.engines.joint.lattice import Proposals
from sie.features.encoder.model import Encoder
from sie.features.encoder.windows import Window
from sie.kernels.jit import Array
from sie.support import progress, store
from sie.support.parallel import check_stop, thread_map, usable_cores

_NAMES_SHARE = 0.3
"""The say that the names of recased text keep against the reader."""


@dataclass(eq=False)
class Cascade:
    """Spans whose doubt is above `threshold` go to the `reader`.

    With a `name_reader`, the encoder first reads in lower case what the `recaser` picks, and helps
    to find the names there. `effort` and `threads` are not stored.
    """

    fast: Joint
    reader: Reader
    encoder: Encoder
    threshold: float
    recaser: Recaser | None = None
    name_reader: Reader | None = None
    effort: str = "auto"
    threads: int = field(default_factory=usable_cores)
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self._turns = threading.Semaphore(self.threads)  # Callers may be threads themselves.

    @property
    def labels(self) -> tuple[str, ...]:
        return self.fast.labels

    def using(self, effort: str | None, threads: int | None) -> "Cascade":
        return replace(self, effort=effort or self.effort, threads=threads or self.threads)

    def find(self, tokens: Tokens, floor: float | None = None) -> TokenSpans:
        if self.effort == "fast":
            return around(self.fast, self.recaser).find(tokens, floor)
        quick, sent, spans = self.weighed(tokens)
        found = self.fast.decided(quick, floor)
        if spans is None:
            return found
        return gate.joined(found, self.reader.full.decided(spans, floor), sent)

    def weighed(self, tokens: Tokens) -> tuple[Proposals, Array, Proposals | None]:
        """The fast tagger's spans, which tokens the encoder read, and the spans after that."""
        if recased := self.recaser and self.recaser.recased(tokens, self._names):
            tokens = recased.tokens
        quick = self.fast.likely(tokens)
        quick = recased.blended(quick, FINDER_SHARE) if recased else quick
        sent = gate.sent(tokens, quick, gate.ALWAYS if self.effort == "full" else self.threshold)
        if not sent.any():
            return quick, sent, None
        scores = self.scores(gate.excerpt(tokens, np.flatnonzero(sent)), self.reader.head)
        spans = self.reader.revised(tokens, quick, sent, scores)
        return quick, sent, recased.blended(spans, _NAMES_SHARE) if recased else spans

    def _names(self, hinted: Tokens, quick: Proposals) -> Proposals:
        if self.name_reader is None:
            return quick
        scores = self.scores(capitals.lowered(hinted), self.name_reader.head)
        return self.name_reader.revised(hinted, quick, np.ones(len(hinted), bool), scores)

    def scores(self, tokens: Tokens, head: Head) -> Array:
        """A head's scores. Vectors are dropped window by window, so they take little memory."""
        windows = self.encoder.windows(tokens)
        advance = progress.counter("Encoding", sum(len(window.ids) for window in windows))

        def work(window: Window) -> Array:
            with self._turns:
                check_stop()
                scores = head.scores(self.encoder.encode(window))
            advance(len(window.ids))
            return scores

        return np.concatenate(thread_map(work, windows, self.threads))

    def state(self) -> store.State:
        parts = {
            name: getattr(self, name) for name in ("fast", "encoder", "recaser", "name_reader")
        }
        states = {name: part and part.state() for name, part in parts.items()}
        return {**states, **self.reader.state(), "threshold": self.threshold}

    @classmethod
    def restore(cls, state: store.State) -> "Cascade":
        store.expect(state, fast=dict, encoder=dict, threshold=float)
        fast, encoder = engine.restore(state["fast"]), Encoder.restore(state["encoder"])
        recaser, name_reader = Recaser.of(state, fast.extractor), None
        if recaser and state.get("name_reader") is not None:
            store.expect(state, name_reader=dict)
            name_reader = Reader.restore(state["name_reader"], recaser.finder, encoder.width)
        reader = Reader.restore(state, fast, encoder.width)
        return cls(fast, reader, encoder, state["threshold"], recaser, name_reader)
