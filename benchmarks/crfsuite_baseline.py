#!/usr/bin/env python3
"""The CRFsuite baseline: trains on one column file, tags another, prints figures as JSON.

Usage: crfsuite_baseline.py TRAIN TEST [--algorithm ap|lbfgs] [--pos]
Needs python-crfsuite. `ap` (averaged perceptron) is its fastest trainer, `lbfgs` its usual one.
Training time runs from the file to the saved model; tagging time from token lists to tags.
"""

import argparse
import json
import re
import resource
import tempfile
from functools import cache
from pathlib import Path

import pycrfsuite
from timing import timed

TRAINERS = {
    "ap": {"max_iterations": 10},
    "lbfgs": {"c1": 0.1, "c2": 0.1, "max_iterations": 100},
}
Sentence = list[list[str]]


def read(path: Path) -> list[Sentence]:
    """Returns sentences as rows of columns: the word first, the tag last."""
    sentences: list[Sentence] = [[]]
    for line in path.read_text(encoding="utf-8").split("\n"):
        row = line.split()
        if row and not row[0].startswith(("-DOCSTART-", "###MEDLINE")):
            sentences[-1].append(row)
        elif sentences[-1]:
            sentences.append([])
    return [sentence for sentence in sentences if sentence]


def spans(tags: list[str]) -> set[tuple[int, int, str]]:
    """Reads IOB1 or IOB2 tags the way the CoNLL scorer does."""
    found, start, label = set(), 0, ""
    for i, tag in enumerate([*tags, "O"]):
        if label and tag != f"I-{label}":
            found.add((start, i, label))
            label = ""
        if tag != "O" and not label:
            start, label = i, tag[2:]
    return found


def iob2(sentence: Sentence) -> list[str]:
    tags = ["O"] * len(sentence)
    for start, end, label in spans([row[-1] for row in sentence]):
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags


@cache
def shape(word: str) -> str:
    coarse = "".join(
        "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", coarse)


def features(sentence: Sentence, pos: bool) -> list[list[str]]:
    words = ["<s>"] * 2 + [row[0] for row in sentence] + ["</s>"] * 2
    tags = ["<s>"] * 2 + [row[1] for row in sentence] + ["</s>"] * 2 if pos else []
    lower = [word.lower() for word in words]
    rows = []
    for i in range(2, len(words) - 2):
        row = [
            "bias",
            f"w={words[i]}",
            f"l2={lower[i - 1]}|{lower[i]}",
            f"r2={lower[i]}|{lower[i + 1]}",
        ]
        for n in range(1, 5):
            row += [f"p{n}={lower[i][:n]}", f"s{n}={lower[i][-n:]}"]
        for d in range(-2, 3):
            row += [f"l{d}:{lower[i + d]}", f"h{d}:{shape(words[i + d])}"]
            if pos:
                row.append(f"t{d}:{tags[i + d]}")
        rows.append(row)
    return rows


def train(data: Path, model: str, algorithm: str = "ap", pos: bool = False) -> None:
    trainer = pycrfsuite.Trainer(algorithm, TRAINERS[algorithm], verbose=False)
    for sentence in read(data):
        trainer.append(features(sentence, pos), iob2(sentence))
    trainer.train(model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--algorithm", choices=TRAINERS, default="ap")
    parser.add_argument("--pos", action="store_true", help="the second column holds POS tags")
    args = parser.parse_args()
    if args.pos and len(read(args.test)[0][0]) < 3:
        parser.error("--pos needs three columns: word, POS, tag")

    with tempfile.TemporaryDirectory() as folder:
        model = f"{folder}/model.crfsuite"
        _, train_seconds = timed(lambda: train(args.train, model, args.algorithm, args.pos))

        test = read(args.test)
        tagger = pycrfsuite.Tagger()
        tagger.open(model)
        predicted, tag_seconds = timed(lambda: [tagger.tag(features(s, args.pos)) for s in test])

    gold = {(i, *span) for i, sentence in enumerate(test) for span in spans(iob2(sentence))}
    found = {(i, *span) for i, tags in enumerate(predicted) for span in spans(tags)}
    print(
        json.dumps(
            {
                "f1": round(200 * len(gold & found) / (len(gold) + len(found)), 2),
                "train_seconds": round(train_seconds, 2),
                "tokens_per_second": round(sum(map(len, test)) / tag_seconds),
                "peak_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
            }
        )
    )


if __name__ == "__main__":
    main()
