"""The training instances of all the tasks, which share one matrix of features."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sie.engines.svm.stage import Array, Stage

_BLOCK = 1 << 14


@dataclass(eq=False)
class Instances(Stage):
    """`matrix` is int32 [tokens, templates]: 1 + an index into `keys`, or 0 for no feature.

    A task has the rows `kept`, as packed bits, of which the rows `positive` are boundaries.
    """

    templates: list[Any]
    keys: Array
    matrix: Array
    kept: list[Array]
    positive: list[Array]

    def drop_rare(self) -> None:
        self.keys = self.keys[compact(self.matrix, len(self.keys))]

    def of_task(self, task: int) -> tuple[Array, Array]:
        """A copy of the task's rows, and their classes."""
        rows = np.flatnonzero(np.unpackbits(self.kept[task], count=len(self.matrix)))
        classes = np.zeros(len(self.matrix), bool)
        classes[self.positive[task]] = True
        return self.matrix.take(rows, axis=0), classes[rows]


def compact(matrix: Array, size: int) -> Array:
    """Renumbers, in place, those of `size` features that occur twice or more, and returns them."""
    counts = np.zeros(size + 1, np.int32)
    np.add.at(counts, matrix.ravel(), np.int32(1))
    used = np.flatnonzero(counts[1:] >= (2 if len(matrix) > 1000 else 1))
    numbers = np.zeros(size + 1, np.int32)
    numbers[used + 1] = np.arange(1, len(used) + 1)
    for first in range(0, len(matrix), _BLOCK):  # `take` widens its indices to 64 bits.
        matrix[first : first + _BLOCK] = numbers.take(matrix[first : first + _BLOCK])
    return used
