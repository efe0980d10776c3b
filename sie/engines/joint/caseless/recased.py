"""Text with its capitals restored, and how its names join a tagger's spans."""

from typing import NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.joint.lattice import Proposals
from sie.kernels.jit import Array, kernel

_LEAST = 1e-6


class Recased(NamedTuple):
    """`tokens` with capitals restored at the mask `changed`, and the unlabelled `names` there."""

    tokens: Tokens
    changed: Array
    names: Proposals

    def blended(self, spans: Proposals, share: float) -> Proposals:
        """A tagger's `spans` in these tokens, with a `share` of the say for the `names`.

        A name takes its labels from the spans that overlap it, and is dropped if none does.
        """
        return Proposals(*_blended(*spans, *self.names, self.changed, share))


@kernel
def _blended(
    start: Array,
    end: Array,
    chances: Array,
    name_start: Array,
    name_end: Array,
    name_chances: Array,
    changed: Array,
    share: float,
) -> tuple[Array, Array, Array]:
    """Merges two `Proposals`, as `Recased.blended` says."""
    room, labels = len(start) + len(name_start), chances.shape[1]
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    merged, rows = np.zeros((room, labels), np.float32), np.empty(len(start), np.int64)
    count = span = low = 0
    for name in range(len(name_start) + 1):
        while span < len(start) and (name == len(name_start) or start[span] <= name_start[name]):
            starts[count], ends[count], rows[span] = start[span], end[span], count
            for label in range(labels):
                merged[count, label] = chances[span, label] * (1 - share * changed[start[span]])
            count, span = count + 1, span + 1
        if name == len(name_start):
            break
        first, last = name_start[name], name_end[name]
        while low < len(start) and end[low] <= first:
            low += 1
        high, row, votes = low, count, 0.0
        while high < len(start) and start[high] < last:
            row = rows[high] if start[high] == first and end[high] == last else row
            overlap = max(min(end[high], last) - max(start[high], first), 0)
            for label in range(labels):
                votes += overlap * chances[high, label]
            high += 1
        for other in range(low, high):
            overlap = max(min(end[other], last) - max(start[other], first), 0)
            weight = share * name_chances[name, 0] * overlap / (votes + _LEAST)
            for label in range(labels):
                merged[row, label] += weight * chances[other, label]
        starts[row], ends[row] = first, last
        count += row == count and votes > 0
    return starts[:count], ends[:count], merged[:count]
