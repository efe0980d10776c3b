"""Finds the files behind a path, and hands each to its format's reader."""

import gc
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sie.errors import SieError
from sie.formats.common.source import BATCH, Source, suffix_of
from sie.formats.detection import detect
from sie.formats.names import JSON_FORMATS, SCHEME_NAMES, checked_name
from sie.support import progress
from sie.support.files import PathLike

if TYPE_CHECKING:
    from sie.data.corpus import Corpus
    from sie.data.tokens import Tokens

_MODULES = {
    **dict.fromkeys(("conll", *SCHEME_NAMES), "columns.conll"),
    **dict.fromkeys(JSON_FORMATS, "records.parsing"),
    "brat": "standoff.brat",
    "pubtator": "standoff.pubtator",
    "spacy": "binary.spacy",
    "text": "plain.text",
    "lines": "plain.lines",
    "csv": "tables.csv_input",
    "conllu": "columns.conllu",
    "webanno": "columns.webanno",
    "bioc": "standoff.bioc",
    "tagged": "inline.tagged",
    **dict.fromkeys(("xml", "timeml", "timex2"), "inline.markup"),
    **dict.fromkeys(("parquet", "arrow"), "binary.arrow"),
}
READ_FORMATS = tuple(_MODULES)

_NO_DOCUMENT = re.compile(
    r".*\.(?:conf|sie)|thumbs\.db|desktop\.ini"
    r"|dataset_(?:infos?|dict)\.json|cache-\w+\.arrow",
    re.IGNORECASE,
)
"""Files that a folder may hold beside its documents."""
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".ico")


def read(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str | None = None,
    labels: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    annotated: bool = True,
) -> "Corpus":
    """A file or a folder as one corpus. Its format is told from names and content unless given.

    `labels` names integer tags, and `columns` the columns of a column file. Unless `annotated`
    is false, input that has no place for annotations, such as plain text, is refused.
    """
    from sie.data.corpus import Corpus

    like = Source(Path(), "", True, annotated, False, encoding, _listed(labels), _listed(columns))
    with _no_collection():
        parts = []
        for source in _find([path], format, like):
            if pieces := list(batches(source, format)):
                parts.append(Corpus.concatenate(pieces))
                parts[-1].path = source.path
    if not parts and Path(path).is_dir():
        raise SieError(f"{path}: No file in this folder is annotated. Name its format with --from.")
    corpus = Corpus.concatenate(parts)
    corpus.files = parts if len(parts) > 1 else ()
    return corpus


def read_pos(path: PathLike, encoding: str | None = None) -> "Tokens":
    """A column file of words and POS tags. The tags are in `columns["pos"]`."""
    from sie.data.tokens import Tokens
    from sie.formats.columns import conll

    parts = list(map(conll.read_pos, _find([path], "conll", Source(Path(), "", encoding=encoding))))
    return parts[0] if len(parts) == 1 else Tokens.concatenate(parts)


def stream(
    paths: PathLike | Iterable[PathLike],
    *,
    format: str | None = None,
    **reading: Any,
) -> Iterator["Corpus"]:
    """Batches of documents to tag, from files, folders and "-" for standard input.

    The keywords are those of `sources`.
    """
    return _gathered(sources(paths, format=format, **reading), format)


def sources(
    paths: PathLike | Iterable[PathLike],
    *,
    format: str | None = None,
    encoding: str | None = None,
    labels: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
) -> list[Source]:
    """The files that `stream` reads, in order. `batches` reads one."""
    like = Source(Path(), "", True, False, True, encoding, _listed(labels), _listed(columns))
    like.text_column, like.id_column = text_column, id_column
    return _find([paths] if isinstance(paths, str | os.PathLike) else list(paths), format, like)


def batches(source: Source, format: str | None = None) -> Iterator["Corpus"]:
    """One file's documents."""
    return documents(opened(source, format))


def input_files(paths: Iterable[PathLike]) -> list[Path]:
    """Every file that reading `paths` may open."""
    named = [path for path in map(Path, paths) if str(path) != "-"]
    partners = [other for path in named if (other := partner(path))]
    return [file for path in named for file in _walk(path)] + partners


def partner(path: Path) -> Path | None:
    """The other file of a brat pair."""
    other = {".ann": ".txt", ".txt": ".ann"}.get(suffix_of(path))
    if other is None:
        return None
    stem = re.sub(r"\.\w+(\.gz)?$", "", str(path), flags=re.IGNORECASE)
    names = (stem + end for end in (other, f"{other}.gz", other.upper()))
    return next(map(Path, filter(os.path.exists, names)), None)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Parsing makes millions of objects and no cycles. Looking for some adds 70% for JSONL."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _listed(names: Sequence[str] | None) -> list[str] | None:
    if not names:
        return None
    return [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]


