"""The peers of speed.py, each as a command that imports only what it needs.

Usage: speed_peers.py train DATA MODEL | tag MODEL DATA | load MODEL | score GOLD PREDICTED
It prints the best time of the work itself, and the time that went on repeating it.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import pycrfsuite
from crfsuite_baseline import TRAINERS, features, iob2, read

Work = Callable[[], object]


def times(work: Work) -> list[float]:
    """Repeats the work until it has taken half a second, at most 20 times."""
    taken: list[float] = []
    while sum(taken) < 0.5 and len(taken) < 20:
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return taken


def train(data: str, model: str) -> Work:
    def work() -> None:
        trainer = pycrfsuite.Trainer("ap", TRAINERS["ap"], verbose=False)
        for sentence in read(Path(data)):
            trainer.append(features(sentence, False), iob2(sentence))
        trainer.train(model)

    return work


def load(model: str) -> Work:
    return lambda: pycrfsuite.Tagger().open(model)


def tag(model: str, data: str) -> Work:
    tagger, sentences = pycrfsuite.Tagger(), read(Path(data))
    tagger.open(model)
    return lambda: [tagger.tag(features(sentence, False)) for sentence in sentences]


def score(*files: str) -> Work:
    from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

    tags = [[[row[-1] for row in sentence] for sentence in read(Path(file))] for file in files]
    return lambda: precision_recall_fscore_support(*tags, average=None, zero_division=0)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (train, load, tag, score)}
    taken = times(jobs[sys.argv[1]](*sys.argv[2:]))
    print(min(taken), sum(taken[1:]))
