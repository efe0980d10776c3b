"""Models with an encoder, and their students.

Usage: encoder.py FOLDER [accuracy] [students] [speed] [--peer PYTHON]
FOLDER keeps the models that `accuracy` trains for `speed`. PYTHON has PyTorch,
transformers and seqeval.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import ROOT, SIE, corpora, publish, rounded, run, seconds
from samples import sentences_of
from timing import timed

import sie
from sie.data.corpus import Corpus
from sie.features.encoder.cache import Cache
from sie.features.encoder.encoding import key_of
from sie.features.encoder.model import Encoder
from sie.support.parallel import thread_map, usable_cores

ENGLISH, MANY = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
DUTCH = "conll2002-nl", "ned.train", "ned.testb", MANY
NCBI = "ncbi-disease", "train.tsv", "test.tsv", ENGLISH
SMALL = {
    "Dutch, 500 sentences": DUTCH,
    "NCBI disease, 500 sentences": NCBI,
    "CrossNER AI": ("crossner-ai", "train.txt", "test.txt", ENGLISH),
    "CrossNER science": ("crossner-science", "train.txt", "test.txt", ENGLISH),
}
WHOLE = {
    "Dutch": DUTCH,
    "Spanish": ("conll2002-es", "esp.train", "esp.testb", MANY),
    "NCBI disease": NCBI,
    "JNLPBA": ("jnlpba", "Genia4ERtask2.iob2", "Genia4EReval2.iob2", ENGLISH),
}
SETS = (
    SMALL | {"WNUT17": ("wnut17", "wnut17train.conll", "emerging.test.annotated", ENGLISH)} | WHOLE
)
WAYS = (
    "Plain",
    "With [`--encoder`](docs/train.md#use-an-encoder), a frozen transformer",
    "Plain, with that one as its [`--teacher`](docs/train.md#teach-a-fast-model)",
)
SAMPLE = 40  # One window in so many is timed, where all would take minutes.


def files(name: str, folder: Path) -> tuple[Path, Path, str]:
    """The training file, the test file and the encoder."""
    corpus, train, test, encoder = SETS[name]
    path = corpora() / corpus / train
    if name.endswith("500 sentences"):
        head, path = sie.read(path).take_sentences(np.arange(500)), folder / f"{corpus}500.conll"
        sie.write(head, path, overwrite=True)
    return path, corpora() / corpus / test, encoder


@contextmanager
def no_encodings() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, SIE_CACHE_DIR=empty):
        yield


def scored(model: sie.Model, test: Corpus, effort: str | None) -> tuple[float, float]:
    """F1, and the share of tokens encoded. Two models of one corpus share its test vectors."""
    encode, cache, sizes = Encoder.encode, Cache.of_user(), []

    def remembered(encoder: Encoder, window):
        key = key_of(encoder, window)
        sizes.append(len(window.pieces))
        if not (data := cache.get(key)):
            cache.put(key, data := encode(encoder, window).tobytes())
        return np.frombuffer(data, np.uint8).reshape(-1, encoder.width).copy()

    with cache, patch.object(Encoder, "encode", remembered):
        return model.evaluate(test, effort=effort).micro.f1, sum(sizes) / len(test.tokenised)


def accuracy(folder: Path, _: str) -> None:
    rows = []
    for name in SETS:
        train, test, encoder = files(name, folder)
        (model := sie.train(train, encoder=encoder)).save(folder / f"{name}.sie")
        results = [scored(model, sie.read(test), effort) for effort in ("fast", "auto", "full")]
        rows.append([name, *(f"{f1:.1f}" for f1, _ in results), f"{results[1][1]:.0%}"])
        print(name, results, flush=True)
    publish("encoder", ["F1", "`fast`", "`auto`", "`full`", "Tokens encoded"], rows)


def students(folder: Path, _: str) -> None:
    """Also the README's table, with each way's mean over the two sets."""
    rows, ways = [], []
    for name in list(SMALL)[:2]:
        train, test, encoder = files(name, folder)
        whole, gold = sie.read(corpora().joinpath(*SETS[name][:2])), sie.read(test)
        rest = whole.take_sentences(np.arange(500, len(whole.tokenised.sentences) - 1))
        (folder / "rest.txt").write_text("\n".join(rest.texts()), "utf-8")
        sie.train(train)  # Loads the kernels.
        plain = timed(partial(sie.train, train))
        with no_encodings():
            teacher = timed(partial(sie.train, train, encoder=encoder))
        teach = partial(sie.train, train, teacher=teacher[0], unlabelled=folder / "rest.txt")
        student, tokens = timed(teach), sentences_of(gold)
        turns = [
            [seconds(partial(model.predict, tokens)) for model, _ in (plain, student)]
            for _ in range(9)
        ]
        fast, taught = len(gold.tokenised) / np.min(turns, axis=0)
        some = tokens[:: SAMPLE // 4]
        slow = sum(map(len, some)) / seconds(partial(teacher[0].predict, some))
        f1 = [scored(model, gold, None)[0] for model, _ in (plain, teacher, student)]
        ways.append([f1, [plain[1], teacher[1], student[1]], [fast, slow, taught]])
        rows.append([name, f"{f1[-1]:.1f}", f"{taught / fast:.0%}"])
    publish("students", ["Student", "F1", "Speed against plain"], rows)
    rows = [
        [way, f"{f1:.0f}", f"{rounded(taken):g}", f"{rounded(rate):,.0f}"]
        for way, f1, taken, rate in zip(WAYS, *np.mean(ways, axis=0), strict=True)
    ]
    publish("ways", ["Model", "F1", "Seconds to train", "Tokens a second"], rows)


def speed(folder: Path, python: str) -> None:
    rows, output = [], folder / "timed.sie"
    for name in [*list(SMALL)[:2], *WHOLE]:
        train, test, encoder = files(name, folder)
        steps = run(python, ROOT / "benchmarks" / "transformer_steps.py", train, test, encoder)
        peer, command = json.loads(steps.stdout), [*SIE, "train", train, "-o", output]
        command += ["--encoder", encoder]
        if name in SMALL:
            with no_encodings():
                (taken, peak, _), tagging = run(*command), ""
        else:
            model, gold = sie.load(folder / f"{name}.sie"), sie.read(test)
            (taken, peak, _), own = run(*command), model.engine.encoder
            sample = own.windows(sie.read(train).tokenised)[::SAMPLE]
            own.encode(sample[0])
            taken += SAMPLE * seconds(
                lambda o=own, s=sample: thread_map(o.encode, s, usable_cores())
            )
            rate = len(gold.tokenised) / seconds(lambda m=model, g=gold: m.annotate(g))
            tagging = f"{rate:,.0f} ({rate / peer['tokens_per_second']:.1f}×)"
        training = f"{taken:.0f} ({peer['train_seconds'] / taken:.0f}×)"
        rows.append([name, training, f"{peak:,.0f}", f"{output.stat().st_size / 1e6:.0f}", tagging])
        print(rows[-1], flush=True)
    header = ["", "Seconds to train", "Peak MiB", "Model MB", "Tokens a second"]
    publish("encoder-speed", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--peer", default=sys.executable)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("SIE_CACHE_GB", "10")  # `speed` counts on what `accuracy` encoded.
    for part in (accuracy, students, speed):
        if part.__name__ in (args.parts or [part.__name__]):
            part(args.folder, args.peer)
