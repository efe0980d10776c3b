"""The adaboost engine beside CRFsuite's usual trainer, on Dutch."""

import tempfile
from functools import partial
from pathlib import Path

from common import SIE, baseline, corpus_file, publish, run, seconds
from samples import sentences_of

import sie

SYSTEMS = {"adaboost": [], "adaboost_or_0.01": ["--filter", "or", "--epsilon", "0.01"]}


def ours(train: Path, test: Path, options: list[str], path: Path) -> list[str]:
    training = run(*SIE, "train", train, "-o", path, "--engine=adaboost", "--threads=2", *options)
    model, gold = sie.load(path), sie.read(test)
    tokens = gold.tokenised
    sentences = sentences_of(gold)
    model.predict(sentences[:10])
    rate = len(tokens) / seconds(partial(model.predict, sentences))
    return cells(model.evaluate(gold).micro.f1, training.seconds, rate)


def cells(f1: float, training: float, rate: float) -> list[str]:
    return [f"{f1:.2f}", f"{training:.1f} s", f"{rate:,.0f}"]


def main(path: Path) -> None:
    train, dev, test = (corpus_file("conll2002-nl", split) for split in ("train", "dev", "test"))
    run(*SIE, "train", dev, "-o", path, "--engine=adaboost")  # Compiles the kernels.
    peer = baseline(train, test, "lbfgs", pos=True)
    rows = [["CRFsuite", *cells(peer["f1"], peer["train_seconds"], peer["tokens_per_second"])]]
    rows += [[f"`{name}`", *ours(train, test, options, path)] for name, options in SYSTEMS.items()]
    publish("adaboost", ["Dutch", "F1", "Training", "Tokens a second"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "model.sie"))
