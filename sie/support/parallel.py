"""Runs independent pieces of work on threads, with results in a fixed order, and stops them."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_STEP_SECONDS = 0.05
_FIRST_STEP = 256
_worker = threading.local()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map(work: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """After an error or Ctrl-C, the other threads stop at their next `check_stop`.

    The caller is one of the `threads`, and calls within `work` share the others. Each thread keeps
    the memory that it has freed, so fewer threads also need less.
    """
    items = list(items)
    if threads == 1 or len(items) < 2:
        return list(map(work, items))
    with ExitStack() as undo:
        pool = getattr(_worker, "pool", None)
        if pool is None:
            pool = _worker.pool = undo.enter_context(ThreadPoolExecutor(threads - 1))
            undo.callback(delattr, _worker, "pool")
        stop = threading.Event()
        stops = (*getattr(_worker, "stops", ()), stop)

        def on_worker(item: T) -> R:
            _worker.pool, _worker.stops = pool, stops
            check_stop()
            try:
                return work(item)
            except Exception as error:
                errors.append(error)
                raise

        errors: list[Exception] = []
        undo.callback(stop.set)
        futures = {i: pool.submit(on_worker, items[i]) for i in range(1, len(items))}
        own = {0: work(items[0])}
        for i, future in futures.items():
            if errors:
                raise errors[0]
            if future.cancel():  # No thread has taken it yet.
                own[i] = work(items[i])
        return [own[i] if i in own else futures[i].result() for i in range(len(items))]


def check_stop() -> None:
    """Ends the work of a thread whose result is no longer awaited."""
    if any(stop.is_set() for stop in getattr(_worker, "stops", ())):
        raise CancelledError


def in_steps(items: Any) -> Iterator[Any]:
    """Slices of `items` that each take a moment, because nothing can interrupt a kernel.

    Their sizes follow the clock, so the result of the work must not depend on them.
    """
    first, size = 0, _FIRST_STEP
    while first < len(items):
        check_stop()
        began = time.perf_counter()
        yield items[first : first + size]
        first += size
        size = 4 * size if time.perf_counter() - began < _STEP_SECONDS else max(size // 2, 1)
