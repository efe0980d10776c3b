"""Digests of users' files, so that other content reruns a job whatever its modification time."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from sie.formats import input_files
from sie.support.files import PathLike, write_text


def digest(value: Any) -> str:
    """Of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


class _Memo(dict[str, Any]):
    """The digests that later runs in this folder reuse. Losing them costs only time."""

    def __init__(self) -> None:
        self.path = Path(".snakemake", "sie", "files.json").absolute()
        with suppress(OSError, ValueError):
            self.update(json.loads(self.path.read_bytes()))

    def save(self) -> None:
        with suppress(OSError):
            write_text(self.path, json.dumps(self))


_memo = cache(_Memo)


def file_digests(paths: Iterable[PathLike]) -> list[str]:
    """Each file's SHA-256. It is read again only if its size, inode or either time has changed."""
    memo, found, changed = _memo(), [], False
    for path in map(str, paths):
        status = Path(path).stat()
        stamp = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
        if path not in memo or memo[path][0] != stamp:
            with Path(path).open("rb") as file:
                memo[path], changed = [stamp, hashlib.file_digest(file, "sha256").hexdigest()], True
        found.append(memo[path][1])
    if changed:
        memo.save()
    return found


def content_digest(paths: Iterable[PathLike]) -> str:
    """Of the names and contents of every file that reading these files and folders may open."""
    files = list(map(str, input_files(paths)))
    return digest([files, file_digests(files)])


def size_mb(paths: Iterable[PathLike]) -> float:
    """Of those files and folders that exist so far."""
    return sum(file.stat().st_size for file in input_files(paths) if file.exists()) / 2**20
