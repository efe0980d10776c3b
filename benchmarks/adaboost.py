"""The adaboost engine beside CRFsuite, and its trees beside LightGBM's. Writes docs/adaboost.md.

Usage: python benchmarks/adaboost.py [systems] [trees]
"""

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from common import SIE, baseline, corpus_file, publish, run, seconds
from samples import sentences_of

import sie
from sie.data.examples import Examples
from sie.engines.adaboost import recognition
from sie.engines.adaboost.learning import learn
from sie.settings import Settings

CORPORA = {"Dutch": "conll2002-nl", "Spanish": "conll2002-es"}
SYSTEMS = {"adaboost": [], "adaboost_or_0.01": ["--filter", "or", "--epsilon", "0.01"]}
ROUNDS = 30


def ours(train: Path, test: Path, options: list[str], path: Path) -> list[str]:
    training = run(*SIE, "train", train, "-o", path, "--engine=adaboost", "--threads=2", *options)
    model, gold = sie.load(path), sie.read(test)
    tokens = gold.tokenised
    sentences = sentences_of(gold)
    model.predict(sentences[:10])
    skipped = model.engine.recogniser.features.stop_words.find(tokens.words.keys()) >= 0
    return [
        f"{model.evaluate(gold).micro.f1:.2f}",
        f"{training.seconds:.1f}",
        f"{len(tokens) / seconds(partial(model.predict, sentences)):,.0f}",
        f"{training.peak_mib:,.0f}",
        f"{skipped.mean():.0%}",
    ]


def systems() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.sie")
        # Compiles the kernels, as happens once after an install.
        run(*SIE, "train", corpus_file("conll2002-nl", "dev"), "-o", path, "--engine=adaboost")
        for name, corpus in CORPORA.items():
            train, test = corpus_file(corpus, "train"), corpus_file(corpus, "test")
            peer = baseline(train, test, "lbfgs", pos=True)
            figures = f"{peer['f1']:.2f}", f"{peer['train_seconds']:.1f}"
            sizes = f"{peer['tokens_per_second']:,}", f"{peer['peak_mib']:,}"
            rows.append([name, "CRFsuite, `lbfgs`", *figures, *sizes, ""])
            for system, options in SYSTEMS.items():
                rows.append([name, f"`{system}`", *ours(train, test, options, path)])
    header = ["Corpus", "System", "Test F1", "Training, s", "Tokens a second", "Peak MiB"]
    publish("adaboost.md", "systems", [*header, "Test tokens skipped"], rows)


def trees() -> None:
    import lightgbm
    from scipy.sparse import csr_matrix

    # LightGBM's set-up grows with rows times features, and takes minutes on the training split.
    corpus = sie.read(corpus_file("conll2002-nl", "dev"))
    task = recognition.prepare(Examples(corpus.tokenised, corpus.token_spans()), Settings(), None)
    learn([replace(task, rounds=1)], 1)
    offsets, items = task.matrix.rows
    matrix = csr_matrix((np.ones(len(items), np.float32), items, offsets), task.matrix.shape)
    quiet = {"objective": "binary", "verbose": -1}
    data = lightgbm.Dataset(matrix, task.targets[0] == 0, params=quiet).construct()
    rows = []
    for depth, threads in [(2, 1), (4, 1), (4, 2)]:
        shape = {"max_depth": depth, "num_leaves": 2**depth, "num_threads": threads}
        peer = 0.0
        for target in task.targets:
            booster = lightgbm.Booster(quiet | shape, data.set_label(target == 0))
            peer += sum(seconds(booster.update) for _ in range(ROUNDS))
        sized = replace(task, depth=depth, rounds=ROUNDS)
        exhaustive = replace(sized, options=replace(task.options, sample=0))
        times = [
            peer,
            seconds(partial(learn, [sized], threads)),
            seconds(partial(learn, [exhaustive], threads)),
        ]
        per_tree = [f"{1000 * spent / ROUNDS / len(task.targets):.1f}" for spent in times]
        rows.append([depth, threads, *per_tree, f"{peer / times[1]:.0f}"])
    header = ["Depth", "Threads", "LightGBM, ms", "sie, ms", "sie with `sample=0`, ms"]
    publish("adaboost.md", "trees", [*header, "Times faster"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["systems", "trees"]:
        {"systems": systems, "trees": trees}[part]()
