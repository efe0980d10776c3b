"""Writes outputs whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sie.errors import SieError

PathLike = str | os.PathLike[str]


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Yields a file that replaces `path` only once the block has finished."""
    # A device or pipe cannot be replaced, and nor may the file that /dev/stdout leads to.
    if is_descriptor(path) or (Path(path).exists() and not Path(path).is_file()):
        with Path(path).open("ab") as file:
            yield file
        return
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = os.fspath(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def read_utf8(path: PathLike, remedy: str) -> str:
    data = Path(path).read_bytes()
    try:
        text = data.decode("utf-8-sig")
        wrong = data.find(b"\0")  # UTF-16 without a byte order mark
    except UnicodeDecodeError as error:
        wrong = error.start
    if wrong >= 0:
        line = data.count(b"\n", 0, wrong) + 1
        raise SieError(f"{path}:{line}: is not UTF-8 text. {remedy}")
    return text


def is_descriptor(path: PathLike) -> bool:
    return str(Path(path).absolute()).startswith(("/dev/std", "/dev/fd/", "/proc/"))


def identity(path: Path, descriptor: int) -> tuple[int, int] | None:
    """What a regular file shares with every link to it. "-" stands for the `descriptor`."""
    try:
        status = os.fstat(descriptor) if str(path) == "-" else path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def write_text(path: PathLike, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode())
