"""Lets long work report its progress without the library printing anything."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

Listener = Callable[[str, float, float | None], None]
listeners: list[Listener] = []
_LOG_SECONDS = 30


def report(task: str, done: float, total: float | None = None) -> None:
    """Tells the listeners, from any thread, that `done` of `total` steps of `task` are over."""
    for listener in listeners:
        listener(task, done, total)


def counter(task: str, total: float) -> Callable[[float], None]:
    """A function that reports so many more steps as done, from any thread.

    Where nobody listens, as in a job's log, long work logs the time left now and then.
    """
    done, turn, began = 0.0, threading.Lock(), time.monotonic()
    logged = began

    def advance(steps: float) -> None:
        nonlocal done, logged
        with turn:
            done += steps
            report(task, done, total)
            if not listeners and done < total and (now := time.monotonic()) > logged + _LOG_SECONDS:
                logged, left = now, timedelta(seconds=round((now - began) * (total / done - 1)))
                logging.getLogger(__name__).info(f"{task}: {done / total:.0%} done, {left} left.")

    return advance
