"""Learns to find entities in text from annotated examples, in seconds on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sie.errors import SieError

if TYPE_CHECKING:
    from sie.compiling import compile as compile
    from sie.data.corpus import Corpus
    from sie.data.entities import Entity, to_dataframe
    from sie.formats import read, write
    from sie.model import Model, load
    from sie.redaction import redact, redact_files
    from sie.training import train
    from sie.uncertainty import most_uncertain

__version__ = "0.1.0"
__all__ = [
    "Corpus",
    "Entity",
    "Model",
    "SieError",
    "load",
    "most_uncertain",
    "read",
    "redact",
    "redact_files",
    "to_dataframe",
    "train",
    "write",
]

# Names load on first use, so that `sie --help` and Snakemake's start-up do not wait for Numba.
_HOMES = {
    "Corpus": "data.corpus",
    "Entity": "data.entities",
    "Model": "model",
    "compile": "compiling",  # Not in __all__, where `import *` would hide the built-in.
    "load": "model",
    "most_uncertain": "uncertainty",
    "read": "formats",
    "redact": "redaction",
    "redact_files": "redaction",
    "to_dataframe": "data.entities",
    "train": "training",
    "write": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sie' has no attribute {name!r}")
    return getattr(import_module(f"sie.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
