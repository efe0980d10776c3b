"""The main jobs through Python, the command line and the workflow, on inputs of three sizes.

python benchmarks/speed.py
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import SIE, corpus_file, publish, rounded, run
from raw_text import running_text
from samples import enlarged
from timing import Work, times

import sie
from sie.data.corpus import Corpus


def best(work: Work) -> float:
    """Of the runs that fit in about half a second."""
    return min(times(work, most=20, patience=0.5))


def jobs(corpus: Corpus, other: Path, model: Path, folder: Path) -> Iterator[tuple[str, float]]:
    """Each job's seconds on `corpus`. `model` learnt from the documents in `other`."""
    data, texts = folder / "data.conll", running_text(corpus, "jnlpba").texts()
    sie.write(corpus, data)
    (folder / "texts.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts))
    config = {
        "corpora": {"mine": {"train": str(data), "test": str(other)}},
        "collections": {"news": {"model": str(model), "input": "texts.jsonl"}},
    }
    (folder / "config.yaml").write_text(json.dumps(config))

    def command(*arguments: object) -> float:
        """The better of two runs, if they are short."""
        first = run(*SIE, *arguments, cwd=folder).seconds
        return first if first > 1 else min(first, run(*SIE, *arguments, cwd=folder).seconds)

    def workflow(target: str) -> float:
        shutil.rmtree(folder / "results", ignore_errors=True)
        return run(*SIE, "run", target, "--cores", 2, "--quiet", "all", cwd=folder).seconds

    train, loaded = ["train", data, "-o", "new.sie", "--threads", 1], sie.load(model)
    tag = ["tag", model, "texts.jsonl", "-o", "found.jsonl", "--threads", 1]
    yield "Train: Python", best(lambda: sie.train(data, threads=1).save(folder / "new.sie"))
    yield "Train: command", command(*train)
    yield "Train: workflow", workflow("results/mine/joint/scores.tsv")
    yield "`svm`: command", command(*train, "--engine", "svm")
    yield "`svm`: workflow", workflow("results/mine/or_0.025/scores.tsv")
    yield "Tag: Python", best(lambda: list(loaded.tag_many(texts)))
    yield "Tag: command", command(*tag)
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels")):
        first = command(*tag)
    yield "Tag: command, first run", first
    yield "Tag: workflow", workflow("results/collections/news.jsonl")
    yield "`sie evaluate --report`", command("evaluate", model, data, "--report", "errors.html")
    yield "`sie convert` to brat", command("convert", data, "brat", "--to", "brat")


def main(folder: Path) -> None:
    usual, train = (sie.read(corpus_file("jnlpba", split)) for split in ("test", "train"))
    other, model = folder / "other.conll", folder / "model.sie"
    sie.write(train[: len(usual)], other)
    sie.train(other).save(model)
    sie.compile()
    columns = {}
    for corpus in (usual.take_sentences(np.arange(10)), usual, enlarged(usual, 10)):
        size = f"{len(corpus.tokenised):,} tokens"
        (folder / size).mkdir()
        columns[size] = dict(jobs(corpus, other, model, folder / size))
    rows = [
        [job, *(f"{rounded(column[job]):g}" for column in columns.values())]
        for job in columns[size]
    ]
    publish("speed", ["Seconds", *columns], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
