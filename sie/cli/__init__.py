"""The `sie` command. Commands import the library when they run, so that `--help` is instant."""

import gc
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from sie import __version__
from sie.cli import collector, commands, scoring, serving, tagging
from sie.cli.messages import messages
from sie.cli.options import with_groups
from sie.errors import SieError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"sie {__version__}")
        raise typer.Exit


@app.callback()
def _sie(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Learn to find entities from annotated text, and tag new text with them."""


def _compile() -> None:
    """Compile ahead of first use, for an image or a read-only install."""
    from sie.compiling import compile

    compile()
    logging.getLogger(__name__).info("Compiled. Training and tagging now start at once.")


for _command in (
    commands.train,
    tagging.tag,
    tagging.redact,
    serving.serve,
    scoring.score,
    scoring.evaluate,
    scoring.cv,
    commands.convert,
    commands.inspect,
    commands.init,
):
    app.command()(with_groups(_command))
app.command("compile")(_compile)
app.command(
    add_help_option=False,
    context_settings={
        "allow_extra_args": True,
        "ignore_unknown_options": True,
        "allow_interspersed_args": False,
    },
)(commands.run)


def execute(args: list[str] | None = None) -> int:
    """Runs a command and gives its exit status. A user's mistake is one line on standard error."""
    try:
        with messages():
            try:
                app(args, prog_name="sie")
            finally:
                sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 1
    except SieError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename}: " * bool(error.filename) + f"{error.strerror or error}."
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        problem = (
            f"This needs the Python package {package}, which is not installed. "
            "Install sie with its dependencies, and any extra that docs/deploy.md names for it."
        )
    except MemoryError:
        problem = "Out of memory. Give less data at once, or use fewer --threads."
    else:
        return 0
    print(f"sie: error: {problem}", file=sys.stderr)
    return 1


def _terminate(number: int, _frame: object) -> NoReturn:
    """Unwinds the stack, which removes unfinished outputs."""
    sys.exit(128 + number)


def main() -> NoReturn:
    collector.postpone()
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), _terminate)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # Started with it closed.
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = execute()
    # Python flushes once more as it exits, and would complain of a closed pipe or a full disk.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()
    sys.exit(status)
