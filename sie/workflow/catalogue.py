"""The catalogue of public corpora: each file's split, checksum and address."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sie.errors import SieError
from sie.workflow import HOME


class File(NamedTuple):
    """Where `url` is an archive, `sha256` is the checksum of its `archive_member`."""

    corpus: str
    split: str
    file: str
    sha256: str
    url: str
    archive_member: str


def files(corpus: str, catalogue: str | None = None) -> list[File]:
    """A corpus's files, from a catalogue of the user's or else the workflow's own."""
    path = Path(catalogue or HOME / "workflow" / "catalogue.tsv")
    if found := [file for file in _read(path) if file.corpus == corpus]:
        return found
    known = ", ".join(dict.fromkeys(file.corpus for file in _read(path)))
    raise SieError(f"{path}: has no corpus {corpus!r}. It has {known}.")


@cache
def _read(path: Path) -> list[File]:
    with path.open(encoding="utf-8-sig", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t", restval="")
        if set(File._fields) - set(rows.fieldnames or ()):
            raise SieError(f"{path}:1: needs the tab-separated columns {', '.join(File._fields)}.")
        return [File(*(row[name] for name in File._fields)) for row in rows]
