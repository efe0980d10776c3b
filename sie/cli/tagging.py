"""The commands that run a model over text."""

import logging
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sie.cli import collector
from sie.cli.messages import end_progress
from sie.cli.options import (
    Effort,
    ModelFile,
    Reading,
    RulesFile,
    To,
    argument,
    option,
)
from sie.cli.outputs import STANDARD, Overwrite, check_output
from sie.errors import SieError

if TYPE_CHECKING:
    from sie.model import Model

log = logging.getLogger(__name__)


@dataclass
class Columns:
    text_column: Annotated[
        str | None, option("NAME", "The column of a table that has the text [by its name].")
    ] = None
    id_column: Annotated[str | None, option("NAME", "The column that has the ids [id].")] = None


@dataclass
class Running:
    effort: Effort = None
    rules: RulesFile = None
    threads: Annotated[int | None, option("N", "Threads to use [every core, up to 8].", min=1)] = (
        None
    )

    def files(self) -> list[Path]:
        """The inputs that these options name."""
        if self.rules is None:
            return []
        from sie.rules.reading import files_of

        return files_of(self.rules)

    def load(self, model: Path) -> "Model":
        from sie.model import load

        return load(model).using(self.effort, rules=self.rules)


def _check_confidence(least: float | None) -> None:
    if least is not None and not 0 <= least <= 1:
        raise SieError(f"--min-confidence is {least:g}. Give a number from 0 to 1, as 0.8.")


def _make_way(inputs: list[Path], output: str) -> None:
    """Takes the progress bar off a terminal that has other uses."""
    if STANDARD in inputs and sys.stdin.isatty():
        log.info("Type the text to tag, and end it with Ctrl-D.")
        end_progress()
    if output == "-" and sys.stdout.isatty():
        end_progress()


def tag(
    model: ModelFile,
    inputs: Annotated[
        list[Path] | None, argument("INPUT", "Files or folders to tag [standard input].")
    ] = None,
    output: Annotated[
        str, option("OUTPUT", "The file to write [JSONL on standard output].", "-o", "--output")
    ] = "-",
    to: To = None,
    rows: Annotated[
        str | None,
        option(
            "documents|entities", "What a row of the output is [entities in CSV, else documents]."
        ),
    ] = None,
    min_confidence: Annotated[
        float | None,
        option(
            "P", "Keep entities this likely, from 0 to 1: higher for precision, lower for recall."
        ),
    ] = None,
    most_uncertain: Annotated[
        int | None, option("N", "Write only the N documents most worth annotating next.", min=1)
    ] = None,
    skip: Annotated[
        list[Path] | None,
        option("DATA", "Documents that --most-uncertain passes over. Can be repeated."),
    ] = None,
    overwrite: Overwrite = False,
    *,
    running: Running,
    table: Columns,
    reading: Reading,
) -> None:
    """Find entities in text."""
    _check_confidence(min_confidence)
    if skip and not most_uncertain:
        raise SieError("--skip is for --most-uncertain. Give both, or neither.")
    inputs, skip = inputs or [STANDARD], skip or []
    check_output(Path(output), [model, *inputs, *skip, *running.files()], folder_allowed=True)
    from sie import formats, tagging

    threads = running.threads or tagging.usual_threads()
    loaded = running.load(model)
    batches = collector.resuming(formats.stream(inputs, **vars(reading), **vars(table)))
    _make_way(inputs, output)
    with formats.writer(output, to, rows=rows, overwrite=overwrite) as writer:
        if most_uncertain:
            from sie import uncertainty

            files = formats.sources(inputs, **vars(reading), **vars(table))
            done = uncertainty.keys_to_skip(files, formats.stream(skip), reading.format)
            batches = iter([uncertainty.choose(loaded, batches, most_uncertain, done, threads)])
        tagging.tag_stream(
            loaded,
            batches,
            writer.render,
            writer.put,
            threads=threads,
            min_confidence=min_confidence,
            keep_tokens=formats.needs_tokens(output, to),
        )


def redact(
    model: ModelFile,
    inputs: Annotated[
        list[Path] | None, argument("INPUT", "Text files, tables or folders [standard input].")
    ] = None,
    output: Annotated[
        str, option("OUTPUT", "The file or folder to write [standard output].", "-o", "--output")
    ] = "-",
    pseudonyms: Annotated[
        bool, Option("--pseudonyms", help="Give each name of a document a stand-in, as PERSON_3.")
    ] = False,
    min_confidence: Annotated[
        float | None, option("P", "Hide what is this likely to be an entity, from 0 to 1 [0.02].")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace files that sie did not write, but no input.")
    ] = False,
    *,
    running: Running,
    table: Columns,
    reading: Reading,
) -> None:
    """Write text and tables back with labels in place of their entities.

    Unless --effort is given, a model's encoder reads everything.
    """
    _check_confidence(min_confidence)
    inputs = inputs or [STANDARD]
    check_output(Path(output), [model, *inputs, *running.files()], folder_allowed=True)
    from sie.redaction import redact_files

    loaded = running.load(model)
    _make_way(inputs, output)
    collector.resume()
    redact_files(
        loaded,
        inputs,
        output,
        pseudonyms=pseudonyms,
        min_confidence=min_confidence,
        effort=running.effort,
        threads=running.threads,
        overwrite=overwrite,
        **vars(reading),
        **vars(table),
    )
