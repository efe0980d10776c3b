"""The joint engine's own settings. The defaults were chosen on development data."""

from dataclasses import dataclass

from sie.errors import SieError

_RANGES = {
    "epochs": (1, 1000),
    "rate": (0.001, 10),
    "dropout": (0, 0.9),
    "screen": (0, 0.5),
    "threshold": (0, 1),
}


@dataclass(frozen=True)
class Options:
    epochs: int = 8
    rate: float = 0.2
    dropout: float = 0.4
    screen: float = 0.003
    """The share of entity tokens that the second filter may lose; 0 turns it off."""
    threshold: float | None = None
    """The least confidence of a span that is given. None chooses it from held-out F1."""

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value, whole = getattr(self, name), name == "epochs"
            if value is None and name == "threshold":
                continue
            if not isinstance(value, int if whole else int | float) or not low <= value <= high:
                kind = "a whole number" if whole else "a number"
                raise SieError(f"The option {name} is {value!r}. Give {kind} from {low} to {high}.")
