"""The peers of speed.py, each as a command that imports only what it needs.

Usage: speed_peers.py train DATA MODEL | tag MODEL DATA | load MODEL | score GOLD PREDICTED
It prints the best time of the work itself, and the time that went on repeating it.
"""

import sys
from pathlib import Path

import crfsuite_baseline
import pycrfsuite
from crfsuite_baseline import features, read
from timing import Work, times


def trials(work: Work) -> list[float]:
    """How sie and its peers are both timed."""
    return times(work, most=20, patience=0.5)


def train(data: str, model: str) -> Work:
    return lambda: crfsuite_baseline.train(Path(data), model)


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
    taken = trials(jobs[sys.argv[1]](*sys.argv[2:]))
    print(min(taken), sum(taken[1:]))
