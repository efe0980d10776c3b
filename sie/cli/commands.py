"""The commands: each checks its output, calls the library and prints."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sie.cli import collector
from sie.cli.messages import end_progress
from sie.cli.options import (
    Data,
    Effort,
    Gold,
    Json,
    Missing,
    ModelFile,
    Reading,
    Report,
    To,
    Training,
    argument,
    option,
    with_groups,
)
from sie.cli.outputs import STANDARD, Overwrite, check_output
from sie.cli.tables import print_json, print_scores, print_table
from sie.errors import SieError

if TYPE_CHECKING:
    from sie.scoring import Scores

log = logging.getLogger(__name__)


def train(
    data: Data,
    output: Annotated[Path, option("MODEL", "The model file to write.", "-o", "--output")],
    training: Training,
    reading: Reading,
) -> None:
    """Learn a model from annotated text."""
    if output == STANDARD:
        raise SieError("A model needs a file. Name one, as in -o model.sie.")
    check_output(output, [*data, *training.files()])
    import sie

    keywords = training.keywords(reading)
    model = sie.train([reading.read(path) for path in data], **keywords)
    model.save(output)
    seen = model.about["data"]
    log.info(
        f"Wrote {output}: learnt {', '.join(model.labels)} "
        f"from {sum(seen['entities'].values()):,} entities in {seen['tokens']:,} tokens."
    )


def tag(
    model: ModelFile,
    inputs: Annotated[
        list[Path] | None, argument("INPUT", "Files or folders to tag [standard input].")
    ] = None,
    output: Annotated[
        str, option("OUTPUT", "The file to write [JSONL on standard output].", "-o", "--output")
    ] = "-",
    to: To = None,
    min_confidence: Annotated[
        float | None,
        option(
            "P", "Keep entities this likely, from 0 to 1: higher for precision, lower for recall."
        ),
    ] = None,
    most_uncertain: Annotated[
        int | None, option("N", "Write only the N documents most worth annotating next.", min=1)
    ] = None,
    effort: Effort = None,
    threads: Annotated[
        int | None, option("N", "Threads to use [every core, up to 8].", min=1)
    ] = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Find entities in text."""
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise SieError(
            f"--min-confidence is {min_confidence:g}. Give a number from 0 to 1, as 0.8."
        )
    inputs = inputs or [STANDARD]
    check_output(Path(output), [model, *inputs], folder_allowed=True)
    from sie import formats, load, tagging
    from sie.support import parallel

    threads = threads or min(parallel.usable_cores(), 8)
    loaded = load(model).using(effort)
    batches = collector.resuming(formats.stream(inputs, **vars(reading)))
    if STANDARD in inputs and sys.stdin.isatty():
        log.info("Type the text to tag, and end it with Ctrl-D.")
        end_progress()
    if output == "-" and sys.stdout.isatty():
        end_progress()
    with formats.writer(output, to, overwrite=overwrite) as writer:
        if most_uncertain:
            from sie import uncertainty

            batches = iter([uncertainty.most_uncertain(loaded, batches, most_uncertain, threads)])
        tagging.tag_stream(
            loaded,
            batches,
            writer.render,
            writer.put,
            threads=threads,
            min_confidence=min_confidence,
            keep_tokens=formats.needs_tokens(output, to),
        )


def score(
    gold: Gold,
    predicted: Annotated[Path, argument("PREDICTED", "The same text with predicted entities.")],
    missing: Missing = "auto",
    json: Json = False,
    report: Report = None,
    *,
    reading: Reading,
) -> None:
    """Compare predictions with the right annotations."""
    check_output(report, [gold, predicted])
    from sie import gathering, scoring

    right = gathering.as_gold(reading.read(gold), missing)
    scores = scoring.score(right, reading.read(predicted), (str(gold), str(predicted)))
    if report:
        from sie.report.evaluation import write_page

        write_page(scores, report, f"{predicted.name} against {gold.name}")
    _show(scores, json)


def evaluate(
    model: ModelFile,
    gold: Gold,
    effort: Effort = None,
    missing: Missing = "auto",
    json: Json = False,
    report: Report = None,
    *,
    reading: Reading,
) -> None:
    """Score a model on annotated text that it has not seen."""
    check_output(report, [model, gold])
    from sie import load

    loaded, corpus = load(model).using(effort), reading.read(gold)
    if report:
        from sie.report.evaluation import write_report

        _show(write_report(loaded, corpus, report, f"{model.name} on {gold.name}", missing), json)
    else:
        _show(loaded.evaluate(corpus, missing=missing), json)


def cv(
    data: Data,
    folds: Annotated[int, option("N", "The number of folds [5].", min=2)] = 5,
    learning_curve: Annotated[
        Path | None, option("FILE.svg", "Plot F1 against the amount of training data.")
    ] = None,
    json: Json = False,
    *,
    training: Training,
    reading: Reading,
) -> None:
    """Estimate accuracy without a test set, by cross-validation."""
    check_output(learning_curve, [*data, *training.files()])
    from sie.crossval import cross_validate

    keywords = training.keywords(reading)
    corpora = [reading.read(path) for path in data]
    result = cross_validate(corpora, folds=folds, learning_curve=bool(learning_curve), **keywords)
    if learning_curve:
        result.save_curve(learning_curve)
    if json:
        print_json(result.as_dict())
        return
    print_scores(result.scores)
    print("F1 of each fold:", *("-" if f1 is None else f"{f1:.2f}" for f1 in result.fold_f1))
    if learning_curve:
        print(f"\n{result.reading()}")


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


def _show(scores: "Scores", json: bool) -> None:
    if json:
        print_json(scores.as_dict())
    else:
        print_scores(scores)


ALL = [
    with_groups(command) for command in (train, tag, score, evaluate, cv, convert, inspect, init)
]
