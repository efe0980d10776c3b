"""From annotated corpora to a model: the steps that every engine shares."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sie import __version__
from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.rounds import merge
from sie.engines import Engine, engine_module
from sie.errors import SieError
from sie.formats import read
from sie.model import Model
from sie.settings import Settings
from sie.support.files import PathLike
from sie.support.parallel import usable_cores
from sie.text.tokeniser import Tokeniser

log = logging.getLogger(__name__)

MAX_LABELS = 500

Data = Corpus | PathLike | Sequence[Corpus | PathLike]
NameLists = Mapping[str, PathLike | Sequence[str]]


def train(
    data: Data,
    *,
    engine: str = "joint",
    dev: Data | None = None,
    seed: int = 0,
    threads: int | None = None,
    filter: str | None = None,
    epsilon: float | None = None,
    cross_fit: bool = True,
    pos_corpus: PathLike | None = None,
    gazetteer: NameLists | None = None,
    triggers: NameLists | None = None,
    vectors: PathLike | None = None,
    options: Mapping[str, Any] | None = None,
) -> Model:
    """Learns a model from a corpus, a file, or several of them, of which later ones win.

    `gazetteer` and `triggers` map a label to a file of names, or to the names themselves.
    `options` are the engine's own settings. The same arguments give the same model at any
    number of `threads`.
    """
    settings = Settings(
        engine,
        seed,
        usable_cores() if threads is None else threads,
        filter,
        epsilon,
        cross_fit,
        name_lists(gazetteer),
        name_lists(triggers),
        None if vectors is None else os.fspath(vectors),
        options or {},
    )
    module = engine_module(engine)
    given = {
        "filter": filter not in (None, "none") or epsilon,
        "gazetteers": gazetteer,
        "triggers": triggers,
        "vectors": vectors,
        "pos": pos_corpus,
    }
    for name, value in given.items():
        if value and name not in module.TAKES:
            raise SieError(f"The {engine} engine makes no use of {name}. Leave that option out.")

    corpus = gather(data)
    tokeniser = Tokeniser.learn(corpus)
    examples = examples_of(corpus, tokeniser)
    check_learnable(examples)
    tuning = None
    if dev is not None and "dev" in module.TAKES:
        tuning = with_labels(examples_of(gather(dev), tokeniser), examples.spans.labels)
    pos_tagger = None
    if "pos" in module.TAKES:
        from sie.text import pos

        examples, tuning, pos_tagger = pos.prepare(examples, tuning, pos_corpus, settings)
    learnt: Engine = module.train(examples, settings, tuning)
    return Model(learnt, tokeniser, pos_tagger, about(examples, settings))


def gather(data: Data) -> Corpus:
    parts = [data] if isinstance(data, Corpus | str | os.PathLike) else data
    return merge([part if isinstance(part, Corpus) else read(part) for part in parts])


def examples_of(corpus: Corpus, tokeniser: Tokeniser) -> Examples:
    if corpus.tokens is None:
        corpus = tokeniser.split(corpus, annotated=True)
    spans = corpus.token_spans()
    if set_aside := len(corpus.spans) - len(spans):
        log.warning(f"Set aside {set_aside:,} overlapping spans: the longest is kept for training.")
    used = tuple(spans.labels[label] for label in np.unique(spans.label))
    return Examples(corpus.split, spans.relabelled(used))


def with_labels(examples: Examples, labels: tuple[str, ...]) -> Examples:
    """The examples with their labels numbered by `labels`, less the spans of any other label."""
    spans = examples.spans.relabelled(labels)
    return Examples(examples.tokens, spans.take(spans.label >= 0))


def check_learnable(examples: Examples) -> None:
    if not len(examples.spans):
        raise SieError(
            "The training data has no entities, so there is nothing to learn. "
            "Give annotated data; `sie inspect` shows what a file holds."
        )
    if len(examples.spans.labels) > MAX_LABELS:
        raise SieError(
            f"The training data has {len(examples.spans.labels):,} labels, and the limit is "
            f"{MAX_LABELS}. Check that they are kinds of entity, not names or ids."
        )


def about(examples: Examples, settings: Settings) -> dict[str, Any]:
    tokens, spans = examples
    counts = np.bincount(spans.label, minlength=len(spans.labels)).tolist()
    data = {
        "documents": len(tokens.documents) - 1,
        "sentences": len(tokens.sentences) - 1,
        "tokens": len(tokens),
        "entities": dict(zip(spans.labels, counts, strict=True)),
    }
    return {"version": __version__, "settings": settings.summary(), "data": data}


def name_lists(lists: NameLists | None) -> dict[str, Sequence[str]]:
    if not lists:
        return {}
    from sie.features.gazetteer import read_names

    return {
        label: read_names(names) if isinstance(names, str | os.PathLike) else list(names)
        for label, names in lists.items()
    }
