"""Tags a stream of batches on several threads, in order and in flat memory."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from sie.corpus import Corpus
from sie.model import Model
from sie.tokeniser.pieces import has_long_document, in_pieces

T = TypeVar("T")


def tag_stream(
    model: Model,
    batches: Iterable[Corpus],
    render: Callable[[Corpus], T],
    put: Callable[[T], object],
    *,
    threads: int = 1,
    min_confidence: float | None = None,
    keep_tokens: bool = True,
) -> None:
    """Calls `put(render(tagged batch))` for each batch: `render` on any thread, `put` in order.

    A batch is put as soon as it is ready, even while the next is still awaited from a pipe.
    Without `keep_tokens`, the tokens of a very long document are dropped piece by piece.
    """
    annotate = partial(model.annotate, min_confidence=min_confidence)
    if threads == 1:
        for batch in batches:
            long = has_long_document(batch)
            put(render(in_pieces(annotate, batch, map, keep_tokens) if long else annotate(batch)))
        return

    def put_after(earlier: Future[None] | None, rendered: Future[T]) -> None:
        if earlier:
            earlier.result()  # Nothing is put after a failure.
        put(rendered.result())

    workers, writer = ThreadPoolExecutor(threads), ThreadPoolExecutor(1)
    waiting: deque[Future[Any]] = deque()
    try:
        for batch in batches:
            if has_long_document(batch):
                rendered = workers.submit(
                    render, in_pieces(annotate, batch, workers.map, keep_tokens)
                )
            else:
                rendered = workers.submit(lambda batch: render(annotate(batch)), batch)
            waiting.append(writer.submit(put_after, waiting[-1] if waiting else None, rendered))
            while waiting and (waiting[0].done() or len(waiting) > threads + 1):
                waiting.popleft().result()
        for job in waiting:
            job.result()
    finally:
        workers.shutdown(cancel_futures=True)
        writer.shutdown(cancel_futures=True)
