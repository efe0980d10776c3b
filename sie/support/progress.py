"""Lets long work report its progress without the library printing anything."""

from collections.abc import Callable

Listener = Callable[[str, float, float | None], None]
listeners: list[Listener] = []


def report(task: str, done: float, total: float | None = None) -> None:
    """Tells the listeners, from any thread, that `done` of `total` steps of `task` are over."""
    for listener in listeners:
        listener(task, done, total)
