"""Tells sie's own untouched outputs from files that hold a person's work.

Each output gets a note of what it holds, with its size and checksum. The note is an extended
attribute or, on a disk that has none, a file of the same name in a hidden folder.
"""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sie.errors import SieError
from sie.formats.common.source import BATCH, Source
from sie.formats.detection import detect

PREDICTIONS, ANNOTATIONS, CHANGED = "predictions", "annotations", "changed"

_ATTRIBUTE = "user.sie.written"
_FOLDER = ".sie-written"


@dataclass
class Fingerprint:
    size: int = 0
    checksum: int = 0

    def add(self, data: bytes | memoryview) -> "Fingerprint":
        self.size, self.checksum = self.size + len(data), zlib.crc32(data, self.checksum)
        return self


def note(path: Path, predicted: bool, fingerprint: Fingerprint) -> None:
    """A note that cannot be kept only means that replacing the file will need asking."""
    kind = PREDICTIONS if predicted else ANNOTATIONS
    text = f"{kind} {fingerprint.size} {fingerprint.checksum}".encode()
    try:
        os.setxattr(path, _ATTRIBUTE, text)
    except (AttributeError, OSError):
        with suppress(OSError):
            _beside(path).parent.mkdir(exist_ok=True)
            _beside(path).write_bytes(text)


def origin(path: Path) -> str | None:
    """What sie wrote there, CHANGED if it has been edited since, or None if sie did not."""
    try:
        try:
            text = os.getxattr(path, _ATTRIBUTE)
        except (AttributeError, OSError):
            text = _beside(path).read_bytes()
        kind, size, checksum = text.decode().split()
        found = Fingerprint()
        if int(size) == path.stat().st_size:
            with path.open("rb") as file:
                for data in iter(partial(file.read, BATCH), b""):
                    found.add(data)
            if found.checksum == int(checksum):
                return kind
    except (OSError, ValueError):
        return None
    return CHANGED


def _beside(path: Path) -> Path:
    path = path.resolve()
    return path.parent / _FOLDER / path.name


def are_predictions(paths: Iterable[Path], have_confidence: bool) -> bool:
    """Whether the spans of those files are a model's, which nobody has corrected."""
    origins = set(map(origin, paths))
    return CHANGED not in origins and (have_confidence or PREDICTIONS in origins)


class Guard:
    """Keeps an output from replacing a person's work, unless told to `overwrite` it."""

    def __init__(self, predicted: bool, overwrite: bool) -> None:
        self.predicted, self.overwrite = predicted, overwrite
        self._cleared: dict[Path, tuple[int, int, int]] = {}

    def check(self, path: Path) -> None:
        """Call it before the long work and after it: an unchanged file is read only once."""
        if self.overwrite or not path.is_file():
            return
        status = path.stat()
        stamp = status.st_ino, status.st_size, status.st_ctime_ns
        if self._cleared.get(path) != stamp and (reason := self._reason(path, status.st_size)):
            raise SieError(
                f"{path}: {reason}, so it is not replaced. Name another output, "
                "or use --overwrite (in Python, overwrite=True)."
            )
        self._cleared[path] = stamp

    def _reason(self, path: Path, size: int) -> str | None:
        found = origin(path)
        # An .ann that was emptied is a correction; any other empty file holds nothing.
        if found == CHANGED and (size or path.suffix == ".ann"):
            return "This file was changed after sie wrote it, and may hold corrections"
        if found == ANNOTATIONS and self.predicted and size:
            return "This file holds annotations that no model made"
        if found is None and size and not _is_plain_text(path):
            return "This file is not as sie wrote it, and may hold a person's annotations"
        return None


def _is_plain_text(path: Path) -> bool:
    source = Source(path, path.name)
    try:
        format = detect(source)
        return format == "text" or (format == "jsonl" and not {"[", "{"} & set(source.head))
    except SieError:
        return False
