from typing import NamedTuple

import pytest

from sie.cli import execute


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def sie(capfd, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*args):
        capfd.readouterr()
        return Result(execute(list(map(str, args))), *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def model(demo, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "demo.sie"
    assert execute(["train", str(demo / "train.jsonl"), "-o", str(path)]) == 0
    return path
