import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

SIE = [sys.executable, "-m", "sie"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
LINE = b"Miriam Okafor left Shrewsbury on Tuesday.\n"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "train a.jsonl -o a.jsonl",
        "train a.jsonl -o soft.jsonl",
        "train a.jsonl --dev texts/../hard.jsonl -o a.jsonl",
        "train a.jsonl --engine adaboost --gazetteer X=texts/news.txt -o texts/news.txt",
        "tag m.sie a.jsonl -o hard.jsonl",
        "tag m.sie a.jsonl -o m.sie --to jsonl",
        "tag m.sie texts -o texts/news.txt --to jsonl",
        "tag m.sie texts -o texts --to brat",
        "tag m.sie texts/news.txt -o texts --to brat",
        "tag m.sie texts/news.txt -o texts/news.ann",
        "evaluate m.sie a.jsonl --report soft.jsonl",
        "score a.jsonl hard.jsonl --report a.jsonl",
        "cv a.jsonl --learning-curve a.jsonl",
        "convert soft.jsonl a.jsonl",
    ],
)
def test_an_output_never_overwrites_an_input(sie, model, demo, command):
    shutil.copy(model, "m.sie")
    shutil.copy(demo / "test.jsonl", "a.jsonl")
    shutil.copytree(demo / "texts", "texts")
    Path("soft.jsonl").symlink_to("a.jsonl")
    Path("hard.jsonl").hardlink_to("a.jsonl")
    before = contents()
    result = sie(*command.split())
    assert result.status == 1
    assert "overwrite an input" in result.err
    assert contents() == before


def test_a_file_on_standard_input_is_an_input_too(model, tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "Paris"}')
    with path.open() as file:
        done = subprocess.run([*SIE, "tag", model, "-o", path], stdin=file, capture_output=True)
    assert b"overwrite an input" in done.stderr
    assert path.read_text() == '{"text": "Paris"}'


@pytest.mark.parametrize("threads", [1, 2])
def test_a_failed_run_leaves_the_earlier_output(sie, model, threads):
    Path("good.txt").write_bytes(LINE)
    Path("bad.txt").write_bytes(b"caf\xe9\n")
    Path("out.jsonl").write_text("earlier")
    before = contents()
    result = sie("tag", model, "good.txt", "bad.txt", "-o", "out.jsonl", "--threads", threads)
    assert result.status == 1
    assert "bad.txt:1" in result.err
    assert contents() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_quietly_and_leaves_no_partial_file(model, tmp_path, number):
    command = [*SIE, "tag", model, "--from", "lines", "-o", tmp_path / "out.jsonl"]
    # A test runner in the background ignores SIGINT, and its children would inherit that.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, **PIPES) as process:
        signal.signal(signal.SIGINT, earlier)
        process.stdin.write(LINE * 50_000)  # More than a pipe holds, so tagging has begun.
        process.send_signal(number)
        assert process.wait() == 128 + number
        assert process.stderr.read() == b""
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("threads", ["1", "2"])
def test_a_closed_pipe_ends_quietly(model, tmp_path, threads):
    (tmp_path / "a.txt").write_bytes(LINE * 50_000)
    command = [*SIE, "tag", model, tmp_path / "a.txt", "--from", "lines", "--threads", threads]
    with subprocess.Popen(command, **PIPES) as process:
        assert b"Okafor" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_progress_shows_on_a_terminal_and_stays_out_of_the_results(model):
    terminal, child = pty.openpty()
    command, env = [*SIE, "tag", model, "--from", "lines"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, **PIPES | {"stderr": child}, env=env) as process:
        process.stdin.write(LINE)
        process.stdin.flush()
        first = process.stdout.readline()
        time.sleep(1)
        assert process.communicate(LINE)[0] == first.replace(b'"1"', b'"2"')
    os.close(child)
    assert b"Tagging" in os.read(terminal, 10_000)
    os.close(terminal)


@pytest.mark.parametrize("args", [["--help"], ["--version"], ["train", "--help"]])
def test_help_loads_no_heavy_package(args):
    command = [sys.executable, "-X", "importtime", *SIE[1:], *args]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(("Usage: sie", "sie 0"))
    assert not {"numpy", "numba", "rich"} & set(done.stderr.split())
