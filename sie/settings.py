"""The settings of a training run, shared by the library, the command line and the workflow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from sie.errors import SieError
from sie.support.parallel import usable_cores

ENGINES = ("joint", "svm", "adaboost", "baseline")
FILTERS = ("none", "ic", "cc", "or")
T = TypeVar("T")
_ALSO: dict[type, Any] = {float: int | float, tuple: list | tuple | str}


@dataclass(frozen=True)
class Settings:
    """`filter` and `epsilon` are None for the engine's own defaults.

    `gazetteers` and `triggers` give each label's names; `options` the engine's own settings.
    """

    engine: str = "joint"
    seed: int = 0
    threads: int = field(default_factory=usable_cores)
    filter: str | None = None
    epsilon: float | None = None
    cross_fit: bool = True
    gazetteers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    triggers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    vectors: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise SieError(f"There is no engine {self.engine!r}. Use {', '.join(ENGINES)}.")
        if self.filter not in (None, *FILTERS):
            raise SieError(f"There is no filter {self.filter!r}. Use {', '.join(FILTERS)}.")
        if self.epsilon is not None and not 0 <= self.epsilon < 1:
            raise SieError(f"epsilon is {self.epsilon}. Give a share from 0 to below 1, as 0.025.")
        if self.threads < 1 or self.seed < 0:
            raise SieError("threads must be at least 1, and seed at least 0.")

    def stop_filter(self, metric: str, epsilon: float) -> tuple[str, float]:
        """The metric and ε to use, given the engine's defaults. ε is 0 for no filter."""
        metric = self.filter or ("or" if metric == "none" and self.epsilon else metric)
        epsilon = epsilon if self.epsilon is None else self.epsilon
        return (metric, epsilon) if metric != "none" and epsilon else ("none", 0.0)

    def applied_to(self, defaults: T) -> T:
        """An engine's dataclass of options, with `options` in place of its defaults."""
        known = [option.name for option in fields(defaults)]  # type: ignore[arg-type]
        if unknown := sorted(set(self.options) - set(known)):
            has = f"It has {', '.join(known)}." if known else "It has none."
            raise SieError(f"The {self.engine} engine has no option {unknown[0]!r}. {has}")
        for name, value in self.options.items():
            default = getattr(defaults, name)
            kinds = _ALSO.get(type(default), type(default))
            if default is not None and not isinstance(value, kinds):
                raise SieError(f"The option {name} is {value!r}. Give a value such as {default!r}.")
        return replace(defaults, **self.options)  # type: ignore[type-var]

    def summary(self) -> dict[str, Any]:
        """What a model records. Threads change nothing in it, and lists are given by size."""
        return {
            **{name: value for name, value in vars(self).items() if name != "threads"},
            "gazetteers": {label: len(names) for label, names in self.gazetteers.items()},
            "triggers": {label: len(names) for label, names in self.triggers.items()},
            "options": dict(self.options),
        }
