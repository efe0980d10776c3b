"""Refuses, before the long work, an output that would fail or would replace an input."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from sie.errors import SieError
from sie.support.files import identity

STANDARD = Path("-")
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an output that may hold a person's annotations.")
]


def check_output(output: Path | None, inputs: Sequence[Path], folder_allowed: bool = False) -> None:
    """`inputs` are files or folders. "-" is standard input or output."""
    if output is None:
        return
    if output != STANDARD:
        _check_writable(output, folder_allowed)
    if not (taken := {identity(path, 1) for path in _at_risk(output)} - {None}):
        return
    from sie.formats import input_files

    for path in [*inputs, *input_files(inputs)]:
        if identity(path, 0) in taken:
            source = "standard input" if path == STANDARD else path
            target = "standard output" if output == STANDARD else output
            raise SieError(
                f"{target}: Writing here would overwrite an input ({source}). Name another output."
            )


def _at_risk(output: Path) -> list[Path]:
    """The files that writing may replace. brat writes a .txt and an .ann file a document."""
    if output != STANDARD and output.is_dir():
        return [*output.glob("*.txt"), *output.glob("*.ann")]
    return [output, output.with_suffix(".txt")] if output.suffix == ".ann" else [output]


def _check_writable(output: Path, folder_allowed: bool) -> None:
    if output.is_dir() and not folder_allowed:
        raise SieError(f"{output}: This is a folder. Name a file to write.")
    if output.exists() and not os.access(output, os.W_OK):
        raise SieError(f"{output}: This is read-only. Name another output.")
    if output.exists() and not output.is_file():
        return
    folder = next(parent for parent in Path(os.path.realpath(output)).parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise SieError(f"{output}: This cannot be written in {folder}. Name another output.")
