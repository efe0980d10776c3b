"""Holds an output's pieces on disk until the last has shown which columns there are."""

import pickle
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

_IN_MEMORY = 1 << 22


class Spool:
    """Its file has no name, so nothing else can write to it, and nothing is left behind."""

    def __init__(self, folder: str | None) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY, dir=folder)  # noqa: SIM115
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, piece: Any) -> None:
        pickle.dump(piece, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()
