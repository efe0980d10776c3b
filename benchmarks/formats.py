"""The readers' and writers' rows of speed.py, each beside spaCy's way to do the same."""

import csv
import html
import io
import json
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc, DocBin
from spacy.training.converters import conll_ner_to_docs
from timing import times

import sie
from sie import formats
from sie.data.entities import entities_of

WRITTEN = {
    "conll": "out.conll",
    "jsonl": "out.jsonl",
    "doccano": "doccano.jsonl",
    "prodigy": "prodigy.jsonl",
    "label-studio": "tasks.json",
    "huggingface": "hf.jsonl",
    "spacy": "out.spacy",
    "brat": "brat",
    "csv": "entities.csv",
}


class Row(NamedTuple):
    name: str
    seconds: float
    peer: str
    peer_seconds: float


def best(work: Callable[[], object], patience: float = 1.0) -> float:
    """The shortest of up to five runs, stopping once `patience` seconds are spent."""
    return min(times(work, 5, patience))


def spacy_routes(scratch: Path) -> Callable[[str], tuple[str, float]]:
    """spaCy's time for a job, by name. It has no converter for the annotation tools' exports,
    so its own JSON stands for them."""
    vocab = spacy.blank("xx").vocab
    docs = list(DocBin().from_disk(scratch / WRITTEN["spacy"]).get_docs(vocab))
    own_json = scratch / "spacy.jsonl"

    columns = scratch / "marked.conll"  # spaCy knows only one spelling of a document mark.
    text = (scratch / WRITTEN["conll"]).read_text()
    columns.write_text(re.sub("(?m)^(-DOCSTART-|###MEDLINE).*", "-DOCSTART- -X- O O", text))

    def read_columns() -> object:
        text = columns.read_text()
        with redirect_stdout(io.StringIO()):
            return list(conll_ner_to_docs(text, n_sents=10, no_print=True))

    def read_tags() -> object:
        with (scratch / WRITTEN["huggingface"]).open() as lines:
            return [Doc(vocab, r["tokens"], ents=r["ner_tags"]) for r in map(json.loads, lines)]

    def read_json() -> object:
        with own_json.open() as lines:
            return [Doc(vocab).from_json(json.loads(line)) for line in lines]

    def write_json() -> None:
        own_json.write_text("".join(json.dumps(doc.to_json()) + "\n" for doc in docs))

    def write_tags() -> None:
        rows = (f"{t.text}\t{t.ent_iob_}-{t.ent_type_}\n" for doc in docs for t in doc)
        (scratch / "spacy.conll").write_text("".join(rows))

    routes = {
        "read columns": ("conll_ner_to_docs", read_columns),
        "read tags": ("Doc(words, ents)", read_tags),
        "read offsets": ("Doc.from_json", read_json),
        "read spacy": (
            "DocBin.get_docs",
            lambda: list(DocBin().from_disk(scratch / WRITTEN["spacy"]).get_docs(vocab)),
        ),
        "write tags": ("a loop over tokens", write_tags),
        "write offsets": ("Doc.to_json", write_json),
        "write spacy": ("DocBin.to_disk", lambda: DocBin(docs=docs).to_disk(scratch / "own.spacy")),
    }
    return cache(lambda job: (f"spaCy: {routes[job][0]}", best(routes[job][1])))


def write_others(corpus: sie.Corpus, scratch: Path) -> dict[str, Path]:
    """The corpus in the formats that are only read."""
    names = {"pubtator": "in.pubtator", "timex2": "in.sgml", "csv": "in.csv", "text": "in.txt"}
    paths = {format: scratch / name for format, name in names.items()}
    with paths["pubtator"].open("w") as pubtator, paths["timex2"].open("w") as sgml:
        for n, (text, entities) in enumerate(zip(corpus.texts(), entities_of(corpus), strict=True)):
            pubtator.write(f"{n}|t|" + text.replace("\n", " ") + f"\n{n}|a|\n")
            sgml.write("<DOC><TEXT>")
            at = 0
            for start, end, label, quote, _ in entities:
                pubtator.write(f"{n}\t{start}\t{end}\t{quote}\t{label}\t-\n")
                sgml.write(f"{html.escape(text[at:start])}<TIMEX2>{html.escape(quote)}</TIMEX2>")
                at = end
            sgml.write(f"{html.escape(text[at:])}</TEXT></DOC>\n")
    with paths["csv"].open("w") as file, (scratch / WRITTEN["huggingface"]).open() as lines:
        table = csv.writer(file)
        table.writerow(["Sentence #", "Word", "Tag"])
        for n, record in enumerate(map(json.loads, lines)):
            table.writerows(
                (n, *row) for row in zip(record["tokens"], record["ner_tags"], strict=True)
            )
    paths["text"].write_text(corpus.text)
    return {**paths, "lines": paths["text"]}


def measure(column_file: Path, scratch: Path) -> Iterator[Row]:
    """A row for each reader and writer, on the corpus in `column_file`."""
    logging.getLogger("sie.formats").setLevel(logging.ERROR)
    corpus = sie.read(column_file)
    paths = {format: scratch / name for format, name in WRITTEN.items()}
    for format, path in paths.items():
        sie.write(corpus, path, format=format)
    peer = spacy_routes(scratch)
    for format, path in paths.items():
        job = {"conll": "tags", "huggingface": "tags", "spacy": "spacy"}.get(format, "offsets")
        seconds = best(partial(sie.write, corpus, path, format=format))
        yield Row(
            f"write {format}",
            seconds,
            *peer(f"write {job}"),
        )
    for format, path in (paths | write_others(corpus, scratch)).items():
        if format in ("text", "lines"):
            seconds = best(partial(lambda p, f: list(formats.stream(p, format=f)), path, format))
            yield Row(f"read {format}", seconds, "Path.read_text", best(path.read_text))
            continue
        jobs = {"conll": "columns", "csv": "columns", "huggingface": "tags", "spacy": "spacy"}
        seconds = best(partial(sie.read, path))
        yield Row(f"read {format}", seconds, *peer(f"read {jobs.get(format, 'offsets')}"))
