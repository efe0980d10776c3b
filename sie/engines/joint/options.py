"""The joint engine's own settings. The defaults were chosen on development data."""

from dataclasses import dataclass

from sie.errors import SieError


@dataclass(frozen=True)
class Options:
    epochs: int = 6
    members: int = 2
    folds: int = 2
    rate: float = 0.2
    dropout: float = 0.35
    screen: float = 0.002
    threshold: float = 0.35
    rescore: bool = True
    miss: float = 2.0
    spur: float = 1.3
    al: float = 0.3
    aa: float = 1.0
    sq: float = 0.5
    minc: int = 2
    r1: float = 0.25
    r2: float = 0.06
    rep: int = 3
    rdrop: float = 0.3
    floor: float = 0.02
    x: float = 0.0
