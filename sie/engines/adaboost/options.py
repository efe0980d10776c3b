"""The engine's own settings.

These are the feature groups. A window is three tokens on each side of the token or the entity. The
labeller also reads a group's attributes of the words inside the entity, and of the entity whole.

    words               words in the window, as written and in lower case
    orthography         their classes, such as capitalised, Roman numeral, acronym or functional
    affixes             their prefixes and suffixes of up to 4 characters
    pos, chunk, lemma   those columns. Nothing predicts the last two, so a model that uses them
                        refuses input without them.
    patterns            patterns of word types: functional, capitalised, lower case, punctuation,
                        quote or other. A functional word is in lower case, and occurs more than 3
                        times inside training entities.
    left                the tags or labels given to the 3 tokens on the left
    gazetteer           listed names in the window
    document            how a capitalised word is written within 1,000 tokens, and a vote among
                        the mentions of a name

Labelling alone has these:

    training_gazetteer  as gazetteer, from the training entities. It never shows an entity those of
                        its own document, which would teach that the gazetteer is never wrong.
    triggers            triggers' labels in the window, and their pattern on the entity's left
    bag                 the words within 5 tokens, in any order
    length              the number of tokens
"""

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
    """See docs/methods.md. A depth or number of rounds that is None is chosen or the default."""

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
