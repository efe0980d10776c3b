"""Cuts text into rows and cells, without making a string of any."""

from dataclasses import dataclass

import numpy as np

from sie.characters import code_points
from sie.jit import Array, kernel
from sie.vocabulary import Column


@dataclass(eq=False)
class Rows:
    """Line `i` has the cells from `first[i]` up to `first[i + 1]`, at `chars[start:end]`."""

    text: str
    chars: Array
    first: Array
    start: Array
    end: Array

    @classmethod
    def of(cls, text: str, tabs: bool) -> "Rows":
        """`text` ends in LF. With `tabs`, spaces part cells only in a line that has no tab."""
        chars = code_points(text)
        return cls(text, chars, *_cells(chars, tabs))

    def cells(self, line: int) -> list[str]:
        cells = range(self.first[line], self.first[line + 1])
        return [self.text[self.start[cell] : self.end[cell]] for cell in cells]

    def lines(self, numbers: Array) -> list[str]:
        start, end = self.start[self.first[numbers]], self.end[self.first[numbers + 1] - 1]
        return [self.text[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True)]

    def column(self, first: Array, last: Array) -> Column:
        """The strings that reach from the cells `first` to the cells `last`."""
        return Column.from_slices(self.chars, self.start[first], self.end[last])


@kernel
def _cells(chars: Array, tabs: bool) -> tuple[Array, Array, Array]:
    lines = gaps = 0
    for i in range(len(chars)):
        lines += chars[i] == 10
        gaps += chars[i] <= 32
    first = np.empty(lines + 1, np.int64)
    start, end = np.empty(gaps, np.int64), np.empty(gaps + 1, np.int64)
    # `end` first lists the gaps, found without a branch. Cells then overwrite those already met.
    gap = np.uint64(0)
    for i in range(len(chars)):
        end[gap] = i
        gap += np.uint64(chars[i] <= 32)
    first[0] = line = cells = word = 0
    parted = tabbed = False
    for k in range(gaps):
        i = end[k]
        c = chars[i]
        if not (c == 32 or c == 9 or c == 10 or c == 13):
            continue
        if i > word:
            if parted and tabs and not tabbed and cells > first[line]:
                tabbed = True  # So the spaces until here were inside the first cell.
                end[first[line]] = end[cells - 1]
                cells = first[line] + 1
            if parted or not tabbed:
                start[cells] = word
                cells += 1
            end[cells - 1] = i
            parted = False
        word = i + 1
        parted |= c == 9
        if c == 10:
            line += 1
            first[line] = cells
            parted = tabbed = False
    return first, start[:cells], end[:cells]
