"""An engine needs a folder and a name, and nothing else."""

import subprocess
import sys

TOY = """
from dataclasses import dataclass

import numpy as np

from sie.data.spans import TokenSpans


@dataclass
class Options:
    word: str = "the"


@dataclass
class Toy:
    labels: list
    word: str
    columns = ()

    def find(self, tokens, floor=None):
        at = np.flatnonzero([word == self.word for word in tokens.words.strings()])
        label, confidence = np.zeros(len(at), np.int32), np.ones(len(at), np.float32)
        return TokenSpans(at, at + 1, label, tuple(self.labels), confidence)

    def state(self):
        return vars(self)


def train(data, settings, dev):
    given = {"dev": dev, "pos": "pos" in data.tokens.columns, "names": settings.gazetteers}
    label = "_".join(["toy", *(name for name in given if given[name])])
    return Toy([label], settings.applied_to(Options()).word)


def restore(state):
    return Toy(**state)
"""


def test_a_new_engine_works_in_python_on_the_command_line_and_in_the_workflow(
    tmp_path, project_in, copy_of_the_code, small_corpus
):
    home = copy_of_the_code(tmp_path / "code")
    (home / "sie/engines/toy").mkdir()
    (home / "sie/engines/toy/__init__.py").write_text(TOY)
    settings, last = home / "sie/settings.py", '    "baseline": (),\n'
    name = '    "toy": ("dev", "pos", "gazetteers"),\n'
    settings.write_text(settings.read_text().replace(last, last + name))

    config = small_corpus(tmp_path / "work") | {"toy": {"word": "in"}}
    config["corpora"]["mine"] |= {"dev": "test.conll", "gazetteers": {"PLACE": "places.txt"}}
    project = project_in(tmp_path / "work", config, home)
    project.environment["PYTHONPATH"] = str(home)
    (project / "places.txt").write_text("Leeds\n")

    def python(*args):
        command, environment = [sys.executable, *args], project.environment
        return subprocess.check_output(command, cwd=project.folder, env=environment, text=True)

    code = "import sie; print(sie.train('train.conll', engine='toy').predict([['in', 'the']]))"
    assert python("-c", code) == "[['O', 'B-toy']]\n"

    assert "toy" in python("-m", "sie", "train", "--help")
    python("-m", "sie", "train", "train.conll", "--engine", "toy", "-o", "toy.sie")
    python("-m", "sie", "tag", "toy.sie", "test.conll", "-o", "tagged.conll")
    assert "B-toy\n" in (project / "tagged.conll").read_text()

    project.run("results/mine/toy/scores.tsv")
    rows = map(str.split, (project / "results/mine/toy/predictions.conll").read_text().split("\n"))
    assert {row[0] for row in rows if "B-toy_dev_pos_names" in row} == {"in"}
