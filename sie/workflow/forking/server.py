"""Imports what each client's script does, and then forks its job.

`python -m sie.workflow.forking.server DESCRIPTOR` serves that socket until standard input closes.
"""

import gc
import json
import marshal
import os
import resource
import runpy
import select
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NoReturn

from sie.support.files import write_text
from sie.workflow import job
from sie.workflow.forking import JOB_NAME

_BLOCKS_A_MB = 2048


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches a job through its client.
    gc.set_threshold(job.RARELY)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as client, client.makefile("rb") as request:
            streams = socket.recv_fds(client, 1, 3)[1]
            with suppress(EOFError):  # The client has been killed.
                script, folder, environment = marshal.load(request)
                _import_for(script)
                if len(list(Path("/proc/self/task").iterdir())) > 1:
                    return  # An import has started a thread. Clients now run their own jobs.
                if not os.fork():
                    listener.close()
                    _become_job(client, streams, script, folder, environment)
            for stream in streams:
                os.close(stream)
        _reap()


@cache
def _import_for(script: str) -> None:
    with suppress(Exception, SystemExit):  # The job will meet the same error, and log it.
        runpy.run_path(script)
        if "numba" in sys.modules:  # The first kernel that is loaded also starts LLVM.
            from sie.data.vocabulary import Column

            Column.from_strings([""])
    gc.freeze()  # Else each job's collector would touch, and so copy, all these pages.


def _reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _become_job(
    client: socket.socket, streams: list[int], script: str, folder: str, environment: dict[str, str]
) -> NoReturn:
    """Sends the client a byte as it starts, and its exit status as it ends."""
    status, started = 1, time.monotonic()
    try:
        report = Path(client.getsockname()).with_name(environment[JOB_NAME])
        client.sendall(b".")
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.argv[1:] = [script]
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
        threading.Thread(target=_stop_with, args=[client], daemon=True).start()
        if (threads := int(environment.get("OMP_NUM_THREADS", 1))) > 1:
            from threadpoolctl import threadpool_limits

            threadpool_limits(threads)
        status = job.run(script)
        with suppress(OSError):  # A full disk there must not fail the job.
            write_text(report, json.dumps(_usage(time.monotonic() - started)))
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            status = (stop.code or 0) % 256
        else:
            sys.stderr.write(f"{stop.code}\n")
    except Exception:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            client.sendall(bytes([status]))
        os._exit(status)


def _stop_with(client: socket.socket) -> None:
    """Stops the job by an exception, so that it removes what it has half written."""
    with suppress(OSError):
        client.recv(1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _usage(seconds: float) -> dict[str, float]:
    """In the names and units of Snakemake's benchmark record."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    cpu_time = usage.ru_utime + usage.ru_stime
    return {
        "running_time": seconds,
        "max_rss": usage.ru_maxrss / 1024,
        "io_in": usage.ru_inblock / _BLOCKS_A_MB,
        "io_out": usage.ru_oublock / _BLOCKS_A_MB,
        "cpu_time": cpu_time,
        "cpu_usage": 100 * cpu_time,
    }


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
    _reap()
    os._exit(0)  # Unloading Numba would keep Snakemake waiting.
