"""Chooses an output's format, and writes batches to it: whole or not at all."""

import gzip
import logging
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sie.errors import SieError
from sie.formats.common.source import suffix_of
from sie.formats.names import JSON_FORMATS, SCHEME_NAMES, SUFFIXES, checked_name
from sie.formats.provenance import Fingerprint, Guard, note
from sie.formats.tables.headings import ROWS
from sie.formats.tables.spool import Spool
from sie.support import files
from sie.support.files import PathLike

if TYPE_CHECKING:
    from sie.data.corpus import Corpus

_MODULES = {
    **dict.fromkeys(("conll", *SCHEME_NAMES), "columns.conll_output"),
    **{name: f"records.{name.replace('-', '_')}" for name in JSON_FORMATS},
    "brat": "standoff.brat",
    "html": "inline.page",
    "spacy": "binary.spacy",
    "csv": "tables.csv_output",
    "parquet": "tables.parquet_output",
}
WRITE_FORMATS = tuple(_MODULES)
_WITH_TOKENS = ("conll", *SCHEME_NAMES, "huggingface", "prodigy", "spacy")
_IN_PIECES = ("jsonl", "doccano", "prodigy", "label-studio")
_TABLES = ("csv", "jsonl", "parquet")
_PIECE = 1 << 18
"""Characters of text in a piece of a large corpus."""
_PARTLY = "{} documents are only partly annotated, which this format cannot say. JSONL can."
_EMPTY = "{} documents that nobody has annotated are written without entities, as this tool does."
_LEFT_OUT = "Left out {} documents that nobody has annotated: tags would say that they have none."

Bytes = bytes | memoryview
"""A view spares the bulkiest formats a copy."""
Piece = tuple[Any, Counter[str]]
"""A rendered batch, and the counts of what the format could not hold."""


class Writer:
    """Any thread may `render` batches; one must `put` the pieces, in order.

    A format's module has `render(corpus, changes)`. It may have a HEADER, a SEPARATOR between
    pieces and a FOOTER; or `join(pieces)`, if its file cannot be written bit by bit; or a `Sink`,
    if it has to settle its columns. A table's has `render_documents` or `render_entities` too,
    for the kind of `rows` that is not its usual one.
    """

    def __init__(
        self, file: Any, format: str, packed: bool, rows: str | None, spool: Spool
    ) -> None:
        self._file, self._format, self._packed = file, format, packed
        self._module = import_module(f"sie.formats.{_MODULES[format]}")
        self._render = getattr(self._module, f"render_{rows}", self._module.render)
        if format in SCHEME_NAMES:
            self._render = partial(self._render, scheme=format)
        self._held: list[Any] | None = [] if hasattr(self._module, "join") else None
        self._changes: Counter[str] = Counter()
        self._started = False
        self.fingerprint = Fingerprint()
        self._sink = None
        if sink := getattr(self._module, "Sink", None):
            self._sink = sink(self._send, spool, not file.seekable(), self._changes)

    def render(self, batch: "Corpus") -> Piece:
        changes: Counter[str] = Counter()
        if not len(batch) and not (batch.rows and self._sink):  # A table keeps its columns.
            return None, changes
        if self._format in _WITH_TOKENS:
            batch = _with_tokens(batch)
        content = self._render(batch, changes)
        return self._pack(content) if isinstance(content, Bytes) else content, changes

    def write(self, corpus: "Corpus") -> None:
        """Puts a whole corpus. JSON is built in pieces that stay in the processor's cache."""
        if len(corpus.unknown) and self._format not in ("html", "jsonl", "csv"):
            corpus = self._sayable(corpus)
        if self._format not in _IN_PIECES or len(corpus.text) < 4 * _PIECE:
            self.put(self.render(corpus))
            return
        if self._format in _WITH_TOKENS:
            corpus = _with_tokens(corpus)
        else:
            corpus = replace(corpus, tokens=None)
        cuts = corpus.offsets.searchsorted(range(0, len(corpus.text), _PIECE)).tolist()
        for first, last in pairwise([*cuts, len(corpus)]):
            self.put(self.render(corpus[first:last]))

    def _sayable(self, corpus: "Corpus") -> "Corpus":
        """Less the documents that would pass for true negatives. Counts what else is not said."""
        from sie.data import unknown

        blank, unsaid = unknown.whole_documents(corpus), corpus.unknown
        if self._format == "spacy":
            unsaid = unsaid.take(~unknown.is_any(unsaid))
        if count := int((unknown.touched(unsaid, corpus.offsets) & ~blank).sum()):
            self._changes[_PARTLY] += count
        if not blank.any() or blank.all() or self._format in ("spacy", "prodigy", "label-studio"):
            return corpus
        if self._format in ("doccano", "brat"):  # There they wait to be annotated.
            self._changes[_EMPTY] += int(blank.sum())
            return corpus
        self._changes[_LEFT_OUT] += int(blank.sum())
        return corpus.take_documents((~blank).nonzero()[0])

    def put(self, piece: Piece) -> None:
        content, changes = piece
        self._changes += changes
        if content is None:
            return
        if self._held is not None:
            self._held.append(content)
            return
        self._put_fixed("SEPARATOR" if self._started else "HEADER")
        self._started = True
        if self._sink:
            self._sink.put(content)
        elif isinstance(content, Bytes):
            self._write(content)
            self._file.flush()
        else:
            self._file.write(content)

    def _write(self, data: Bytes) -> None:
        self.fingerprint.add(data)
        self._file.write(data)

    def _send(self, data: bytes) -> None:
        self._write(self._pack(data))
        self._file.flush()

    def _pack(self, data: Bytes) -> Bytes:
        """A gzip file may have many members, so each thread packs its own batch."""
        return gzip.compress(data, 2, mtime=0) if self._packed else data

    def _put_fixed(self, name: str) -> None:
        if data := getattr(self._module, name, b""):
            self._write(self._pack(data))

    def _finish(self) -> None:
        if self._held is not None:
            self._write(self._pack(self._module.join(self._held)))
        elif self._sink:
            from sie.data.corpus import Corpus

            if not self._started:
                self._sink.put(self._render(Corpus.from_texts([]), self._changes))
            self._sink.finish()
        elif not self._started:
            self.put((self._pack(b"") if self._format != "brat" else [], Counter()))
        self._put_fixed("FOOTER")


