"""Shows the library's log and progress on standard error."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sie.support import progress

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

PATIENCE = 1.0
"""Seconds of work before a bar appears. A quick job never waits for Rich to load."""


class _Display(logging.Handler):
    """A bar for each task under way, with log messages above them."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._began, self._turn = time.monotonic(), threading.Lock()
        self._bar: Progress | None = None
        self._tasks: dict[str, TaskID] = {}
        self._endless: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if self._bar:
            self._bar.console.out(record.getMessage(), highlight=False)
        else:
            print(record.getMessage(), file=sys.stderr)

    def show(self, task: str, done: float, total: float | None) -> None:
        if time.monotonic() - self._began < PATIENCE:
            return
        with self._turn:
            self._bar = self._bar or _start_bar()
            # Work of unknown length says nothing when it ends, so the next report ends it.
            for name in [name for name in self._endless if name != task]:
                self._bar.remove_task(self._tasks.pop(name))
            self._endless = [task] if total is None else []
            if task not in self._tasks:
                self._tasks[task] = self._bar.add_task(task, total=total)
            self._bar.update(self._tasks[task], completed=done, total=total)
            if total is not None and done >= total:
                self._bar.remove_task(self._tasks.pop(task))

    def hide(self) -> None:
        if self.show in progress.listeners:
            progress.listeners.remove(self.show)
        with self._turn:
            if self._bar:
                self._bar.stop()
            self._bar, self._tasks, self._endless = None, {}, []


def _start_bar() -> "Progress":
    from rich import progress as columns
    from rich.console import Console

    bar = columns.Progress(
        columns.TextColumn("{task.description}", markup=False),
        columns.BarColumn(),
        columns.TaskProgressColumn(),
        columns.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=3600,  # With an encoder, a batch takes minutes.
    )
    bar.start()
    return bar


@contextmanager
def messages() -> Iterator[None]:
    display, log = _Display(), logging.getLogger("sie")
    level = log.level
    log.addHandler(display)
    log.setLevel(logging.INFO)
    if sys.stderr.isatty():
        progress.listeners.append(display.show)
    try:
        yield
    finally:
        display.hide()
        log.removeHandler(display)
        log.setLevel(level)


def end_progress() -> None:
    """Takes the bar away for good, before results are printed where it stands."""
    for handler in logging.getLogger("sie").handlers:
        if isinstance(handler, _Display):
            handler.hide()
