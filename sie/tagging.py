"""Tags a stream of batches on several threads, in order and in flat memory."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from sie.data.corpus import Corpus
from sie.model import Model
from sie.support.parallel import usable_cores
from sie.text.tokeniser.pieces import Each, has_long_document

T = TypeVar("T")

USUAL_BATCH = 1 << 20
"""Characters. A longer batch counts as several against the limit on work in hand."""
_MOST_THREADS = 8


def usual_threads() -> int:
    return min(usable_cores(), _MOST_THREADS)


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
    if model.has_encoder:
        model = model.using(threads=threads)
        if getattr(model.engine, "effort", None) != "fast":
            threads = 1  # The encoder spreads each batch over the threads.

    def work(batch: Corpus, each: Each = map) -> T:
        return render(model.annotated(batch, min_confidence, each=each, keep_tokens=keep_tokens))

    def put_after(earlier: Future[None] | None, rendered: Future[T]) -> None:
        if earlier:
            earlier.result()  # Nothing is put after a failure.
        put(rendered.result())

    if threads == 1:
        for batch in batches:
            put(work(batch))
        return
    # A long document is left to a waiter, since workers that wait for workers could all be stuck.
    workers, waiters, writer = map(ThreadPoolExecutor, (threads, threads, 1))
    pending: deque[tuple[Future[None], int]] = deque()
    try:
        for batch in batches:
            pool = waiters if has_long_document(batch) else workers
            rendered = pool.submit(work, batch, workers.map)
            job = writer.submit(put_after, pending[-1][0] if pending else None, rendered)
            pending.append((job, max(1, len(batch.text) // USUAL_BATCH)))
            while pending and (pending[0][0].done() or sum(n for _, n in pending) > threads + 1):
                pending.popleft()[0].result()
        for job, _ in pending:
            job.result()
    finally:
        for pool in (workers, waiters, writer):
            pool.shutdown(cancel_futures=True)
