"""The engine's own settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from sie.data.tokens import Tokens
from sie.errors import SieError
from sie.settings import Settings
from sie.support.checks import Checked, Range

MAX_DEPTH = 4
COLUMNS = ("pos", "lemma", "chunk")
_SHARED = ("words", "orthography", "affixes", *COLUMNS, "patterns", "left", "gazetteer", "document")
GROUPS = {
    "recognition": _SHARED,
    "labelling": (*_SHARED, "bag", "length", "training_gazetteer", "triggers"),
}
"""Each stage's feature groups. A model stores their names, so what one means must not change."""
OFF_BY_DEFAULT = ("lemma", "chunk")
_Depth = Annotated[int | None, Range(1, MAX_DEPTH)]
_Rounds = Annotated[int | None, Range(1, 100_000)]


@dataclass(frozen=True)
class Options(Checked):
    """See docs/adaboost.md. A depth or number of rounds that is None is chosen or the default."""

    depth: _Depth = None
    rounds: _Rounds = None
    labelling_depth: _Depth = None
    labelling_rounds: _Rounds = None
    tune: bool = False
    recognition: Sequence[str] | str | None = None
    labelling: Sequence[str] | str | None = None
    without: Sequence[str] | str = ()
    other_label: str | int | None = None
    visible: Annotated[float, Range(0, 1)] = 0.4
    min_count: Annotated[int | None, Range(1)] = None
    smoothing: Annotated[float, Range(0.001, 1_000_000)] = 3.0
    rate: Annotated[float, Range(0.001, 1)] = 0.3
    sample: Annotated[int, Range(0)] = 8000

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.sample < 100:
            raise SieError(f"sample is {self.sample}. Give at least 100, or 0 for all examples.")
        for name, known in {**GROUPS, "without": GROUPS["labelling"]}.items():
            for group in _names(getattr(self, name) or ()):
                if group not in known:
                    raise SieError(
                        f"{name} has no feature group {group!r}. Use {', '.join(known)}."
                    )

    def least_count(self, examples: int) -> int:
        """How often a feature must be seen. Among a few examples, few are seen three times."""
        return self.min_count or (3 if examples >= 500 else 1)


def groups_of(stage: str, settings: Settings, tokens: Tokens) -> tuple[str, ...]:
    """The groups that a stage uses. POS tags and lists are left out where there are none."""
    options = settings.applied_to(Options())
    named = getattr(options, stage)
    wanted = set(GROUPS[stage]) - set(OFF_BY_DEFAULT) if named is None else set(_names(named))
    given = {
        "pos": "pos" in tokens.columns,
        "gazetteer": settings.gazetteers,
        "triggers": settings.triggers,
    }
    wanted -= {*_names(options.without), *(group for group in given if not given[group])}
    if missing := sorted(wanted & set(COLUMNS) - set(tokens.columns)):
        raise SieError(
            f"The feature group {missing[0]} needs a {missing[0]} column, which the training "
            "data lacks. Give a column file that has one, or leave the group out."
        )
    return tuple(group for group in GROUPS[stage] if group in wanted)


def _names(groups: Any) -> list[str]:
    """From a list, or from one string with commas."""
    if isinstance(groups, list | tuple):
        return list(map(str, groups))
    return str(groups).replace(",", " ").split()
