"""The settings of a training run, shared by the library, the command line and the workflow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, TypeVar

from sie.errors import SieError
from sie.support.checks import Checked, Range, plain, suggestion
from sie.support.parallel import usable_cores

TAKES: dict[str, tuple[str, ...]] = {
    "joint": ("filter", "gazetteers", "vectors", "encoder", "teacher", "unknown", "nesting"),
    "svm": ("pos", "filter"),
    "adaboost": ("pos", "dev", "filter", "gazetteers", "triggers"),
    "baseline": (),
}
"""Each engine in `sie.engines`, and what it can use besides its training data.

They are here because the command line and the workflow need them before NumPy is loaded.
"""
ENGINES = tuple(TAKES)
BUDGET = 500_000
"""The tokens that a teacher labels at most, by default."""
EFFORTS = ("fast", "auto", "full")
MISSING = ("auto", "unknown", "negative")
"""What a row without entities, or a file without a label, may be taken for."""
HOST, PORT, MAX_MB = "127.0.0.1", 8000, 16
"""Where the server listens, and the largest request that it takes, by default."""
FILTERS = ("none", "ic", "cc", "or")
T = TypeVar("T")


@dataclass(frozen=True)
class Settings(Checked):
    """`filter` and `epsilon` are None for the engine's own defaults.

    `gazetteers` and `triggers` give each label's names; `options` the engine's own settings.
    `encodings` are folders in which the workflow has left the encoder's vectors.
    """

    engine: str = "joint"
    seed: Annotated[int, Range(0)] = 0
    threads: Annotated[int, Range(1)] = field(default_factory=usable_cores)
    filter: str | None = None
    epsilon: Annotated[float | None, Range(0, 1, open_high=True)] = None
    cross_fit: bool = True
    gazetteers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    triggers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    vectors: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    encoder: str | None = None
    encodings: Sequence[str] = ()
    budget: Annotated[int, Range(1)] = BUDGET

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.engine not in ENGINES:
            raise SieError(f"There is no engine {self.engine!r}. Use {', '.join(ENGINES)}.")
        if self.filter not in (None, *FILTERS):
            raise SieError(f"There is no filter {self.filter!r}. Use {', '.join(FILTERS)}.")
        options = {name: plain(value) for name, value in self.options.items()}
        object.__setattr__(self, "options", options)

    def takes(self, name: str) -> bool:
        return name in TAKES[self.engine]

    def stop_filter(self, metric: str, epsilon: float) -> tuple[str, float]:
        """The metric and ε to use, given the engine's defaults. ε is 0 for no filter."""
        metric = self.filter or ("or" if metric == "none" and self.epsilon else metric)
        epsilon = epsilon if self.epsilon is None else self.epsilon
        return (metric, epsilon) if metric != "none" and epsilon else ("none", 0.0)

    def applied_to(self, defaults: T) -> T:
        """An engine's `Checked` dataclass of options, with `options` in place of its defaults."""
        known = [option.name for option in fields(defaults)]  # type: ignore[arg-type]
        for name in self.options:
            if name not in known:
                hint = suggestion(name, known) or f"It has {', '.join(known) or 'none'}."
                raise SieError(f"The {self.engine} engine has no option {name!r}. {hint}")
        return replace(defaults, **self.options)  # type: ignore[type-var]

    def summary(self) -> dict[str, Any]:
        """What a model records. Threads change nothing in it, and lists are given by size."""
        passing = ("threads", "encodings", "budget")
        return {
            **{name: value for name, value in vars(self).items() if name not in passing},
            "gazetteers": {label: len(names) for label, names in self.gazetteers.items()},
            "triggers": {label: len(names) for label, names in self.triggers.items()},
            "options": dict(self.options),
        }
