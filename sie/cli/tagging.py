"""The commands that run a model over text."""

import logging
import sys
from pathlib import Path
from typing import Annotated

from sie.cli import collector
from sie.cli.messages import end_progress
from sie.cli.options import (
    Effort,
    ModelFile,
    Reading,
    To,
    argument,
    option,
)
from sie.cli.outputs import STANDARD, Overwrite, check_output
from sie.errors import SieError

log = logging.getLogger(__name__)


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
