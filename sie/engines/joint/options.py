"""The joint engine's own settings. The defaults were chosen on development data."""

from dataclasses import dataclass
from typing import Annotated

from sie.support.checks import Checked, Range


@dataclass(frozen=True)
class Options(Checked):
    epochs: Annotated[int | None, Range(1, 1000)] = None
    """None is 8, or down to 5 where there are so many entities that more add nothing."""
    rate: Annotated[float, Range(0.001, 10)] = 0.2
    dropout: Annotated[float, Range(0, 0.9)] = 0.4
    screen: Annotated[float, Range(0, 0.5)] = 0.003
    """The share of entity tokens that the second filter may lose; 0 turns it off."""
    threshold: Annotated[float | None, Range(0, 1)] = None
    """The least confidence of a span that is given. None chooses it from held-out F1."""
