"""The svm engine's settings, which were chosen on development data."""

from dataclasses import dataclass

from sie.errors import SieError

DEFAULT_FILTER = ("or", 0.01)


@dataclass(frozen=True)
class Options:
    """docs/filtering.md explains each. A stage takes only those that it needs."""

    folds: int = 5
    smoothing: float = 0.1
    cost: float = 0.15
    tolerance: float = 1.0
    margin: float = -0.45

    def __post_init__(self) -> None:
        if not isinstance(self.folds, int) or not 2 <= self.folds <= 100:
            raise SieError(f"folds is {self.folds!r}. Give a whole number from 2 to 100.")
        for name in ("smoothing", "cost", "tolerance", "margin"):
            value, low = getattr(self, name), -10 if name == "margin" else 0
            if not isinstance(value, int | float) or not low < value < 1e6:
                raise SieError(f"{name} is {value!r}. Give a number above {low} and below 1e6.")
