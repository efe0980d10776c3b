"""The joint engine beside CRFsuite, and on request spaCy. Writes the tables of docs/benchmarks.md.

Usage: joint.py [accuracy] [small] [speed] [scale] [filters] [--spacy CORPUS...]
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean, median

import numpy as np
from common import SIE, SPLITS, baseline, corpus_file, publish, run, seconds
from samples import enlarged, sentences_of

import sie
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.scoring import score

PAGE = "benchmarks.md"
SEEDS = (0, 1, 2)
SIZES = (200, 500, 2000)
ENGLISH, MANY = "google-bert/bert-base-cased", "google-bert/bert-base-multilingual-cased"
LANGUAGES = {"jnlpba": "en", "conll2002-nl": "nl", "conll2002-es": "es", "ncbi-disease": "en"}
VECTORS = {name: ENGLISH if code == "en" else MANY for name, code in LANGUAGES.items()}
SCRATCH = tempfile.TemporaryDirectory()


def scratch(name: str) -> Path:
    return Path(SCRATCH.name) / name


@cache
def split(name: str, part: str) -> Corpus:
    return sie.read(corpus_file(name, part))


def train_and_dev(name: str) -> tuple[Corpus, Corpus]:
    train = split(name, "train")
    if "dev" in SPLITS[name]:
        return train, split(name, "dev")
    first, last = np.split(np.arange(len(train)), [len(train) * 4 // 5])
    return train.take_documents(first), train.take_documents(last)


def best_peer(name: str, train: Path) -> float:
    test, pos = corpus_file(name, "test"), LANGUAGES[name] != "en"
    return max(baseline(train, test, trainer, pos)["f1"] for trainer in ("ap", "lbfgs"))


def models(train: Path, vectors: str | None = None) -> list[sie.Model]:
    return [sie.train(train, seed=seed, vectors=vectors) for seed in SEEDS]


def f1(trained: list[sie.Model], test: Corpus) -> float:
    return mean(model.evaluate(test).micro.f1 for model in trained)


def publish_by_corpus(table: str, columns: list[dict[str, float]]) -> None:
    rows = [[column[row] for column in columns] for row in columns[0]]
    cells = [
        [title, *(f"{value:.1f}" for value in (*values, mean(values)))]
        for title, values in zip(columns[0], rows, strict=True)
    ]
    publish(PAGE, table, ["Test F1", *SPLITS, "mean"], cells)


def accuracy() -> None:
    columns = []
    for name in SPLITS:
        train, test = corpus_file(name, "train"), split(name, "test")
        alone = replace(test.tokenised, documents=np.arange(len(test.tokenised.sentences)))
        plain = models(train)
        column = {
            "CRFsuite": best_peer(name, train),
            "sie": f1(plain, test),
            "sie, a sentence at a time": f1(plain, Corpus.from_tokens(alone, test.token_spans())),
            "sie with vectors": f1(models(train, VECTORS[name]), test),
        }
        columns.append(column)
    publish_by_corpus("accuracy", columns)


def first_sentences(name: str, count: int) -> Path:
    """The head of the training file, with its own columns and document marks."""
    blocks = corpus_file(name, "train").read_text("utf-8").split("\n\n")
    is_sentence = [bool(block.strip()) and not block.startswith("###") for block in blocks]
    end = np.searchsorted(np.cumsum(is_sentence), count) + 1
    scratch("head.conll").write_text("\n\n".join(blocks[:end]) + "\n", "utf-8")
    return scratch("head.conll")


def small() -> None:
    columns: list[dict[str, float]] = []
    for name in SPLITS:
        columns.append(column := {})
        for size in SIZES:
            train, test = first_sentences(name, size), split(name, "test")
            column[f"{size:,} sentences: CRFsuite"] = best_peer(name, train)
            column[f"{size:,} sentences: sie"] = f1(models(train), test)
            column[f"{size:,} sentences: sie with vectors"] = f1(models(train, VECTORS[name]), test)
    publish_by_corpus("small", columns)


def speed_of(name: str) -> dict[str, str]:
    train, path = corpus_file(name, "train"), scratch("m.sie")
    peer = baseline(train, corpus_file(name, "test"))
    sentences, size = sentences_of(split(name, "test")), len(split(name, "test").tokenised)

    def training(taken: float) -> str:
        return f"{taken:.2f} s ({peer['train_seconds'] / taken:.1f}×)"

    def trained(**options: object) -> str:
        return training(seconds(lambda: sie.train(train, **options).save(path), 3))

    def tagged(batches: list[list[list[str]]]) -> str:
        model = sie.load(path)
        model.predict(sentences_of(split(name, "train"))[:100])
        rate = size / seconds(lambda: [model.predict(batch) for batch in batches])
        return f"{rate:,.0f} ({rate / peer['tokens_per_second']:.1f}×)"

    runs = [run(*SIE, "train", train, "-o", path) for _ in range(3)]
    return {
        "Training: CRFsuite `ap`": f"{peer['train_seconds']:.2f} s",
        "Training: `sie train`, whole command": training(median(r.seconds for r in runs)),
        "Training: Python, 2 threads": trained(threads=2),
        "Training: Python, 1 thread": trained(threads=1),
        "Tokens a second: CRFsuite": f"{peer['tokens_per_second']:,}",
        "Tokens a second: `predict`": tagged([sentences]),
        "Tokens a second: one sentence a call": tagged([[sentence] for sentence in sentences]),
        "Peak memory: CRFsuite": f"{peer['peak_mib']} MiB",
        "Peak memory: `sie train`": f"{runs[-1].peak_mib:.0f} MiB",
        "Model": f"{path.stat().st_size / 1e6:.1f} MB",
        "With vectors: training, 2 threads": trained(threads=2, vectors=VECTORS[name]),
        "With vectors: tokens a second": tagged([sentences]),
        "With vectors: model": f"{path.stat().st_size / 1e6:.1f} MB",
    }


def speed() -> None:
    columns = [speed_of(name) for name in SPLITS]
    publish(PAGE, "speed", ["", *SPLITS], [[row, *(c[row] for c in columns)] for row in columns[0]])


def scale() -> None:
    corpus = split("jnlpba", "train")
    tokens, spans = corpus.tokenised, corpus.token_spans()
    head = (tokens.words.ids[spans.end - 1] % 10).astype(np.int32)
    labels = tuple(f"{label}{number}" for label in spans.labels for number in range(10))
    many = corpus.with_token_spans(replace(spans, label=spans.label * 10 + head, labels=labels))
    rows = []
    for data in (corpus, enlarged(corpus, 10), many):
        sie.write(data, scratch("big.conll"))
        taken = run(*SIE, "train", scratch("big.conll"), "-o", scratch("m.sie"))
        sizes = f"{len(data.tokenised):,}", len(data.spans.labels)
        megabytes = scratch("m.sie").stat().st_size / 1e6
        rows.append([*sizes, f"{taken.seconds:.1f}", f"{taken.peak_mib:.0f}", f"{megabytes:.0f}"])
    publish(PAGE, "scale", ["Tokens", "Labels", "Seconds", "Peak MiB", "Model MB"], rows)


def filter_figures(name: str, options: dict) -> list[float]:
    (train, dev), trained = train_and_dev(name), []
    taken = seconds(lambda: trained.append(sie.train(train, seed=len(trained), **options)), 3)
    engine, spans = trained[0].engine, dev.token_spans()
    reading = engine.extractor.read(dev.tokenised, engine.index.find)
    at = engine.screen.kept(reading, engine.extractor.screen_shifts)
    whole = (
        np.searchsorted(at, spans.end) - np.searchsorted(at, spans.start) == spans.end - spans.start
    )
    found, gold = trained[0].annotate(dev).spans, set(dev.spans)
    right = [span in gold for span in found]
    error = abs(np.bincount((found.confidence * 10).astype(int), found.confidence - right)).sum()
    rate = len(dev.tokenised) / seconds(lambda: engine.find(dev.tokenised), 3) / 1e6
    removed = 100 * (1 - len(at) / len(dev.tokenised))
    return [removed, 100 * (1 - whole.mean()), f1(trained, dev), error / len(found), taken, rate]


def filters() -> None:
    settings = {
        "None": {"filter": "none"},
        "Stop list": {"options": {"screen": 0}},
        "Screen": {"epsilon": 0},
        "Both (default)": {},
    }
    rows = []
    for title, options in settings.items():
        figures = np.array([filter_figures(name, options) for name in SPLITS])
        removed, lost, mean_f1, _, taken, rate = figures.mean(axis=0)
        cells = f"{removed:.0f}%", f"{lost:.2f}%", f"{mean_f1:.2f}", f"{figures[:, 3].max():.3f}"
        rows.append([title, *cells, f"{taken:.2f} s", f"{rate:.2f} million"])
    header = ["Filters", "Tokens removed", "Entities lost", "F1", "Worst calibration error"]
    publish(PAGE, "filters", [*header, "Training", "Tokens a second"], rows)


def beside_spacy(name: str) -> list[list[str]]:
    import spacy
    from spacy.tokens import Doc

    command, paths = [sys.executable, "-m", "spacy"], []
    for part, corpus in zip(("train", "dev"), train_and_dev(name), strict=True):
        tokens = replace(corpus.tokenised, documents=corpus.tokenised.groups())
        sie.write(Corpus.from_tokens(tokens, corpus.token_spans()), scratch(f"{part}.spacy"))
        paths += [f"--paths.{part}", scratch(f"{part}.spacy")]
    config = scratch("config.cfg")
    run(*command, "init", "config", config, "--lang", LANGUAGES[name], "--pipeline", "ner", "-F")
    taken = run(*command, "train", config, "--output", scratch("spacy"), *paths).seconds
    nlp, test, docs = spacy.load(scratch("spacy/model-best")), split(name, "test"), []
    sentences = sentences_of(test)
    tagging = seconds(lambda: docs.extend(nlp.pipe(Doc(nlp.vocab, s) for s in sentences)))
    found = CharSpans.of(
        (first + entity.start, first + entity.end, entity.label_)
        for first, doc in zip(test.tokenised.sentences.tolist(), docs, strict=False)
        for entity in doc.ents
    )
    theirs = score(test, test.with_token_spans(found)).micro.f1, taken, tagging
    taken = run(*SIE, "train", corpus_file(name, "train"), "-o", scratch("m.sie")).seconds
    model = sie.load(scratch("m.sie"))
    ours = f1([model], test), taken, seconds(lambda: model.predict(sentences), 3)
    return [
        [
            name,
            system,
            f"{test_f1:.1f}",
            f"{training:.1f} s",
            f"{len(test.tokenised) / tagging:,.0f}",
        ]
        for system, (test_f1, training, tagging) in {"spaCy": theirs, "sie": ours}.items()
    ]


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, small, speed, scale, filters)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--spacy", nargs="+", choices=SPLITS, default=[], metavar="CORPUS")
    args = parser.parse_args()
    for vectors in {None, *VECTORS.values()}:  # Compiles the kernels and caches the vectors.
        sie.train(split("ncbi-disease", "dev"), vectors=vectors).evaluate(split("jnlpba", "test"))
    for part in args.parts or ([] if args.spacy else parts):
        parts[part]()
    if args.spacy:
        rows = [row for name in args.spacy for row in beside_spacy(name)]
        publish(PAGE, "spacy", ["Corpus", "System", "Test F1", "Training", "Tokens a second"], rows)


if __name__ == "__main__":
    main()
