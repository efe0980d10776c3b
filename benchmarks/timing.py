"""The benchmarks' timer. It imports next to nothing, because the peer's memory is measured."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
Work = Callable[[], object]


def timed(work: Callable[[], T], clock: Callable[[], float] = time.perf_counter) -> tuple[T, float]:
    """The result of `work`, and the seconds that it took."""
    began = clock()
    result = work()
    return result, clock() - began


def times(work: Work, most: int, patience: float = math.inf) -> list[float]:
    """The seconds of `most` runs, or of fewer once they have taken `patience` seconds in all."""
    taken: list[float] = []
    while len(taken) < most and sum(taken) < patience:
        taken.append(timed(work)[1])
    return taken
