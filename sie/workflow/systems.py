"""The names of systems, as in `results/{corpus}/{system}/scores.tsv`."""

import re
from typing import NamedTuple

from sie.errors import SieError
from sie.settings import ENGINES

EPSILON = r"0(?:\.\d+)?"
FILTER = rf"(?:ic|cc|or)_{EPSILON}"
SVM = rf"none|(?:ic|cc|or)_(?:{EPSILON}|auto)(?:_insample)?"
ADABOOST = rf"adaboost(?:_{FILTER})?"
ONE_STAGE = "|".join(engine for engine in ENGINES if engine not in ("svm", "adaboost"))
"""The engines that have no rules of their own, and train in one job."""
SYSTEM = f"{ONE_STAGE}|{SVM}|{ADABOOST}"


class System(NamedTuple):
    """`filter` and `epsilon` are None for the engine's default. With `auto`, ε is to be chosen."""

    engine: str
    filter: str | None = None
    epsilon: float | None = None
    cross_fit: bool = True
    auto: bool = False

    @classmethod
    def named(cls, name: str) -> "System":
        if not re.fullmatch(SYSTEM, name):
            raise SieError(
                f"There is no system {name!r}. Use {ONE_STAGE.replace('|', ', ')}, adaboost, none, "
                "or a filter (ic, cc or or) and its epsilon: or_0.025, or_auto, or_0.05_insample, "
                "adaboost_or_0.01."
            )
        if name in ENGINES:
            return cls(name)
        if name == "none":
            return cls("svm", "none")
        engine = "adaboost" if name.startswith("adaboost") else "svm"
        metric, epsilon, *in_sample = name.removeprefix("adaboost_").split("_")
        auto = epsilon == "auto"
        return cls(engine, metric, None if auto else float(epsilon), not in_sample, auto)
