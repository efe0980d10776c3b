"""Runs one script as a job: `python -m sie.workflow.job SCRIPT`, with the job on standard input."""

import gc
import json
import logging
import os
import runpy
import sys
from types import SimpleNamespace
from typing import Any, NamedTuple

from sie.errors import SieError

RARELY = 100_000
"""New objects between two runs of the cycle collector, in the workflow's own processes."""


class Job(NamedTuple):
    """What a script's `main` gets: its rule's named files, its settings and its threads."""

    input: SimpleNamespace
    output: SimpleNamespace
    settings: dict[str, Any]
    threads: int


def run(script: str) -> int:
    """Gives the exit status."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("sie.support.progress").setLevel(logging.INFO)
    tracked, (inputs, outputs, threads) = map(json.loads, sys.stdin)
    job = Job(SimpleNamespace(**inputs), SimpleNamespace(**outputs), tracked["settings"], threads)
    gc.set_threshold(RARELY)  # Imports make many objects and no garbage.
    try:
        runpy.run_path(script)["main"](job)
    except (SieError, OSError) as error:
        sys.stderr.write(f"Error: {error}\n")
        return 1
    sys.stdout.flush()
    return 0


if __name__ == "__main__":
    # Outputs are closed, and unloading Numba would take as long as a small job.
    os._exit(run(sys.argv[1]))
