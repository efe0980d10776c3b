import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import sie as package
from sie.settings import ENGINES


def sie(*arguments, before="", **variables):
    command = [sys.executable, "-c", f"{before}\nfrom sie.cli import main; main()", *arguments]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_after_sie_compile_no_engine_compiles_anything(demo, tmp_path):
    cache, model = tmp_path / "cache", tmp_path / "model.sie"

    def run(*arguments):
        done = sie(*arguments, NUMBA_CACHE_DIR=str(cache), XDG_CACHE_HOME=str(tmp_path / "user"))
        assert done.returncode == 0, done.stderr
        return set(cache.rglob("*.kernel"))

    compiled = run("compile")
    source = "".join(path.read_text() for path in Path(package.__file__).parent.rglob("*.py"))
    kernels = Counter(re.findall(r"^@\w*kernel\ndef (\w+)", source, re.MULTILINE))
    assert kernels and not kernels - Counter(entry.name.partition("-")[0] for entry in compiled)
    assert not list((tmp_path / "user").rglob("vectors/*"))
    for engine in ENGINES:
        for data in ("train.conll", "train.jsonl"):
            run("train", demo / data, "--engine", engine, "-o", model)
        assert run("tag", model, demo / "texts", "-o", tmp_path / f"{engine}.conll") == compiled
    (tmp_path / "words.vec").write_text("2 3\nLeeds 1 2 3\nthe 3 1 2\n")
    run("train", demo / "train.conll", "--vectors", tmp_path / "words.vec", "-o", model)
    assert run("tag", model, demo / "texts") == compiled


def test_a_missing_package_is_named_in_one_line(demo, tmp_path):
    train = ["train", demo / "train.conll", "--engine", "svm", "-o", tmp_path / "model.sie"]
    done = sie(*train, before="import sys; sys.modules['sklearn'] = None")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "package sklearn, which is not installed" in done.stderr.splitlines()[-1]
