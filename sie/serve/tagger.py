"""The model that is being served, and where its work runs so that no request holds up the rest."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from json import dumps
from typing import TypeVar

import numpy as np

from sie.data.corpus import Corpus
from sie.data.entities import Entity, entities_of
from sie.model import BATCH_CHARACTERS, Model

T = TypeVar("T")

SHORT = 10_000
"""Up to this size, a request is tagged in less time than it takes to hand it to a thread."""
_SIZE_OF_A_TEXT = 100
"""A text costs about as much as this many more characters."""
_GATHER_SECONDS = 0.004
"""The least time between two batches of short requests, while several callers are at work."""
_STEPS = np.float32(10_000)
"""Confidence has four decimals. It is rounded in single precision, as the writers do."""
_THREADS = 2


@dataclass(frozen=True, eq=False)
class Served:
    """A model, and the threshold that replaces its own."""

    model: Model
    min_confidence: float | None

    def entities(self, texts: Sequence[str]) -> list[list[Entity]]:
        return entities_of(self.model.annotate(Corpus.from_texts(texts), self.min_confidence))

    def documents(self, texts: Sequence[str]) -> Iterator[str]:
        """The JSON of each text's entities. Batches keep memory flat, and let other threads in."""
        for batch in batches(texts):
            for entities in self.entities(batch):
                yield f'{{"entities": [{", ".join(map(_as_in_jsonl, entities))}]}}'


def _as_in_jsonl(entity: Entity) -> str:
    """One at a time: encoding a long text's entities in one call would halt every other thread."""
    start, end, label, text, confidence = entity
    fields = f'"start": {start}, "end": {end}, "label": {dumps(label)}, "text": {dumps(text)}'
    if confidence is not None:
        fields += f', "confidence": {round(confidence * _STEPS) / int(_STEPS)}'
    return f"{{{fields}}}"


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    first = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + _SIZE_OF_A_TEXT
        if size >= BATCH_CHARACTERS or end == len(texts):
            yield texts[first:end]
            first, size = end, 0


class Tagger:
    """`served` may be replaced from any thread, and is None until a learner has a model."""

    def __init__(self, served: Served | None = None) -> None:
        self.served = served
        self._threads = ThreadPoolExecutor(_THREADS, "sie-tagger")
        self._waiting: list[tuple[Sequence[str], asyncio.Future[list[str]]]] = []
        self._last_caller: object = None
        self._next_batch = 0.0

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def documents(self, served: Served, texts: Sequence[str], caller: object) -> list[str]:
        """As `Served.documents`. Short requests that arrive together are tagged together.

        A call to the model costs as much as a dozen short texts, so that halves a busy server's
        work. A lone `caller` never waits, and a document's result never depends on its batch.
        """
        is_short = sum(map(len, texts)) + _SIZE_OF_A_TEXT * len(texts) <= SHORT
        if not is_short or getattr(served.model.engine, "effort", "fast") != "fast":
            return await self.in_thread(lambda: list(served.documents(texts)))
        loop = asyncio.get_running_loop()
        if not self._waiting:
            wait = 0 if caller == self._last_caller else self._next_batch - time.monotonic()
            loop.call_later(max(wait, 0), self._tag_waiting, served)
        self._last_caller = caller
        self._waiting.append((texts, answer := loop.create_future()))
        return await answer

    def _tag_waiting(self, served: Served) -> None:
        waiting = [(texts, answer) for texts, answer in self._waiting if not answer.cancelled()]
        self._waiting, self._next_batch = [], time.monotonic() + _GATHER_SECONDS
        documents = served.documents([text for texts, _ in waiting for text in texts])
        try:
            for texts, answer in waiting:
                answer.set_result(list(islice(documents, len(texts))))
        except Exception as error:
            for _, answer in waiting:
                if not answer.done():
                    answer.set_exception(error)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
