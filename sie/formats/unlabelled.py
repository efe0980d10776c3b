"""Text to learn from that has no annotations, and may be far larger than memory."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sie.data import inputs
from sie.data.corpus import Corpus
from sie.formats.reading import documents, opened, sources
from sie.support import progress
from sie.support.files import PathLike

Text = Corpus | PathLike | Iterable[Corpus | PathLike]
"""Corpora, files, or the texts themselves."""
_TEXTS_AT_ONCE = 1000


@dataclass
class TextFiles:
    """Files and folders in any format, as batches. A long plain text comes in blocks of lines."""

    paths: Sequence[PathLike]
    encoding: str | None = None

    def __post_init__(self) -> None:
        self._sources = sources(self.paths, encoding=self.encoding)

    def __iter__(self) -> Iterator[Corpus]:
        total, done = sum(file.size or 0 for file in self._sources), 0
        for source in map(opened, self._sources):
            blocks = (Corpus.from_texts([block]) for _, block in source.blocks())
            for batch in blocks if source.format == "text" else documents(source):
                yield batch
                progress.report("Choosing text", done + source.done, total or None)
            done += source.done


def text_batches(text: Text) -> Iterable[Corpus]:
    """Files are looked for at once, and read later."""
    if isinstance(text, Corpus | str | os.PathLike):
        text = [text]
    inputs.check_rows(text, "unlabelled", "Give a path, a Corpus, or a list of texts.")
    rest: Iterator[Any] = iter(text)
    first = next(rest, Corpus.from_texts([]))
    items: Iterator[Any] = chain([first], rest)
    if isinstance(first, Corpus):
        return items
    if _is_path(first):
        return TextFiles(list(items))
    return map(Corpus.from_texts, iter(lambda: list(islice(items, _TEXTS_AT_ONCE)), []))


def _is_path(item: object) -> bool:
    """A string with spaces is a text, unless it names a file or ends as a file's name does."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    return bool(re.fullmatch(r"\S+|.*\.[a-z]{2,7}", item)) or _exists(item)


def _exists(name: str) -> bool:
    try:
        return bool(name) and Path(name).exists()
    except (OSError, ValueError):  # too long for a name, or holds a NUL
        return False
