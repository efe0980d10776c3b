"""Forks the jobs of a local run from one process, so that they share its imports.

Importing Numba or scikit-learn takes longer than most stages. Snakemake still starts a shell for
each job, in which `client` stands in for it, and `server` forks the process that does the work.
"""

import atexit
import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

JOB_NAME = "SIE_JOB"
"""The variable that holds the process id of a job's shell, by which Snakemake knows it."""
# A process with threads cannot fork safely. BLAS would start some as it loads, and so would
# PyArrow, which scikit-learn imports through pandas.
_ONE_THREAD = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}


def start(python: list[str], alone: list[str]) -> list[str]:
    """Starts the server with `python`. Gives the command to use for `alone`, which starts a job.

    That is `alone` itself where forking is not safe, or no socket can be made.
    """
    if sys.platform != "linux":
        return alone
    folder = TemporaryDirectory(prefix="sie-")  # Only this user can enter it, and so connect.
    address = str(Path(folder.name, "socket"))
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(address)
        except OSError:  # The path is too long, or its file system has no sockets.
            folder.cleanup()
            return alone
        listener.listen(socket.SOMAXCONN)
        server = subprocess.Popen(
            [*python, "-m", "sie.workflow.forking.server", str(listener.fileno())],
            stdin=subprocess.PIPE,  # It ends when this closes, however Snakemake does.
            pass_fds=[listener.fileno()],
            env=os.environ | _ONE_THREAD,
        )
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    _correct_benchmarks(Path(folder.name))
    client = Path(__file__).with_name("client.py")
    return [sys.executable, "-I", "-S", str(client), address, *alone]


def _correct_benchmarks(folder: Path) -> None:
    """Snakemake measures the shell's descendants, and a forked job is none. So it reports here."""
    from snakemake import benchmark

    watched = benchmark.benchmarked

    @contextmanager
    def benchmarked(pid: int | None = None, *rest: Any, **keywords: Any) -> Iterator[Any]:
        with watched(pid, *rest, **keywords) as record:
            yield record
        with suppress(FileNotFoundError):
            report = folder / str(pid)
            vars(record).update(json.loads(report.read_bytes()), data_collected=True)
            record.max_vms = record.max_uss = record.max_pss = None
            report.unlink()

    benchmark.benchmarked = benchmarked
