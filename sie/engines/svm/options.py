"""The svm engine's settings, which were chosen on development data."""

from dataclasses import dataclass
from typing import Annotated

from sie.support.checks import Checked, Range

DEFAULT_FILTER = ("or", 0.01)
_Positive = Annotated[float, Range(0, 1_000_000, open_low=True, open_high=True)]


@dataclass(frozen=True)
class Options(Checked):
    """A stage takes only those that it needs."""

    folds: Annotated[int, Range(2, 100)] = 5
    """For θ, for cross-fitting and for choosing ε."""
    smoothing: _Positive = 0.1
    """What the odds ratio adds to each count."""
    cost: _Positive = 0.15
    """The SVMs' C."""
    tolerance: _Positive = 1.0
    """liblinear's stopping rule. A tighter one costs time and gains no F1."""
    margin: Annotated[float, Range(-10, 1_000_000, open_low=True, open_high=True)] = -0.45
    """A token whose margin is above this is a boundary. A lower one favours recall."""
