"""The engines' shared interface.

An engine is a module or package here, named in `settings.TAKES`, with:

- `train(data: Examples, settings: Settings, dev: Examples | None) -> Engine`, where `data` has at
  least one span and `dev` numbers its labels as `data` does;
- `restore(state) -> Engine`, which checks every array with `store` before a kernel sees it.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Protocol

from sie.settings import ENGINES

# These load NumPy, which the Snakefile does without, and Numba, which fitting an SVM does without.
if TYPE_CHECKING:
    from sie.data.spans import TokenSpans
    from sie.data.tokens import Tokens
    from sie.support.store import State


class Engine(Protocol):
    @property
    def labels(self) -> tuple[str, ...]: ...

    @property
    def columns(self) -> tuple[str, ...]:
        """The token columns that `find` reads: any of "pos", "lemma" and "chunk"."""

    def find(self, tokens: "Tokens", floor: float | None = None) -> "TokenSpans":
        """Token spans in order, without overlaps, with a float32 confidence from 0 to 1.

        Only those of an engine whose `nests` is true may lie inside each other.
        It may run on several threads at once, and no document affects another's result.
        `floor` asks for spans down to that confidence; an engine with a fixed rule ignores it.
        """

    def state(self) -> "State": ...


def engine_module(name: str) -> ModuleType:
    from sie.support.store import require

    require(name in ENGINES)
    return import_module(f"sie.engines.{name}")
