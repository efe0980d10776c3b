"""Python's cycle collector, as the `sie` program sets it. The library leaves it alone."""

import gc
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_USUAL = 20_000
"""New objects between collections. At Python's 700, a batch of rows is looked at many times."""
_RARELY = 2_000_000


def postpone() -> None:
    """Importing Numba and compiling make many objects and little garbage."""
    gc.set_threshold(_RARELY)


def resume() -> None:
    """Undoes `postpone`. What was made until now is never looked at again."""
    if gc.get_threshold()[0] == _RARELY:
        gc.freeze()
        gc.set_threshold(_USUAL)


def resuming(batches: Iterable[T]) -> Iterator[T]:
    """The batches, with `postpone` undone at the second: a long stream needs collections."""
    for number, batch in enumerate(batches):
        if number:
            resume()
        yield batch
