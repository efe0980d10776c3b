"""Where redacted files go: one file, or a folder in which names are hidden in the paths too."""

import codecs
import gzip
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from sie.errors import SieError
from sie.formats.common.source import Source
from sie.formats.provenance import PREDICTIONS, Fingerprint, note, origin
from sie.redaction.names import Names
from sie.support import files

_ORDERS = {
    "utf-8-sig": ["utf-8"],
    "utf-16": ["utf-16-le", "utf-16-be"],
    "utf-32": ["utf-32-le", "utf-32-be"],
}
"""Encodings that choose a byte order, and write its mark, for themselves."""
_ENDING = re.compile(r"(?:\.[A-Za-z0-9]{1,7})?(?:\.gz)?$")


class File:
    """Takes one source's text, and writes it in that source's encoding."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._packed = file, name.lower().endswith(".gz")
        self._encoder: codecs.IncrementalEncoder | None = None
        self.fingerprint = Fingerprint()

    def put(self, source: Source, content: str | bytes, found: Sequence[Names] = ()) -> None:
        data = content if isinstance(content, bytes) else self._encoded(source, content)
        data = gzip.compress(data, mtime=0) if self._packed else data
        self.fingerprint.add(data)
        self._file.write(data)
        self._file.flush()

    def _encoded(self, source: Source, text: str) -> bytes:
        if self._encoder is None:
            name = codecs.lookup(source.encoding or "utf-8").name
            options = _ORDERS.get(name, [name])
            marks = {option: "\ufeff".encode(option, "ignore") for option in options}
            marked = [own for own, mark in marks.items() if mark and source.start.startswith(mark)]
            self._encoder = codecs.getincrementalencoder((marked or options)[0])("replace")
            text = "\ufeff" * bool(marked) + text
        return self._encoder.encode(text, final=True)


class Guard:
    """Never lets an input be replaced, nor anything but sie's own output unless to `overwrite`."""

    def __init__(self, inputs: Sequence[Path], overwrite: bool) -> None:
        self._inputs = {files.identity(path, 0) for path in inputs} - {None}
        self._overwrite = overwrite

    def check(self, path: Path) -> None:
        if files.identity(path, 1) in self._inputs:
            raise SieError(f"{path}: Writing here would overwrite an input. Name another output.")
        if str(path) == "-" or files.is_descriptor(path) or not path.exists():
            return
        if path.is_dir():
            raise SieError(f"{path}: A folder stands where a file is to go. Name another output.")
        if not self._overwrite and path.stat().st_size and origin(path) != PREDICTIONS:
            raise SieError(
                f"{path}: This file is not as sie wrote it, so it is not replaced. Name another "
                "output, or use --overwrite (in Python, overwrite=True)."
            )


@contextmanager
def one_file(path: Path, guard: Guard) -> Iterator[File]:
    guard.check(path)
    with nullcontext(sys.stdout.buffer) if str(path) == "-" else files.writing(path) as opened:
        yield (file := File(opened, path.name))
    if str(path) != "-" and path.is_file() and not files.is_descriptor(path):
        note(path, True, file.fingerprint)


class Folder:
    """Files wait under numbers until all are done, and so every name in a path is known."""

    def __init__(self, waiting: Path, places: dict[Path, Path]) -> None:
        self._waiting, self._places = waiting, places
        self._files: dict[Path, File] = {}
        self._stems: dict[Path, str] = {}
        self.open = ExitStack()

    def put(self, source: Source, content: str | bytes, found: Sequence[Names] = ()) -> None:
        if (place := self._places[source.path]) not in self._files:
            self.open.close()
            path = self._waiting / str(len(self._files))
            self._files[place] = File(self.open.enter_context(path.open("xb")), place.name)
        self._files[place].put(source, content)
        for step in (place, *place.parents[:-1]):
            stem = self._stems.get(step, _ENDING.sub("", step.name) if step is place else step.name)
            for names in found:
                stem = names.hidden(stem)
            self._stems[step] = stem

    def moves(self) -> Iterator[tuple[Path, Path, Fingerprint]]:
        """Each waiting file, and its path in the output."""
        paths: dict[Path, Path] = {Path(): Path()}
        counts: dict[str, int] = {}
        for number, (place, file) in enumerate(self._files.items()):
            for step in (*reversed(place.parents), place):
                if step not in paths:
                    ending = step.name[len(_ENDING.sub("", step.name)) :] * (step is place)
                    stem = self._stems[step].replace(os.sep, "_")
                    paths[step] = _free(paths[step.parent], stem, ending, counts)
            yield self._waiting / str(number), paths[place], file.fingerprint


def _free(folder: Path, stem: str, ending: str, counts: dict[str, int]) -> Path:
    """A path that is not yet taken, even on a disk that ignores case."""
    path = folder / f"{stem}{ending}"
    first = key = str(path).casefold()
    while key in counts:
        counts[first] += 1
        path = folder / f"{stem}-{counts[first]}{ending}"
        key = str(path).casefold()
    counts[key] = 1
    return path


@contextmanager
def folder(path: Path, places: dict[Path, Path], guard: Guard) -> Iterator[Folder]:
    """`places` are the input files' paths inside it, before names are hidden there."""
    if path.exists() and not path.is_dir():
        raise SieError(f"{path}: Several files need a folder, and this is a file. Name another.")
    for place in places.values():
        guard.check(path / place)
    beside = next(parent for parent in (path, *path.absolute().parents) if parent.exists())
    with TemporaryDirectory(".partial", ".", beside) as waiting:
        output = Folder(Path(waiting), places)
        with output.open:
            yield output
        moves = list(output.moves())
        for _, place, _ in moves:
            guard.check(path / place)
        for done, place, fingerprint in moves:
            (path / place).parent.mkdir(parents=True, exist_ok=True)
            note(done.replace(path / place), True, fingerprint)
