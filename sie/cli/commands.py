"""The commands: each checks its output, calls the library and prints."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from sie.cli.options import (
    Json,
    Reading,
    To,
    Training,
    argument,
    option,
)
from sie.cli.outputs import STANDARD, Overwrite, check_output
from sie.cli.tables import print_json, print_table
from sie.errors import SieError

log = logging.getLogger(__name__)


def train(
    data: Annotated[
        list[Path] | None,
        argument("DATA", "Annotated files or folders. Of a repeated document, the later counts."),
    ] = None,
    *,
    output: Annotated[Path, option("MODEL", "The model file to write.", "-o", "--output")],
    training: Training,
    reading: Reading,
) -> None:
    """Learn a model from annotated text, or from rules and plain text."""
    if output == STANDARD:
        raise SieError("A model needs a file. Name one, as in -o model.sie.")
    check_output(output, [*(data or ()), *training.files()])
    import sie

    keywords = training.keywords(reading)
    model = sie.train([reading.read(path) for path in data] if data else None, **keywords)
    model.save(output)
    seen = model.about["data"]
    said = [f"stored rules for {', '.join(model.rules.counts())}"] if model.rules else []
    if seen["tokens"]:
        count = f"{sum(seen['entities'].values()):,}{'' if data else ' matched or guessed'}"
        source = f"{count} entities in {seen['tokens']:,} tokens"
        said.insert(0, f"learnt {', '.join(model.engine.labels)} from {source}")
    log.info(f"Wrote {output}: {'; '.join(said)}.")


def convert(
    input: Annotated[Path, argument("INPUT", "A file or folder, or - for standard input.")],
    output: Annotated[str, argument("OUTPUT", "A file, a folder for brat, or -.")],
    to: To = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Write annotations in another format."""
    check_output(Path(output), [input], folder_allowed=True)
    from sie import formats
    from sie.formats.provenance import are_predictions

    corpus = reading.read(input, annotated=False)
    spans, files = corpus.spans, formats.input_files([input])
    predicted = not len(spans) or are_predictions(files, spans.confidence is not None)
    with formats.writer(output, to, predicted=predicted, overwrite=overwrite) as writer:
        writer.write(corpus)


def inspect(
    path: Annotated[Path, argument("DATA_OR_MODEL", "Annotated data, or a model file.")],
    json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Summarise a corpus or a model."""
    from sie import inspection

    summary = inspection.inspect(path, annotated=False, **vars(reading))
    if json:
        print_json(summary.as_dict())
        return
    for number, section in enumerate(summary.sections()):
        print_table(section.header, section.rows, "\n" * bool(number) + section.title)


def init(folder: Annotated[Path, argument("FOLDER", "The folder to work in.")]) -> None:
    """Write a config.yaml for the workflow."""
    from sie import workflow

    log.info(f"Wrote {workflow.init(folder)}. Edit it, then use `sie run` in that folder.")


def run(context: typer.Context) -> None:
    """Run the workflow here, with any of Snakemake's arguments."""
    from sie import workflow

    raise typer.Exit(workflow.run(context.args))
