"""The svm engine's settings, which were chosen on development data."""

from dataclasses import dataclass
from typing import Annotated

from sie.support.checks import Checked, Range

DEFAULT_FILTER = ("or", 0.01)
_Positive = Annotated[float, Range(0, 1_000_000, open_low=True, open_high=True)]


@dataclass(frozen=True)
class Options(Checked):
    """docs/filtering.md explains each. A stage takes only those that it needs."""

    folds: Annotated[int, Range(2, 100)] = 5
    smoothing: _Positive = 0.1
    cost: _Positive = 0.15
    tolerance: _Positive = 1.0
    margin: Annotated[float, Range(-10, 1_000_000, open_low=True, open_high=True)] = -0.45
