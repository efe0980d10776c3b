"""Cuts text into rows and cells, without making a string of any."""

from dataclasses import dataclass

import numpy as np

from sie.data.vocabulary import Column
from sie.kernels.characters import code_points
from sie.kernels.jit import Array, kernel

BLANK, TOKEN, NOTE = range(3)
"""Kinds of line. A note starts as comments and document marks do, but may yet be a token."""


@dataclass(eq=False)
class Rows:
    """Line `i` is of `kinds[i]`, and has the cells from `first[i]` up to `first[i + 1]`.

    Cell `j` is `chars[start[j]:end[j]]`.
    """

    text: str
    chars: Array
    kinds: Array
    first: Array
    start: Array
    end: Array

    @classmethod
    def of(cls, text: str, tabs: bool) -> "Rows":
        """`text` ends in LF. With `tabs`, spaces part cells only in a line that has no tab."""
        chars = code_points(text)
        lines, gaps = _count(chars)
        # NumPy asks for large pages, which are much quicker to fill than Numba's.
        kinds, first = np.empty(lines, np.uint8), np.empty(lines + 1, np.int64)
        start, end = np.empty((2, gaps + 1), np.int64)
        _cut(chars, tabs, kinds, first, start, end)
        return cls(text, chars, kinds, first, start, end)

    def cells(self, line: int) -> list[str]:
        cells = range(self.first[line], self.first[line + 1])
        return [self.text[self.start[cell] : self.end[cell]] for cell in cells]

    def lines(self, numbers: Array) -> list[str]:
        start, end = self.start[self.first[numbers]], self.end[self.first[numbers + 1] - 1]
        return [self.text[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True)]

    def column(self, first: Array, last: Array, shift: int = 0) -> Column:
        """The strings that reach from the cells `first + shift` to the cells `last + shift`."""
        start, end = np.empty((2, len(first)), np.int64)
        self.start[shift:].take(first, out=start, mode="clip")
        self.end[shift:].take(last, out=end, mode="clip")
        return Column.from_slices(self.chars, start, end)


@kernel
def _count(chars: Array) -> tuple[int, int]:
    lines = gaps = 0
    for i in range(len(chars)):
        lines += chars[i] == 10
        gaps += chars[i] <= 32
    return lines, gaps


@kernel
def _cut(chars: Array, tabs: bool, kinds: Array, first: Array, start: Array, end: Array) -> None:
    # `end` first lists the gaps, found without a branch. Cells then overwrite those already met.
    gaps = np.uint64(0)
    for i in range(len(chars)):
        end[gaps] = i
        gaps += np.uint64(chars[i] <= 32)
    first[0] = line = cells = word = 0
    parted = tabbed = False
    for gap in range(gaps):
        i = end[gap]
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
            kinds[line] = BLANK
            if cells > first[line]:
                at = start[first[line]]
                noted = chars[at] == 35 or (chars[at] == 45 and chars[at + 1] == 68)  # "#", "-D"
                kinds[line] = NOTE if noted else TOKEN
            line += 1
            first[line] = cells
            parted = tabbed = False
