"""The default engine beside CRFsuite's fastest trainer: speed, memory, and the F1 of each way.

python benchmarks/headline.py [--megabytes 100]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from common import (
    SIE,
    SPLITS,
    baseline,
    corpus_file,
    publish,
    publish_by_corpus,
    rounded,
    run,
    seconds,
)
from crfsuite_baseline import spans
from raw_text import running_text, varied_texts
from samples import sentences_of

import sie
from sie.data.corpus import Corpus

TEXTS_A_BATCH = 500
ROUNDS = 3
"""A shared machine's speed drifts by a third, so each side's best round counts."""


class Result(NamedTuple):
    """Rates are in tokens a second, and memory is in MiB."""

    peer: dict[str, float]
    training: float
    memory: float
    predict_rate: float
    single_rate: float
    command_rate: float
    predict_f1: float
    command_f1: float

    def faster(self, rate: float) -> float:
        return rate / self.peer["tokens_per_second"]

    def cells(self) -> dict[str, str]:
        def beside(rate: float) -> str:
            return f"{rate / 1000:,.0f} ({self.faster(rate):.1f}×)"

        peer_training = self.peer["train_seconds"]
        return {
            "Seconds to train: CRFsuite": f"{peer_training:.1f}",
            "`sie`": f"{self.training:.2f} ({peer_training / self.training:.1f}×)",
            "Peak MiB: CRFsuite": f"{self.peer['peak_mib']:.0f}",
            "`sie train`": f"{self.memory:.0f}",
            "Thousand tokens a second: CRFsuite": f"{self.peer['tokens_per_second'] / 1000:.0f}",
            "`predict`": beside(self.predict_rate),
            "`predict`, a sentence a call": beside(self.single_rate),
            "`sie tag`": beside(self.command_rate),
            "F1: CRFsuite": f"{self.peer['f1']:.1f}",
            "`predict`, either way": f"{self.predict_f1:.1f}",
            "`sie tag`, raw text": f"{self.command_f1:.1f}",
        }


def f1_of_tags(test: Corpus, predicted: list[list[str]]) -> float:
    gold = {(start, end, label) for start, end, label, *_ in test.token_spans()}
    found = {
        (first + start, first + end, label)
        for first, tags in zip(test.tokenised.sentences.tolist(), predicted, strict=False)
        for start, end, label in spans(tags)
    }
    return 200 * len(gold & found) / (len(gold) + len(found))


def tokens_in(texts: list[str], model: sie.Model) -> int:
    starts = range(0, len(texts), TEXTS_A_BATCH)
    batches = (Corpus.from_texts(texts[at : at + TEXTS_A_BATCH]) for at in starts)
    return sum(len(model.tokeniser.split(batch).tokenised) for batch in batches)


def measure(name: str, texts: list[str], folder: Path) -> Result:
    train, path = corpus_file(name, "train"), folder / "model.sie"
    peer, test = baseline(train, corpus_file(name, "test")), sie.read(corpus_file(name, "test"))
    numba = run(sys.executable, "-c", "import numba").peak_mib
    memory = run(*SIE, "train", train, "-o", path, "--threads", 2).peak_mib - numba
    training = seconds(lambda: sie.train(train, threads=2).save(path), 3)
    sentences, other = sentences_of(test), sentences_of(sie.read(train))[:100]

    def rate(batches: list[list[list[str]]]) -> float:
        model = sie.load(path)  # Anew, so that nothing is left from an earlier look at the test.
        model.predict(other)
        return len(test.tokenised) / seconds(lambda: [model.predict(batch) for batch in batches])

    predict_rate, single_rate = rate([sentences]), rate([[sentence] for sentence in sentences])
    model, command = sie.load(path), tag_command(folder, "texts.txt")
    return Result(
        peer=peer,
        training=training,
        memory=memory,
        predict_rate=predict_rate,
        single_rate=single_rate,
        command_rate=tokens_in(texts, model) / run(*command).seconds,
        predict_f1=f1_of_tags(test, model.predict(sentences)),
        command_f1=model.evaluate(running_text(test, name)).micro.f1,
    )


def best_of(rounds: list[Result]) -> Result:
    peers = [result.peer for result in rounds]
    peer = peers[0] | {
        "train_seconds": min(peer["train_seconds"] for peer in peers),
        "tokens_per_second": max(peer["tokens_per_second"] for peer in peers),
    }
    return rounds[0]._replace(
        peer=peer,
        training=min(result.training for result in rounds),
        memory=max(result.memory for result in rounds),
        predict_rate=max(result.predict_rate for result in rounds),
        single_rate=max(result.single_rate for result in rounds),
        command_rate=max(result.command_rate for result in rounds),
    )


def tag_command(folder: Path, input: str) -> list[object]:
    options = ["--from", "lines", "-o", folder / "found.jsonl", "--overwrite", "--threads", 1]
    return [*SIE, "tag", folder / "model.sie", folder / input, *options]


def compile_kernels(folder: Path, text: str) -> None:
    """As happens once after an install."""
    model = sie.train(corpus_file("ncbi-disease", "dev"), threads=2)
    model.save(folder / "model.sie")
    model.predict([text.split()])
    (folder / "one.txt").write_text(text, "utf-8")
    run(*tag_command(folder, "one.txt"))


def publish_summary(results: list[Result]) -> None:
    """The README's table: each way's mean F1 and the range of its speeds."""
    ways = {
        "CRFsuite, token lists": [
            (r.peer["f1"], r.peer["tokens_per_second"], r.peer["train_seconds"]) for r in results
        ],
        "`Model.predict`, token lists": [
            (r.predict_f1, r.predict_rate, r.training) for r in results
        ],
        "`sie tag`, raw text": [(r.command_f1, r.command_rate, r.training) for r in results],
    }
    rows = []
    for title, figures in ways.items():
        f1, rates, training = zip(*figures, strict=True)
        speed = " to ".join(f"{rounded(rate):,.0f}" for rate in (min(rates), max(rates)))
        rows.append(
            [title, f"{mean(f1):.1f}", speed, f"{min(training):.1f} to {max(training):.1f}"]
        )
    publish("summary", ["", "Mean F1", "Tokens a second", "Seconds to train"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100, help="of text for `sie tag`")
    texts = list(varied_texts(parser.parse_args().megabytes * 10**6))
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("texts.txt").write_text("\n".join(texts), "utf-8")
        compile_kernels(folder, texts[0])
        results = {
            corpus: best_of([measure(corpus, texts, folder) for _ in range(ROUNDS)])
            for corpus in SPLITS
        }
    publish_by_corpus("headline", {corpus: result.cells() for corpus, result in results.items()})
    publish_summary(list(results.values()))


if __name__ == "__main__":
    main()
