import os
import subprocess
import sys

from sie.settings import ENGINES


def sie(*arguments, before="", **variables):
    command = [sys.executable, "-c", f"{before}\nfrom sie.cli import main; main()", *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_after_sie_compile_no_engine_compiles_anything(demo, tmp_path):
    cache, model = tmp_path / "cache", tmp_path / "model.sie"

    def run(*arguments):
        done = sie(*arguments, NUMBA_CACHE_DIR=str(cache))
        assert done.returncode == 0, done.stderr
        return set(cache.rglob("*.kernel"))

    assert (compiled := run("compile"))
    for engine in ENGINES:
        for data in ("train.conll", "train.jsonl"):
            run("train", demo / data, "--engine", engine, "-o", model)
        assert run("tag", model, demo / "texts", "-o", tmp_path / f"{engine}.conll") == compiled


def test_a_missing_package_is_named_in_one_line(demo, tmp_path):
    train = ["train", demo / "train.conll", "--engine", "svm", "-o", tmp_path / "model.sie"]
    done = sie(*train, before="import sys; sys.modules['sklearn'] = None")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "package sklearn, which is not installed" in done.stderr.splitlines()[-1]
