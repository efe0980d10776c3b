"""Runs independent pieces of work on threads, with results in a fixed order, and stops them."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_STEP_SECONDS = 0.05
_FIRST_STEP = 256
_worker = threading.local()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map(work: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """After an error or Ctrl-C, the other threads stop at their next `check_stop`."""
    if threads == 1:
        return list(map(work, items))
    stop = threading.Event()
    stops = (*getattr(_worker, "stops", ()), stop)
    with ThreadPoolExecutor(
        threads, initializer=setattr, initargs=(_worker, "stops", stops)
    ) as pool:
        try:
            return list(pool.map(work, items))
        finally:
            stop.set()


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
