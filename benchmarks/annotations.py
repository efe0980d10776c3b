"""What unopened rows and a label that came late cost, on Spanish.

python benchmarks/annotations.py [dev]    # with `dev`, scores on development data and only prints
"""

import logging
import sys
from collections.abc import Collection, Iterator
from dataclasses import replace
from statistics import mean

import numpy as np
from common import corpus_file, publish

import sie
from sie import Corpus
from sie.scoring import Scores

SAMPLES, FINISHED, OLD, NEW = 10, 200, 4500, 500

Result = tuple[str, float, float, float]
"""A case, and its F1: with the data taken as it stands, by default, and of the reference."""


def sentences(corpus: Corpus) -> Corpus:
    """A document a sentence."""
    documents = np.arange(len(corpus.tokenised.sentences))
    tokens = replace(corpus.tokenised, documents=documents, marked=True)
    return Corpus.from_tokens(tokens, corpus.token_spans())


def only(corpus: Corpus, labels: Collection[str]) -> Corpus:
    spans = corpus.spans.relabelled(tuple(sorted(labels)))
    return corpus.with_spans(spans.take(spans.label >= 0))


def unopened(rows: Corpus, finished: np.ndarray) -> Corpus:
    return rows.with_spans(rows.spans.take(np.repeat(finished, np.diff(rows.span_offsets()))))


def cases(corpus: Corpus, gold: Corpus) -> Iterator[Result]:
    def scores(*files: Corpus, missing: str = "auto") -> Scores:
        return sie.train(files, missing=missing).evaluate(gold, missing="negative")

    def compared(files: list[Corpus], reference: Corpus) -> list[Scores]:
        return [scores(*files, missing="negative"), scores(*files), scores(reference)]

    def means(name: str, runs: list[list[float]]) -> Result:
        negative, default, reference = map(mean, zip(*runs, strict=True))
        return name, negative, default, reference

    rows, random, labels = sentences(corpus), np.random.default_rng(0), set(corpus.spans.labels)
    samples = [rows[2 * FINISHED * n : 2 * FINISHED * (n + 1)] for n in range(SAMPLES)]
    for where, order in ("at the end", np.arange), ("scattered", random.permutation):
        runs = []
        for sample in samples:
            finished = order(len(sample)) < FINISHED
            alone = sample.take_documents(np.flatnonzero(finished))
            runs.append([s.micro.f1 for s in compared([unopened(sample, finished)], alone)])
        yield means(f"Unopened rows {where}", runs)

    old, new = (corpus.take_sentences(range(*edges)) for edges in ((OLD,), (OLD, OLD + NEW)))
    whole, added, others = scores(corpus.take_sentences(range(OLD + NEW))), [], []
    for label in sorted(labels):
        found = compared([only(old, labels - {label}), new], new)
        added.append([s[label].f1 for s in found])
        others.append([mean(s[own].f1 for own in labels - {label}) for s in (*found[:2], whole)])
    yield means("A new label: that label", added)
    yield means("A new label: the old ones", others)


def main(split: str = "test") -> None:
    logging.disable(logging.WARNING)
    data = (sie.read(corpus_file("conll2002-es", part)) for part in ("train", split))
    rows = [[case, *(f"{value:.1f}" for value in f1)] for case, *f1 in cases(*data)]
    header = ["Spanish F1", "`--missing negative`", "Default", "Reference"]
    publish("annotations" if split == "test" else "annotations-dev", header, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
