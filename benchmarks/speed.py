"""Every feature through every interface, at three sizes, beside its peer.

python benchmarks/speed.py [GROUP...] [--sizes 1|2|3] [--engines NAME...]
Only a run of everything is written to docs/speed.md; a part is printed.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import ROOT, SIE, corpus_file, publish, run
from raw_text import running_text
from samples import enlarged, sentences_of
from speed_peers import trials
from timing import Work

import sie
from sie.data.corpus import Corpus
from sie.settings import ENGINES

SIZES = ("10 sentences", "Usual", "Ten times")
PYTHON, COMMAND, WORKFLOW = "Python", "command", "workflow"
CRF, BYTES = "CRFsuite", "reading the bytes"
LONG = 25
"""Seconds of training beyond which an interface adds too little to be worth timing again."""


class Row(NamedTuple):
    feature: str
    interface: str
    seconds: float
    peer: str
    peer_seconds: float


class Peer(NamedTuple):
    """The seconds of the work itself, and of the whole command that does it once."""

    work: float
    command: float


def command(*arguments: object, cwd: Path | None = None) -> float:
    """The time of a `sie` command, or the better of two if it is short."""
    first = run(*SIE, *arguments, cwd=cwd).seconds
    return first if first > 1 else min(first, run(*SIE, *arguments, cwd=cwd).seconds)


@cache
def peer(*arguments: object) -> Peer:
    whole = run(sys.executable, ROOT / "benchmarks" / "speed_peers.py", *arguments)
    work, repeats = map(float, whole.stdout.split())
    return Peer(work, whole.seconds - repeats)


class Data:
    """One corpus in its own folder. What a row needs is made when it is first asked for."""

    def __init__(self, folder: Path, corpus: Corpus, teacher: "Data | None" = None) -> None:
        folder.mkdir()
        self.folder, self.corpus, self.teacher = folder, corpus, teacher or self
        self.is_small = len(corpus.tokenised.sentences) <= 11
        self.file = folder / "data.conll"
        sie.write(corpus, self.file)
        self.bytes = self.best(self.file.read_bytes)
        self.long: set[str] = set()
        self._models: dict[str, Path] = {}

    def best(self, work: Work) -> float:
        if self.is_small:  # The smallest size comes first, and loads what the others use.
            work()
        return min(trials(work))

    def train(self, engine: str) -> None:
        self._models[engine] = self.folder / f"{engine}.sie"
        sie.train(self.file, engine=engine, threads=1).save(self._models[engine])

    def model(self, engine: str = "joint") -> Path:
        if engine not in self._models:
            self.train(engine)
        return self._models[engine]

    @cached_property
    def crf_training(self) -> Peer:
        return peer("train", self.file, self.folder / "model.crfsuite")

    @property
    def crf_model(self) -> Path:
        assert self.crf_training
        return self.folder / "model.crfsuite"

    @property
    def crf_tagging(self) -> Peer:
        return peer("tag", self.teacher.crf_model, self.file)

    @cached_property
    def tagger(self) -> sie.Model:
        return sie.load(self.teacher.model())

    @cached_property
    def sentences(self) -> list[list[str]]:
        return sentences_of(self.corpus)

    @cached_property
    def texts(self) -> list[str]:
        return running_text(self.corpus, "jnlpba").texts()

    @cached_property
    def text_file(self) -> Path:
        lines = "".join(json.dumps({"text": text}) + "\n" for text in self.texts)
        (path := self.folder / "texts.jsonl").write_text(lines)
        return path

    @cached_property
    def predicted(self) -> Path:
        sie.write(self.tagger.annotate(self.corpus), path := self.folder / "predicted.conll")
        return path


def formats(data: Data, _: list[str]) -> Iterator[Row]:
    from formats import measure

    (scratch := data.folder / "formats").mkdir()
    for name, seconds, other, other_seconds in measure(data.file, scratch):
        yield Row(name.capitalize(), PYTHON, seconds, other, other_seconds)
    source = scratch / "marked.conll"  # left by `measure`, with the marks that spaCy needs
    theirs = run(sys.executable, "-m", "spacy", "convert", source, scratch, "-c", "ner").seconds
    for suffix in ("jsonl", "spacy"):
        seconds = command("convert", source, scratch / f"converted.{suffix}")
        yield Row(f"Convert columns to .{suffix}", COMMAND, seconds, "spacy convert", theirs)


def tokeniser(data: Data, _: list[str]) -> Iterator[Row]:
    import spacy

    ours, theirs, texts = data.tagger.tokeniser, spacy.blank("en").tokenizer, data.texts
    seconds = data.best(lambda: ours.split(Corpus.from_texts(texts)))
    yield Row("Tokenise", PYTHON, seconds, "spaCy", data.best(lambda: list(theirs.pipe(texts))))


def training(data: Data, engines: list[str]) -> Iterator[Row]:
    crf = data.crf_training
    for engine in engines:
        name = f"Train `{engine}`"
        seconds = data.best(lambda engine=engine: data.train(engine))
        yield Row(name, PYTHON, seconds, CRF, crf.work)
        if seconds > LONG and len(data.corpus) > len(data.teacher.corpus):
            data.long.add(engine)
            continue
        options = ["-o", data.folder / "other.sie", "--engine", engine, "--threads", 1]
        yield Row(name, COMMAND, command("train", data.file, *options), CRF, crf.command)


def tagging(data: Data, engines: list[str]) -> Iterator[Row]:
    crf, sentences, texts = data.crf_tagging, data.sentences, data.texts
    for engine in engines:
        model = sie.load(path := data.teacher.model(engine))
        name = f"Tag tokens, `{engine}`"
        yield Row(name, PYTHON, data.best(lambda m=model: m.predict(sentences)), CRF, crf.work)
        name = f"Tag raw text, `{engine}`"
        yield Row(name, PYTHON, data.best(lambda m=model: list(m.tag_many(texts))), CRF, crf.work)
        options = ["-o", data.folder / "found.jsonl", "--threads", 1]
        yield Row(name, COMMAND, command("tag", path, data.text_file, *options), CRF, crf.command)


def loading(data: Data, engines: list[str]) -> Iterator[Row]:
    for engine in engines:
        seconds = data.best(lambda path=data.model(engine): sie.load(path))  # noqa: B008
        yield Row(f"Load `{engine}`", PYTHON, seconds, CRF, peer("load", data.crf_model).work)


def scoring(data: Data, _: list[str]) -> Iterator[Row]:
    from sie.scoring import score

    seqeval, predicted = peer("score", data.file, data.predicted), sie.read(data.predicted)
    yield Row(
        "Score", PYTHON, data.best(lambda: score(data.corpus, predicted)), "seqeval", seqeval.work
    )
    seconds = command("score", data.file, data.predicted)
    yield Row("Score", COMMAND, seconds, "seqeval", seqeval.command)


def reports(data: Data, _: list[str]) -> Iterator[Row]:
    from sie.crossval import cross_validate
    from sie.inspection import inspect
    from sie.report.evaluation import write_report

    page, model = data.folder / "page.html", data.tagger
    for name, work, arguments in [
        (
            "Evaluate, with the report",
            lambda: write_report(model, sie.read(data.file), page),
            ["evaluate", data.teacher.model(), data.file, "--report", page],
        ),
        ("Inspect", lambda: inspect(data.file), ["inspect", data.file]),
        (
            "Cross-validate, 2 folds",
            lambda: cross_validate(data.file, 2, threads=1),
            ["cv", data.file, "--folds", 2, "--threads", 1],
        ),
    ]:
        yield Row(name, PYTHON, data.best(work), BYTES, data.bytes)
        yield Row(name, COMMAND, command(*arguments), BYTES, data.bytes)


def ecosystem(data: Data, _: list[str]) -> Iterator[Row]:
    import spacy

    from sie.sklearn import EntityTagger

    crf, estimator = data.crf_tagging.work, EntityTagger()
    estimator.fit(data.teacher.sentences, data.tagger.predict(data.teacher.sentences))
    seconds = data.best(lambda: estimator.predict(data.sentences))
    yield Row("Tag tokens, scikit-learn", PYTHON, seconds, CRF, crf)
    nlp = spacy.blank("en")
    docs = list(nlp.pipe(data.texts))
    component = nlp.add_pipe("sie", config={"model": str(data.teacher.model()), "overwrite": True})
    yield Row(
        "Tag spaCy documents", PYTHON, data.best(lambda: list(component.pipe(docs))), CRF, crf
    )


def workflow(data: Data, engines: list[str]) -> Iterator[Row]:
    (folder := data.folder / "workflow").mkdir()
    config = {
        "corpora": {"mine": {"train": str(data.file), "test": str(data.teacher.file)}},
        "collections": {"news": {"model": str(data.teacher.model()), "input": str(data.text_file)}},
    }
    (folder / "config.yaml").write_text(json.dumps(config))

    def make(target: str) -> float:
        return run(*SIE, "run", target, "--cores", 2, "--quiet", "all", cwd=folder).seconds

    crf = data.crf_training.command + data.teacher.crf_tagging.command
    for engine in [name for name in engines if name not in {*data.long, "baseline"}] or ["joint"]:
        shutil.rmtree(folder / "results", ignore_errors=True)
        target = f"results/mine/{'or_0.025' if engine == 'svm' else engine}/scores.tsv"
        yield Row(f"Train, tag and score `{engine}`", WORKFLOW, make(target), CRF, crf)
    (empty := data.folder / "empty").mkdir()
    (empty / "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
    idle = run(sys.executable, "-m", "snakemake", "--cores", 2, "--quiet", "all", cwd=empty).seconds
    yield Row("Nothing to do", WORKFLOW, make(target), "an empty Snakefile", idle)
    seconds = make("results/collections/news.jsonl")
    yield Row("Tag a collection", WORKFLOW, seconds, CRF, data.crf_tagging.command)


def cold(data: Data, _: list[str]) -> Iterator[Row]:
    """Compiling takes as long whatever the input, so only the smallest is timed."""
    if not data.is_small:
        return
    for name, arguments, crf in [
        ("train", [data.file, "-o", data.folder / "other.sie"], data.crf_training),
        ("tag", [data.teacher.model(), data.text_file], data.crf_tagging),
    ]:
        empty = f"NUMBA_CACHE_DIR={data.folder / f'kernels-{name}'}"
        seconds = run("env", empty, *SIE, name, *arguments).seconds
        yield Row(f"First `sie {name}`, compiling", COMMAND, seconds, CRF, crf.command)
        warm = min(run("env", empty, *SIE, name, *arguments).seconds for _ in range(3))
        yield Row(f"A later `sie {name}`", COMMAND, warm, "the first run", seconds)


GROUPS = [
    formats,
    tokeniser,
    training,
    tagging,
    loading,
    scoring,
    reports,
    ecosystem,
    workflow,
    cold,
]


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 1 else (1000 * seconds, "ms")
    return f"{float(f'{value:.2g}'):g} {unit}"


def line(rows: list[Row]) -> list[str]:
    """A feature's row of the table, from its measurement at each size."""
    cells = [""] * (len(SIZES) + 1)
    for size, (_, _, seconds, peer, other) in enumerate(rows):
        ratio = f" ({float(f'{other / seconds:.2g}'):g}×)" if peer != BYTES else ""
        cells[size] = f"{duration(seconds)} / {duration(other)}{ratio}"
    if len(rows) == len(SIZES):
        cells[-1] = f"{rows[-1].seconds / rows[-2].seconds:.1f}"
    return [rows[0].feature, rows[0].interface, rows[0].peer, *cells]