def _walk(path: Path, within: Sequence[Path] = ()) -> list[Path]:
    """The path, or a folder's files at any depth in order of name, without hidden ones.

    A link to a folder is followed unless it leads into, or above, one that is read anyway.
    """
    if not path.is_dir():
        return [path]
    files, within = [], within or [path.resolve()]
    for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
        if entry.name.startswith(".") or entry.name == "__MACOSX":
            continue
        inner = path / entry.name
        if entry.is_dir(follow_symlinks=False):
            files += _walk(inner, within)
        elif entry.is_dir():
            real = inner.resolve()
            if not any(real.is_relative_to(seen) or seen.is_relative_to(real) for seen in within):
                files += _walk(inner, [*within, real])
        elif entry.is_file() or not inner.exists():  # A broken link fails when it is read.
            files.append(inner)
    return files


def _find(paths: Sequence[PathLike], format: str | None, like: Source) -> list[Source]:
    format, found = checked_name(format, READ_FORMATS, "--from"), []
    for path in map(Path, paths):
        if str(path) != "-" and not path.exists():
            raise SieError(f"{path}: There is no such file or folder. Check the path.")
        if str(path) == "-" or not path.is_dir():
            name = path.name if len(paths) == 1 else path.as_posix()
            found.append(replace(like, path=path, name=name, alone=len(paths) == 1))
            continue
        if like.annotated:
            _refuse_splits(path)
        files = [file for file in _walk(path) if _is_data(file, format, like.to_tag)]
        if not files:
            raise SieError(f"{path}: This folder has no file to read. Check the path.")
        skip = len(path.parts) if len(paths) == 1 else 0
        for file in files:
            name = "/".join(file.parts[skip:]) if skip else file.as_posix()
            found.append(replace(like, path=file, name=name, alone=False, in_folder=True))
    return found


def _refuse_splits(folder: Path) -> None:
    """Read as one, a saved data set's test split would be trained on."""
    splits = sorted(state.parent for state in folder.glob("*/state.json"))
    if len(splits) > 1 and (folder / "dataset_dict.json").exists():
        raise SieError(
            f"{folder}: This Hugging Face data set has the splits "
            f"{', '.join(split.name for split in splits)}. Name one, as in {splits[-1]}."
        )


def _is_data(file: Path, format: str | None, to_tag: bool) -> bool:
    """Of a brat pair, only one file stands for the document."""
    suffix = suffix_of(file)
    if format == "brat":
        return suffix == ".ann"
    if suffix == ".ann":
        return format is None and not to_tag
    if format is None and suffix == ".txt" and not to_tag:
        return partner(file) is None
    if file.name == "state.json":
        return not file.with_name("dataset_info.json").exists()
    return not _NO_DOCUMENT.fullmatch(file.name)


def opened(source: Source, format: str | None = None) -> Source:
    """A copy that knows its format. A source that is read keeps its start, so lists hold none."""
    source = copy(source)
    source.format = _format_of(source, checked_name(format, READ_FORMATS, "--from"))
    return source


def _format_of(source: Source, format: str | None) -> str | None:
    """None for a picture in a folder, or plain text in one of annotations."""
    if format is not None:
        return format
    if source.in_folder and source.suffix in _PICTURES:
        if not source.private:  # Its name may be someone's.
            source.warn("Skipped: it is a picture.")
        return None
    if not source.to_tag and source.suffix == ".txt" and partner(source.path):
        return "brat"
    format = detect(source)
    if format != "text" or not source.annotated:
        return format
    if source.in_folder:
        source.warn("Skipped: it has no annotations.")
        return None
    raise source.error(
        None,
        "This looks like plain text, with no annotations. Give an annotated file, "
        "or name its format with --from.",
    )


def documents(source: Source) -> Iterator["Corpus"]:
    if source.format is None:
        return iter(())
    return import_module(f"sie.formats.{_MODULES[source.format]}").read(source)


def _gathered(files: list[Source], format: str | None) -> Iterator["Corpus"]:
    """The files' batches. Small texts share one, unless a pipe may keep them waiting."""
    from sie.data.corpus import Corpus
    from sie.formats.plain.text import document

    sizes = [file.size for file in files]
    total = None if None in sizes else sum(filter(None, sizes))
    held: list[tuple[str, str]] = []
    size = done = 0

    def gathered() -> Iterator[Corpus]:
        nonlocal held, size
        if held:
            ids, texts = zip(*held, strict=True)
            held, size = [], 0
            yield Corpus.from_texts(texts, ids)
        progress.report("Tagging", done + source.done, total)

    for file in files:
        source = opened(file, format)
        if source.format == "text":
            held.append(document(source))
            size += len(held[-1][1]) + 1
        else:
            for batch in documents(source):
                is_bare = batch.tokens is None and batch.rows is None
                if total and is_bare and size + len(batch.text) < BATCH // 2:
                    held += zip(batch.ids, batch.texts(), strict=True)
                    size += len(batch.text)
                else:
                    yield from gathered()
                    yield batch
        if size >= BATCH or not total or file is files[-1]:
            yield from gathered()
        done += source.done
