"""Lets long work report its progress without the library printing anything."""

import threading
from collections.abc import Callable

Listener = Callable[[str, float, float | None], None]
listeners: list[Listener] = []


def report(task: str, done: float, total: float | None = None) -> None:
    """Tells the listeners, from any thread, that `done` of `total` steps of `task` are over."""
    for listener in listeners:
        listener(task, done, total)


def counter(task: str, total: float) -> Callable[[float], None]:
    """A function that reports so many more steps as done, from any thread."""
    done, turn = 0.0, threading.Lock()

    def advance(steps: float) -> None:
        nonlocal done
        with turn:
            done += steps
            report(task, done, total)

    return advance