def main() -> None:
    groups = {group.__name__: group for group in GROUPS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(groups))
    parser.add_argument("--sizes", type=int, choices=(1, 2, 3), default=3, help="smallest first")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    given = parser.parse_args()
    if unknown := set(given.groups) - set(groups):
        parser.error(f"there is no group {unknown.pop()!r}: use {', '.join(groups)}")

    usual, other = (sie.read(corpus_file("jnlpba", split)) for split in ("test", "train"))
    corpora = [usual.take_sentences(np.arange(10)), usual, enlarged(usual, 10)][: given.sizes]
    table: dict[tuple[str, str], list[Row]] = {}
    with tempfile.TemporaryDirectory() as name:
        teacher = Data(Path(name) / "teacher", other.take_documents(np.arange(len(usual))))
        for size, corpus in zip(SIZES, corpora, strict=False):
            data = Data(Path(name) / size, corpus, teacher)
            for group in given.groups or groups:
                for row in groups[group](data, given.engines):
                    print(size, *line([row])[:4], sep=" | ", file=sys.stderr, flush=True)
                    table.setdefault(row[:2], []).append(row)
    lines = list(map(line, table.values()))
    if sys.argv[1:]:
        print("\n".join(" | ".join(cells) for cells in lines))
    else:
        publish("speed.md", "speed", ["Feature", "Through", "Beside", *SIZES, "Growth"], lines)


if __name__ == "__main__":
    main()
