"""Reads and writes the files that users bring. Each format has a module, loaded on first use."""

from collections.abc import Sequence
from pathlib import Path

from sie.corpus import Corpus
from sie.files import PathLike, writing
from sie.formats import conll
from sie.formats.source import Source
from sie.tokens import Tokens


def read(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str | None = None,
    labels: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
) -> Corpus:
    source = Source(Path(path), Path(path).name, True, True, encoding, labels, columns)
    return next(conll.read(source))


def read_pos(path: PathLike, encoding: str | None = None) -> Tokens:
    return conll.read_pos(Source(Path(path), Path(path).name, encoding=encoding))


def write(corpus: Corpus, path: PathLike, *, format: str | None = None) -> None:
    with writing(path) as file:
        file.write(conll.render(corpus, "iob2" if format in (None, "conll") else format))
