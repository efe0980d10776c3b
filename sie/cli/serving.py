"""The command that serves a model."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from sie.cli import collector
from sie.cli.messages import end_progress
from sie.cli.options import Effort, RulesFile, argument, option
from sie.cli.outputs import check_output
from sie.settings import HOST, MAX_MB, PORT


def serve(
    model: Annotated[Path, argument("MODEL", "A model file; with --learn, where to keep it.")],
    host: Annotated[
        str, option("ADDRESS", f"Where to listen [{HOST}]. Beyond loopback, set SIE_TOKEN.")
    ] = HOST,
    port: Annotated[int, option("N", f"The port, or 0 for any [{PORT}].", min=0, max=65535)] = PORT,
    min_confidence: Annotated[
        float | None, option("P", "Keep entities this likely, from 0 to 1.", min=0, max=1)
    ] = None,
    effort: Effort = None,
    rules: RulesFile = None,
    max_mb: Annotated[float, option("MB", f"The largest request [{MAX_MB}].", min=0)] = MAX_MB,
    learn: Annotated[
        str | None,
        option(
            "PROJECT_URL",
            "Learn from this Label Studio project as it is annotated. Set LABEL_STUDIO_API_KEY.",
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Let --learn replace a file that it did not make.")
    ] = False,
) -> None:
    """Tag over HTTP, for programs, a browser and Label Studio."""
    if learn is not None:
        from sie.rules.reading import files_of

        check_output(model, files_of(rules) if rules else [])
    from sie.serve import Server

    end_progress()
    server = Server(
        model,
        host=host,
        port=port,
        effort=effort,
        min_confidence=min_confidence,
        rules=rules,
        max_mb=max_mb,
        learn=learn,
        overwrite=overwrite,
    )
    collector.resume()
    with suppress(KeyboardInterrupt, SystemExit):  # A signal is how a server is meant to end.
        server.run()
