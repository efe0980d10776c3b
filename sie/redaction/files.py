"""Redacts files and folders, each in its own format."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from sie import formats
from sie.errors import SieError
from sie.formats.common.source import Source, suffix_of
from sie.formats.names import JSON_FORMATS, SUFFIXES
from sie.formats.reading import opened
from sie.model import Model
from sie.redaction import outputs, parquet, rewriting
from sie.redaction.finding import Piece, Redactor
from sie.redaction.names import Names
from sie.redaction.outputs import File, Folder
from sie.support import progress
from sie.support.files import PathLike
from sie.tagging import usual_threads

_PARTS = {
    "text": rewriting.text_parts,
    "lines": rewriting.line_parts,
    "csv": rewriting.csv_parts,
    **dict.fromkeys(JSON_FORMATS, rewriting.json_parts),
    "parquet": parquet.parts,
}
_ENDINGS = {"csv": (".csv", ".tsv"), **dict.fromkeys(JSON_FORMATS, (".jsonl", ".ndjson", ".json"))}
_TELLING_ENDINGS = {*SUFFIXES, ".html", ".htm", ".xml", ".xlsx", ".xls", ".docx", ".pdf"}
_OTHER_COLUMNS = (
    "In a table, names are sought only in the text's column, and then hidden in all of their row."
)


def redact_files(
    model: Model,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    pseudonyms: bool = False,
    min_confidence: float | None = None,
    effort: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    format: str | None = None,
    **reading: Any,
) -> None:
    """Does what `sie redact` does. `reading` may have `encoding`, `text_column` and the like."""
    redactor = Redactor(model, pseudonyms, min_confidence, threads or usual_threads(), effort)
    paths = [Path(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    places = _places(paths, format, reading)
    guard = outputs.Guard([*paths, *formats.input_files(paths)], overwrite)
    is_folder = len(paths) != 1 or paths[0].is_dir()
    is_folder |= Path(output).is_dir() or os.fspath(output).endswith(("/", os.sep))
    writing: AbstractContextManager[File | Folder]
    if is_folder:
        _check_folder(Path(output), paths)
        writing = outputs.folder(Path(output), {s.path: at for s, at in places.items()}, guard)
    else:
        writing = outputs.one_file(Path(output), guard)
    with writing as target:
        named = None if is_folder else Path(output)
        redactor.run(_pieces(list(places), format, target, named))


def _places(
    paths: Sequence[Path], format: str | None, reading: dict[str, Any]
) -> dict[Source, Path]:
    """Each file, and its path in an output folder. Of several folders, each keeps its name."""
    places: dict[Source, Path] = {}
    tops: dict[str, Path] = {}
    for path in paths:
        top = Path(os.path.abspath(path)).name  # noqa: PTH100 (a link keeps its own name)
        if top in tops:
            raise SieError(f"{path}: It has the same name as {tops[top]}. Redact them apart.")
        tops[top] = path
        for source in formats.sources(path, format=format, **reading):
            source.private = True
            is_inside = source.in_folder and len(paths) > 1
            places[source] = Path(top, source.name) if is_inside else Path(source.name)
    return places


def _check_folder(output: Path, paths: Sequence[Path]) -> None:
    if "-" in map(str, [output, *paths]):
        raise SieError("Standard input and output are for one text or table. Name it, and -o.")
    for path in filter(Path.is_dir, paths):
        if output.resolve().is_relative_to(path.resolve()):
            raise SieError(f"{output}: This is inside the input {path}. Name another output.")


def _check_name(output: Path, source: Source) -> None:
    """Nothing is converted, so the name must not promise another format."""
    fitting = [*_ENDINGS.get(source.format or "", [".txt"]), ".txt", suffix_of(source.path)]
    fitting = [".parquet"] if source.format == "parquet" else fitting
    if (ending := suffix_of(output)) in _TELLING_ENDINGS and ending not in fitting:
        raise SieError(
            f"{output}: The output has the input's format, not {ending[1:]}. "
            f"Give it a name that ends in {fitting[0]}."
        )


def _pieces(
    sources: Sequence[Source], format: str | None, target: File | Folder, named: Path | None
) -> Iterator[Piece]:
    def put(source: Source, rewritten: Callable[..., Any], found: list[Names]) -> None:
        target.put(source, rewritten(found), found)

    sizes = [file.size for file in sources]
    total, done = None if None in sizes else sum(filter(None, sizes)), 0
    log, pictures, has_table = logging.getLogger(__package__), 0, False
    for file in sources:
        source = opened(file, format)
        if source.format is None:
            pictures += 1
            continue
        if source.format not in _PARTS:
            raise rewriting.unfit(source)
        if named:
            _check_name(named, source)
        has_table |= source.format not in ("text", "lines")
        is_empty = True
        for texts, rewritten in _PARTS[source.format](source):
            yield Piece(texts, partial(put, source, rewritten), total is not None)
            progress.report("Redacting", done + source.done, total)
            is_empty = False
        if is_empty:
            yield Piece([], partial(put, source, lambda _: ""))
        done += source.done
    if pictures:
        log.warning(f"Left out {pictures} pictures.")
    if has_table:
        log.info(_OTHER_COLUMNS)
