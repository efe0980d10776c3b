import atexit
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack

import pytest
from snakemake import benchmark

from sie.workflow import forking

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux")

ALONE = [sys.executable, "-m", "sie.workflow.job"]
PARENT = "def main(job): print(os.getppid())"


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Starts a job that has this script."""
    with ExitStack() as ending:
        monkeypatch.setattr(atexit, "register", ending.callback)
        monkeypatch.setattr(benchmark, "benchmarked", benchmark.benchmarked)
        command = forking.start([sys.executable], ALONE)

        def start(code):
            script = tmp_path / f"{abs(hash(code))}.py"
            script.write_text(f"import os, sys, threading, time\n{code}")
            (tmp_path / "job").write_text('{"settings": {}}\n[{}, {}, 1]\n')
            with (tmp_path / "job").open() as job:
                return subprocess.Popen(
                    ["bash", "-c", f'{forking.JOB_NAME}=$$ exec "$@"', "", *command, script],
                    stdin=job,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    cwd=tmp_path,
                    env=os.environ | {"OWN": "value"},
                )

        yield start


def parent(job):
    return int(job.communicate()[0])


def test_jobs_come_from_one_process_with_their_own_folder_and_environment(start, tmp_path):
    assert parent(start(PARENT)) == parent(start(PARENT)) != os.getpid()
    job = start("def main(job): print(os.getcwd(), os.environ['OWN'])")
    assert (job.communicate()[0], job.returncode) == (f"{tmp_path} value\n", 0)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import nowhere", "No module named 'nowhere'"),
        ("def main(job): open('absent')", "Error: [Errno 2]"),
        ("def main(job): sys.exit('Stopped.')", "Stopped."),
        ("def main(job): os.kill(os.getpid(), 9)", "was killed"),
    ],
)
def test_a_failed_job_says_why_and_spoils_no_other(start, code, message):
    job = start(code)
    assert message in job.communicate()[0] and job.returncode == 1
    assert parent(start(PARENT)) != os.getpid()


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_job_stops_with_its_shell_and_leaves_nothing_half_written(start, tmp_path, name):
    job = start(
        "from sie.support.files import writing\n"
        "def main(job):\n"
        "    with writing('out/file'): print(flush=True); time.sleep(60)"
    )
    job.stdout.readline()
    job.send_signal(getattr(signal, name))
    job.communicate()
    assert list((tmp_path / "out").iterdir()) == []


def test_jobs_start_alone_once_an_import_has_made_a_thread(start):
    threaded = f"threading.Thread(target=time.sleep, args=[60], daemon=True).start()\n{PARENT}"
    assert parent(start(threaded)) == parent(start(PARENT)) == os.getpid()


def test_jobs_start_alone_where_no_socket_can_be_made(monkeypatch, tmp_path):
    (deep := tmp_path / ("x" * 120)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    assert forking.start([sys.executable], ALONE) == ALONE


def test_a_benchmark_has_the_memory_of_the_forked_job(start):
    job = start("def main(job): b'x' * (200 << 20)")
    with benchmark.benchmarked(job.pid) as record:
        job.communicate()
    assert 200 < record.max_rss < 300
