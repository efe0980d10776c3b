"""Which systems the study runs on each corpus."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Design:
    """The config's `study`. The metrics under `insample` also run without cross-fitting."""

    corpora: Sequence[str]
    metrics: Sequence[str]
    epsilons: Sequence[float]
    insample: Sequence[str]
    engines: Sequence[str]

    @property
    def tolerances(self) -> list[float]:
        """The values of ε that filter. The run for ε = 0 is `none`."""
        return sorted(set(self.epsilons) - {0})

    @property
    def both_ways(self) -> list[str]:
        """The metrics that run cross-fitted and in-sample."""
        return [metric for metric in self.metrics if metric in self.insample]

    def filters(self, metrics: Sequence[str], suffix: str = "") -> list[str]:
        return [system_name(m, epsilon) + suffix for m in metrics for epsilon in self.tolerances]

    @property
    def compared(self) -> list[str]:
        return list(dict.fromkeys(["none", *self.filters(self.metrics), *self.engines]))

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(self.compared + self.filters(self.both_ways, "_insample")))


def system_name(metric: str, epsilon: float) -> str:
    return f"{metric}_{Decimal(str(epsilon)):f}" if epsilon else "none"
