"""Writes brat's folder: all of its files or none. Other files in the folder stay as they are."""

import logging
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sie.errors import SieError
from sie.formats.provenance import ANNOTATIONS, PREDICTIONS, Fingerprint, Guard, note, origin


class Folder:
    """Takes documents' files. With a `stem`, it takes one document and names its files so."""

    def __init__(self, target: Path, stage: Path, stem: str | None, guard: Guard) -> None:
        self.target, self.stage, self.stem, self.guard = target, stage, stem, guard
        self.written: dict[str, Fingerprint] = {}
        self.is_new = not target.exists()
        self.taken: dict[str, int] = {}

    def write(self, documents: list[tuple[str, dict[str, bytes]]]) -> None:
        for name, files in documents:
            if self.stem and self.taken:
                raise SieError(f"{self.stem}.ann can hold one document. For more, name a folder.")
            stem = self._free(self.stem or _safe(name))
            if not self.is_new:
                self._check(self.target / f"{stem}.txt", files[".txt"])
            for suffix, data in files.items():
                (self.stage / (stem + suffix)).write_bytes(data)
                self.written[stem + suffix] = Fingerprint().add(data)

    def _check(self, text: Path, new: bytes) -> None:
        notes = text.with_suffix(".ann")
        self.guard.check(notes)
        if not text.is_file() or text.read_bytes() == new:
            return
        # A text that sie did not write is the user's own, unless it goes with its annotations.
        ours = origin(text) in (PREDICTIONS, ANNOTATIONS)
        if not ours and not (self.guard.overwrite and notes.exists()):
            raise SieError(f"{text} holds another text, and would be lost. Name another output.")

    def _free(self, wanted: str) -> str:
        """A name that no other has, even where letter case is ignored."""
        stem = wanted
        while stem.casefold() in self.taken:
            self.taken[wanted.casefold()] += 1
            stem = f"{wanted}-{self.taken[wanted.casefold()]}"
        self.taken[stem.casefold()] = 1
        return stem


def _safe(name: str) -> str:
    """A plain file name, whatever the document's id."""
    stem = re.sub(r"[^\w.-]", "_", name.removesuffix(".txt")).lstrip("._-")
    return stem.encode()[:150].decode(errors="ignore") or "document"


@contextmanager
def writing_folder(target: Path, stem: str | None, guard: Guard) -> Iterator[Folder]:
    if target.exists() and not target.is_dir():
        raise SieError(f"{target} is a file, but brat needs a folder. Name another output.")
    target = target.resolve()
    home = target if target.exists() else target.parent
    stage = home / f".{target.name[:50]}.{secrets.token_hex(4)}.partial"
    stage.mkdir(parents=True)
    try:
        yield (folder := Folder(target, stage, stem, guard))
        if target.exists():
            for name in folder.written:
                if name.endswith(".ann"):
                    guard.check(target / name)
            _move_in(stage, target, warn=stem is None)
        else:
            stage.rename(target)
        for name, fingerprint in folder.written.items():
            note(target / name, guard.predicted, fingerprint)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _move_in(stage: Path, target: Path, warn: bool) -> None:
    names = [file.name for file in stage.iterdir()]
    for path in (target / name for name in names):
        if path.is_dir():
            raise SieError(f"{path} is a folder, where a file should go. Name another output.")
    if warn and (stale := len({file.name for file in target.glob("*.ann")} - set(names))):
        logging.getLogger(__package__).warning("%s also holds %d other documents.", target, stale)
    earlier = stage / ".earlier"
    earlier.mkdir()
    try:
        for name in names:
            if (target / name).exists():
                (target / name).rename(earlier / name)
            (stage / name).replace(target / name)
    except BaseException:
        for name in names:
            if (earlier / name).exists():
                (earlier / name).replace(target / name)
            elif not (stage / name).exists():
                (target / name).unlink()
        raise