@contextmanager
def writer(
    path: PathLike,
    format: str | None = None,
    *,
    rows: str | None = None,
    predicted: bool = True,
    overwrite: bool = False,
) -> Iterator[Writer]:
    """Writes to `path`, or to standard output for "-". A table's `rows` are one of ROWS.

    Unless told to `overwrite`, it replaces only sie's own untouched output, and with `predicted`
    spans only other predictions.
    """
    format, target = _format_of(path, format), Path(path)
    packed = os.fspath(path).lower().endswith(".gz") and format != "brat"
    _check_rows(rows, format)
    guard = Guard(predicted, overwrite)
    with _opened(path, format, guard) as file:
        # brat's folder guards its own files, and a pipe or a descriptor is only added to.
        is_file = format != "brat" and os.fspath(path) != "-" and not _is_open_as(target, file)
        if is_file:
            guard.check(target)
        with closing(Spool(str(target.resolve().parent) if is_file else None)) as spool:
            output = Writer(file, format, packed, rows, spool)
            yield output
            output._finish()
        if is_file:
            guard.check(target)
    if is_file:
        note(target, predicted, output.fingerprint)
    name = "standard output" if os.fspath(path) == "-" else path
    for message, count in output._changes.items():
        logging.getLogger(__package__).warning("%s: %s", name, message.format(count))


def write(
    corpus: "Corpus", path: PathLike, *, format: str | None = None, overwrite: bool = False
) -> None:
    """Writes a corpus in the format that is given, or that the name of `path` stands for.

    Predictions replace a file that may hold a person's annotations only with `overwrite`.
    """
    from sie.data import inputs
    from sie.data.corpus import Corpus

    if not isinstance(corpus, Corpus):
        raise inputs.wrong("corpus", corpus, "Give a corpus, as from Model.annotate, then a path.")
    inputs.check_path(path)
    annotations = corpus.spans.confidence is None
    predicted = not (annotations and len(corpus.spans))
    with writer(path, format, predicted=predicted, overwrite=overwrite or annotations) as output:
        output.write(replace(corpus, ids=list(map(str, corpus.ids))))


def needs_tokens(path: PathLike, format: str | None = None) -> bool:
    """Whether that output holds tokens. Text that has none is split as it is written."""
    return _format_of(path, format) in _WITH_TOKENS


def _check_rows(rows: str | None, format: str) -> None:
    if rows is not None and rows not in ROWS:
        raise SieError(f"--rows {rows} is not possible. Choose from {', '.join(ROWS)}.")
    if rows and format not in _TABLES:
        raise SieError(f"--rows is for {', '.join(_TABLES)}, and the output is {format}. Omit it.")


def _with_tokens(corpus: "Corpus") -> "Corpus":
    if corpus.tokens is not None:
        return corpus
    from sie.formats.common.splitting import with_tokens

    return with_tokens(corpus)


def _is_open_as(path: Path, file: Any) -> bool:
    return path.exists() and os.path.samestat(path.stat(), os.fstat(file.fileno()))


def _format_of(path: PathLike, format: str | None) -> str:
    if name := checked_name(format, WRITE_FORMATS, "--to"):
        return name
    target = Path(path)
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        return "brat"
    if suffix_of(target) in (".html", ".htm"):  # Not in SUFFIXES: as an input, such a file is text.
        return "html"
    if (name := SUFFIXES.get(suffix_of(target), "")) in WRITE_FORMATS:
        return name
    if (
        os.fspath(path) == "-"
        or (target.exists() and not target.is_file())
        or target.parent == Path("/dev")
    ):
        return "jsonl"
    raise SieError(
        f"{path}: Its name does not tell which format to write. End it in .jsonl, .conll, .csv, "
        f".parquet, .json, .html or .spacy, or use --to with one of {', '.join(WRITE_FORMATS)}."
    )


def _opened(path: PathLike, format: str, guard: Guard) -> AbstractContextManager[Any]:
    if format != "brat":
        return nullcontext(sys.stdout.buffer) if os.fspath(path) == "-" else files.writing(path)
    from sie.formats.standoff.folders import writing_folder

    if os.fspath(path) == "-":
        raise SieError("brat is a folder of files, so it cannot go to standard output. Name one.")
    target = Path(path)
    if target.suffix == ".ann" and not target.is_dir():
        return writing_folder(target.parent, target.stem, guard)
    return writing_folder(target, None, guard)
