"""A trained model with an encoder: the fast tagger decides what the encoder reads."""

import threading
from dataclasses import dataclass, field, replace

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint import engine
from sie.engines.joint.caseless.engine import FINDER_SHARE, around
from sie.engines.joint.caseless.recaser import Recaser
from sie.engines.joint.contextual import gate, labeller
from sie.engines.joint.contextual.head import Head
from sie.engines.joint.engine import Joint
from sie.engines.joint.lattice import Proposals
from sie.features.encoder.model import Encoder
from sie.features.encoder.windows import Window
from sie.kernels.jit import Array
from sie.support import progress, store
from sie.support.parallel import check_stop, thread_map, usable_cores


@dataclass(eq=False)
class Cascade:
    """`full` adds the `head`'s scores to its lattice's, and has no filters of its own.

    Spans whose doubt is above `threshold` go to it, and `fast` keeps a share `blend` of the say
    in them. `mix` is the labeller's. `effort` and `threads` are not stored.
    """

    fast: Joint
    full: Joint
    encoder: Encoder
    head: Head
    mix: tuple[float, float]
    blend: float
    threshold: float
    recaser: Recaser | None = None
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
        return found if spans is None else gate.joined(found, self.full.decided(spans, floor), sent)

    def weighed(self, tokens: Tokens) -> tuple[Proposals, Array, Proposals | None]:
        """The fast tagger's spans, which tokens the encoder read, and the spans after that."""
        if recased := self.recaser and self.recaser.recased(tokens):
            tokens = recased.tokens
        quick = self.fast.likely(tokens)
        quick = recased.blended(quick, FINDER_SHARE) if recased else quick
        sent = gate.sent(tokens, quick, gate.ALWAYS if self.effort == "full" else self.threshold)
        if not len(at := np.flatnonzero(sent)):
            return quick, sent, None
        states, labels = self.head.parted(self.scores(gate.excerpt(tokens, at), self.head))
        reading = self.full.extractor.read(tokens)
        spans = self.full.proposer.proposed(reading, at, states)
        opinion = labeller.opinions(labels, np.searchsorted(at, spans.start), spans)
        # The second pass draws on the whole document: the fast spans stand in for what is unsent.
        sure = quick.take(~gate.touching(quick, sent))
        spans = Proposals.joined([labeller.mixed(spans, opinion, self.mix), sure])
        return quick, sent, self.full.rescored(reading, spans).blended(quick, self.blend)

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

        return np.concatenate(thread_map(work, windows, min(self.threads, len(windows))))

    def state(self) -> store.State:
        parts = {name: getattr(self, name).state() for name in ("fast", "full", "encoder", "head")}
        # Both taggers have the same lists and word vectors.
        parts["full"]["extractor"] = None
        parts["recaser"] = self.recaser and self.recaser.state()
        return {**parts, "mix": self.mix, "blend": self.blend, "threshold": self.threshold}

    @classmethod
    def restore(cls, state: store.State) -> "Cascade":
        store.expect(state, fast=dict, full=dict, encoder=dict, head=dict)
        store.expect(state, mix=tuple[float, float], blend=float, threshold=float)
        store.require(0 <= state["blend"] <= 1)
        fast, encoder = engine.restore(state["fast"]), Encoder.restore(state["encoder"])
        full = engine.restore(state["full"], fast.extractor)
        store.require(full.labels == fast.labels)
        head = Head.restore(state["head"], encoder.width, len(fast.labels))
        settings = tuple(state["mix"]), state["blend"], state["threshold"]
        return cls(fast, full, encoder, head, *settings, Recaser.of(state, fast.extractor))
