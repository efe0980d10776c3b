"""Annotated data as callers give it: a corpus, a path, or several of them."""

import os
from collections.abc import Sequence
from typing import Any

from sie.data.corpus import Corpus
from sie.data.rounds import merge
from sie.errors import SieError
from sie.formats.reading import read
from sie.support.checks import is_series, shown
from sie.support.files import PathLike

Data = Corpus | PathLike | Sequence[Corpus | PathLike]


def gather(data: Data, name: str = "data") -> Corpus:
    """One corpus from the corpora and files that the argument `name` gives."""
    parts: list[Any] = list(data) if is_series(data) else [data]  # type: ignore[arg-type]
    for number, part in enumerate(parts or [parts]):
        if not isinstance(part, Corpus | str | os.PathLike):
            where = f"{name}[{number}]" if parts and part is not data else name
            raise SieError(f"{where} is {shown(part)}. Give a Corpus, a path, or a list of them.")
    return merge([part if isinstance(part, Corpus) else read(part) for part in parts])
