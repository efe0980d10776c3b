"""Annotated data as callers give it: corpora, paths, or records."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sie.data.corpus import Corpus
from sie.data.rounds import merge
from sie.errors import SieError
from sie.formats.reading import read
from sie.support.checks import is_series, shown
from sie.support.files import PathLike

Data = Corpus | PathLike | Sequence[Corpus | PathLike] | Iterable[Mapping[str, Any] | Sequence[Any]]


def gather(data: Data, name: str = "data") -> Corpus:
    """One corpus from the corpora, files or records that the argument `name` gives."""
    several = is_series(data) and not isinstance(data, Corpus | Mapping)
    parts: list[Any] = list(data) if several else [data]  # type: ignore[arg-type]
    if parts and _is_record(parts[0]):
        from sie.formats.records.parsing import from_python

        return from_python(parts, name)
    for number, part in enumerate(parts or [parts]):
        if not isinstance(part, Corpus | str | os.PathLike):
            where = f"{name}[{number}]" if parts and part is not data else name
            raise SieError(
                f"{where} is {shown(part)}. Give a Corpus, a path, or a list of them; "
                'or a list of pairs such as ("Ada left", {"entities": [(0, 3, "PER")]}).'
            )
    return merge([part if isinstance(part, Corpus) else read(part) for part in parts])


def _is_record(value: Any) -> bool:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    return isinstance(value, Mapping) or (is_pair and isinstance(value[1], Mapping | list | tuple))
