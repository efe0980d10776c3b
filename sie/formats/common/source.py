"""One input file as text: whole, or in blocks of lines."""

import codecs
import gzip
import logging
import os
import select
import stat
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import Any

from sie.errors import SieError

BATCH = 1 << 20
"""Characters in a batch, unless one document is longer."""

LONGEST = 1 << 27
"""Characters in a line, or in a plain text that is one document."""

_PATIENCE = 0.1
"""Seconds of silence on a pipe after which what has come so far is a batch."""

_LONGEST_MARK = 4
"""Bytes in a byte-order mark."""

Place = int | str | None
"""A line, or words such as "record 3"."""


@dataclass(eq=False)
class Source:
    """A file, or "-" for standard input, and how the user asked for it to be read.

    `name` is its path inside the folder that was given. `alone` is false if other files are read
    with it. If `annotated`, it must hold annotations. If `to_tag`, it is read in batches and
    its annotations are ignored. `format` is set once known, and `done` counts the bytes read.
    If `private`, no message may quote it. `has_text` and `has_id` say that a record has shown
    the table to have those columns, and `start` holds the file's first bytes.
    """

    path: Path
    name: str
    alone: bool = True
    annotated: bool = True
    to_tag: bool = False
    encoding: str | None = None
    labels: Sequence[str] | None = None
    columns: Sequence[str] | None = None
    in_folder: bool = False
    format: str | None = None
    done: int = 0
    text_column: str | None = None
    id_column: str | None = None
    private: bool = False
    has_text: bool = False
    has_id: bool = False
    start: bytes = b""

    def __str__(self) -> str:
        return "standard input" if self.is_stdin else str(self.path)

    @cached_property
    def is_stdin(self) -> bool:
        return str(self.path) == "-"

    @cached_property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @cached_property
    def size(self) -> int | None:
        """Its bytes, if it is a regular file."""
        status = None if self.is_stdin else self.path.stat()
        return status.st_size if status and stat.S_ISREG(status.st_mode) else None

    def error(self, place: Place, message: str) -> SieError:
        where = f":{place}" if isinstance(place, int) else f": {place}" if place else ""
        return SieError(f"{self}{where}: {message}")

    def warn(self, message: str) -> None:
        logging.getLogger(__package__).warning("%s: %s", self, message)

    def document_id(self, number: int) -> str:
        """The id of a document that has none of its own."""
        return str(number) if self.alone else f"{self.name}:{number}"

    def document_ids(self, numbers: Sequence[int]) -> list[str]:
        return list(map(str if self.alone else self.document_id, numbers))

    @cached_property
    def head(self) -> str:
        """The start of the text, with at least one whole line, to tell the format by."""
        parts, size = [], 0
        for chunk in self._rest:
            parts.append(chunk)
            size += len(chunk)
            if "\n" in chunk.lstrip() or size > LONGEST:
                break
        return "".join(parts)

    def chunks(self) -> Iterator[str]:
        """The exact text in pieces. A source can be read once."""
        yield self.head
        yield from self._rest

    def text(self) -> str:
        return "".join(self.chunks())

    def all_lines(self) -> str:
        """The whole text, ending in LF."""
        text = self.text()
        return text if text.endswith("\n") else _ended(text)

    def data(self) -> bytes:
        """The file's bytes, for a format that is not text."""
        return b"".join(self._bytes())

    def blocks(self, exact: bool = False) -> Iterator[tuple[int, str]]:
        """Whole lines, with the number of the first. Unless `exact`, each ends in LF alone."""
        line = 1
        held: list[str] = []
        for chunk in self.chunks():
            cut = chunk.rfind("\n") + 1
            if cut:
                block = "".join([*held, chunk[:cut]])
                yield line, block.replace("\r\n", "\n") if not exact and "\r" in block else block
                line, held = line + block.count("\n"), []
            held.append(chunk[cut:])
            if sum(map(len, held)) > LONGEST:
                raise self.error(line, f"This line is over {LONGEST:,} characters long. Split it.")
        if block := "".join(held):
            yield line, block if exact else _ended(block).replace("\r\n", "\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        for first, block in self.blocks():
            yield from enumerate(block.split("\n")[:-1], first)

    @cached_property
    def _rest(self) -> Iterator[str]:
        return self._decoded()

    def _decoded(self) -> Iterator[str]:
        encoding = self.encoding or "utf-8"
        try:
            "".encode(encoding)  # Refuses codecs that are not for text, too.
        except LookupError:
            raise SieError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
        decoder, line, fresh = codecs.getincrementaldecoder(encoding)(), 1, True
        for data in chain(self._bytes(), [b""]):
            self.start += data[: max(_LONGEST_MARK - len(self.start), 0)]
            try:
                text = decoder.decode(data, final=not data)
                bad = text.count("\n", 0, text.index("\0")) if "\0" in text else None
            except UnicodeError as error:
                bad = data.count(b"\n", 0, getattr(error, "start", 0))
            if bad is not None:
                raise self.error(
                    line + bad,
                    f"This is not {encoding.upper()} text. Name the file's encoding with "
                    "--encoding, such as cp1252, latin-1 or utf-16.",
                )
            yield text.removeprefix("\ufeff") if fresh else text
            line += _line_ends(data)
            fresh = fresh and not text

    def _bytes(self) -> Iterator[bytes]:
        """Pieces of the file, unpacked if it is gzipped."""
        given: Any = sys.stdin.buffer if self.is_stdin else None
        with nullcontext(given) if given else self.path.open("rb", buffering=8192) as opened:
            file: Any = opened
            file = file if isinstance(file, BufferedReader) else BufferedReader(file)
            packed, seekable = file.peek(2).startswith(b"\x1f\x8b"), file.seekable()
            if packed:
                pieces = iter(partial(gzip.GzipFile(fileobj=file).read, BATCH), b"")
            elif seekable or os.name != "posix":
                # Room for a whole batch would cost a small file more than reading it.
                pieces = iter(partial(file.read, min(self.size or BATCH, BATCH)), b"")
            else:
                pieces = _as_it_comes(file)
            try:
                for data in pieces:
                    self.done = file.tell() if packed and seekable else self.done + len(data)
                    yield data
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise self.error(None, f"Damaged gzip ({error}). Get a new copy.") from None


def _line_ends(data: bytes) -> int:
    if len(data) < 4096:
        return data.count(b"\n")
    import numpy as np  # Here, since the Snakefile imports this module at every start.

    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))


def _ended(text: str) -> str:
    """Text without any LF may have its lines end in CR."""
    return (text if "\n" in text else text.replace("\r", "\n").removesuffix("\n")) + "\n"


def _as_it_comes(pipe: BufferedReader) -> Iterator[bytes]:
    held = bytearray()
    while data := pipe.read1(BATCH):
        if not held:
            deadline = time.monotonic() + _PATIENCE
        held += data
        wait = max(deadline - time.monotonic(), 0)
        if len(held) >= BATCH or not select.select([pipe], [], [], wait)[0]:
            yield bytes(held)
            held.clear()
    if held:
        yield bytes(held)


def suffix_of(path: Path) -> str:
    """The last suffix but .gz, in lower case."""
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]  # noqa: PTH122 (quicker)
