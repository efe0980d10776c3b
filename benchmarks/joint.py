"""The joint engine: its accuracy by the amount of data, its filters, and spaCy beside it.

python benchmarks/joint.py accuracy|filters|spacy
"""

import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np
from common import SPLITS, TITLES, baseline, corpus_file, publish, run, seconds
from samples import sentences_of

import sie
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.scoring import score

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


def first_sentences(name: str, count: int) -> Path:
    """The head of the training file, with its own columns and document marks."""
    blocks = corpus_file(name, "train").read_text("utf-8").split("\n\n")
    is_sentence = [bool(block.strip()) and not block.startswith("###") for block in blocks]
    end = np.searchsorted(np.cumsum(is_sentence), count) + 1
    scratch("head.conll").write_text("\n\n".join(blocks[:end]) + "\n", "utf-8")
    return scratch("head.conll")


def accuracy() -> None:
    rows = []
    for size in (*SIZES, None):
        figures = []
        for name in SPLITS:
            train = first_sentences(name, size) if size else corpus_file(name, "train")
            ours = [f1(models(train, v), split(name, "test")) for v in (None, VECTORS[name])]
            figures.append([best_peer(name, train), *ours])
        rows.append([f"{size:,}" if size else "All", *map("{:.1f}".format, np.mean(figures, 0))])
    publish("accuracy", ["Sentences", "CRFsuite", "`sie`", "With vectors"], rows)


def filter_figures(name: str, options: dict) -> list[float]:
    (train, dev), trained = train_and_dev(name), []
    taken = seconds(lambda: trained.append(sie.train(train, seed=len(trained), **options)), 3)
    engine, spans = trained[0].engine.tagger, dev.token_spans()
    at = engine.proposer.kept(engine.extractor.read(dev.tokenised))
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
    sie.train(split("ncbi-disease", "dev")).evaluate(split("jnlpba", "test"))  # Loads the kernels.
    settings = {"None": {"filter": "none"}, "Default": {}}
    rows = []
    for title, options in settings.items():
        figures = np.array([filter_figures(name, options) for name in SPLITS])
        removed, lost, mean_f1, _, taken, rate = figures.mean(axis=0)
        cells = f"{removed:.0f}%", f"{lost:.2f}%", f"{mean_f1:.2f}", f"{figures[:, 3].max():.3f}"
        rows.append([title, *cells, f"{taken:.2f} s", f"{rate:.2f} million"])
    header = ["Filters", "Tokens removed", "Entities lost", "F1", "Worst calibration error"]
    publish("filters", [*header, "Training", "Tokens a second"], rows)


def beside_spacy(name: str = "ncbi-disease") -> None:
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
    test_f1 = score(test, test.with_token_spans(found)).micro.f1
    row = ["spaCy", f"{test_f1:.1f}", f"{taken:.0f} s", f"{len(test.tokenised) / tagging:,.0f}"]
    publish("spacy", [TITLES[name], "F1", "Training", "Tokens a second"], [row])


if __name__ == "__main__":
    {"accuracy": accuracy, "filters": filters, "spacy": beside_spacy}[sys.argv[1]]()
