"""Fills the cache of kernels, by training and tagging with each engine and format."""

import logging
import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sie import formats, tagging
from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.engines.joint.contextual import training as contextual
from sie.engines.joint.features import Extractor
from sie.engines.joint.grouped.training import MOST_UNGROUPED
from sie.engines.joint.options import Options
from sie.errors import SieError
from sie.features.pretrained import Pretrained
from sie.features.vectors.cache import cached_file
from sie.formats.writing import WRITE_FORMATS
from sie.kernels import cache
from sie.kernels.simd import LANES
from sie.model import Model, load
from sie.redaction import redact
from sie.settings import TAKES, Settings
from sie.training import train

_DOCUMENTS = 60
_NAMES = {"PERSON": ["Ann Lee", "Bo", "Cy Twombly"], "PLACE": ["Leeds", "New York", "Oslo"]}
_SENTENCES = ("PERSON didn't see PLACE ( NY ) .", "In PLACE , we met PERSON .", "It rained .")


def compile() -> None:
    """Compiles the kernels that training and tagging use, so that no later run waits for them."""
    cache.failed_writes.clear()
    with TemporaryDirectory() as name, _quiet():
        folder = Path(name)
        sample, pos = folder / "sample.conll", folder / "pos.tsv"
        _write_sample(sample, pos)
        corpus = formats.read(sample)
        for format in WRITE_FORMATS:
            _write_and_read(corpus, folder / format, format)
        raw = formats.read(folder / "jsonl")
        for engine, takes in TAKES.items():
            for data in (corpus, raw):
                _tag(train(data, engine=engine), folder)
            model = train(
                corpus,
                engine=engine,
                pos_corpus=pos if "pos" in takes else None,
                gazetteer=_NAMES if "gazetteers" in takes else None,
                triggers=_NAMES if "triggers" in takes else None,
            )
            _tag(model, folder)
        _tag(model.using(rules={"PLACE": {"names": ["NY"], "never": ["Oslo"]}}), folder)
        redact(model, "Ann Lee saw Leeds.")
        train(rules={label: {"names": names} for label, names in _NAMES.items()}, unlabelled=raw)
        _settle_overlaps(corpus)
        _use_many_labels(corpus, folder)
        _use_word_vectors(corpus, folder)
        _use_an_encoders_vectors(corpus)
    if cache.failed_writes:
        error = cache.failed_writes[-1]
        raise SieError(
            f"The compiled code could not be saved: {error.filename}: {error.strerror}. "
            "Set NUMBA_CACHE_DIR to a folder that you can write."
        )


@contextmanager
def _quiet() -> Iterator[None]:
    """Remarks on the sample would only puzzle."""
    log = logging.getLogger("sie")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


def _write_sample(entities: Path, pos: Path) -> None:
    choose = random.Random(0).choice
    rows = []
    for _ in range(_DOCUMENTS):
        rows += ["-DOCSTART-\tO", ""]
        for sentence in _SENTENCES:
            for word in sentence.split():
                if word in _NAMES:
                    first, *rest = choose(_NAMES[word]).split()
                    rows += [f"{first}\tB-{word}", *(f"{part}\tI-{word}" for part in rest)]
                else:
                    rows.append(f"{word}\tO")
            rows.append("")
    entities.write_text("\n".join(rows))
    words = [row.partition("\t")[0] for row in rows if "DOCSTART" not in row]
    pos.write_text("\n".join(w and f"{w}\t{'NNP' if w.istitle() else 'NN'}" for w in words))


def _write_and_read(corpus: Corpus, path: Path, format: str) -> None:
    library = {"spacy": "spacy", "parquet": "pyarrow"}.get(format)
    if library and not find_spec(library):
        return
    formats.write(corpus, path, format=format)
    if format not in ("csv", "html"):  # These are not for reading back.
        formats.read(path, format=format)


def _settle_overlaps(corpus: Corpus) -> None:
    """The sample is so easy that no model's spans overlap."""
    spans = corpus.token_spans()
    spans.take(np.zeros(2, np.int64)).without_overlaps()


def _use_many_labels(corpus: Corpus, folder: Path) -> None:
    names = tuple(f"{number:02}" for number in range(MOST_UNGROUPED + 1))
    label = np.arange(len(corpus.spans), dtype=np.int32) % len(names)
    _tag(train(corpus.with_spans(replace(corpus.spans, label=label, labels=names))), folder)


def _use_word_vectors(corpus: Corpus, folder: Path) -> None:
    words, path = corpus.tokenised.words.vocabulary.strings, folder / "vectors.txt"
    path.write_text("".join(f"{word} {row} {len(word)}\n" for row, word in enumerate(words)))
    _tag(train(corpus, vectors=str(path)), folder)
    with suppress(OSError):
        cached_file(Pretrained(str(path), "vectors")).unlink()


def _use_an_encoders_vectors(corpus: Corpus) -> None:
    """Noise stands in for them, so that no encoder is needed."""
    noise = np.random.default_rng(0).integers(
        256, size=(len(corpus.tokenised), LANES), dtype=np.uint8
    )
    data = Examples(corpus.tokenised, corpus.token_spans())
    contextual.fit(data, noise, Extractor(), Settings(), Options())


def _tag(model: Model, folder: Path) -> None:
    """From a file, because a loaded model's arrays may differ in type from a fresh one's."""
    model.save(folder / "model.sie")
    model = load(folder / "model.sie")
    model.predict([["We", "met", "Ann", "Lee", "."]])
    (folder / "text.txt").write_text("Ann Lee didn't see New York (NY). It rained.\n\nZOE LEFT.\n")
    for name in ("text.txt", "sample.conll"):
        with formats.writer(folder / "tagged.jsonl") as writer:
            tagging.tag_stream(model, formats.stream([folder / name]), writer.render, writer.put)
