"""Reads a split of a corpus, or cuts it from the training documents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sie import formats
from sie.data.corpus import Corpus
from sie.data.rounds import merge
from sie.errors import SieError
from sie.text.tokeniser import Tokeniser


def read_split(settings: dict[str, Any]) -> Corpus:
    """`settings` come from `Plan.conversion`."""
    parts = [formats.read(file, **settings["read"]) for file in settings["files"]]
    corpus = merge(parts) if settings["rounds"] else Corpus.concatenate(parts)
    if settings["outermost"]:
        corpus = replace(corpus, spans=corpus.spans.without_overlaps())
    for share, held_out in settings["cuts"]:
        corpus = cut(corpus, share, settings["seed"])[held_out]
    return corpus


def cut(corpus: Corpus, share: float, seed: int) -> Sequence[Corpus]:
    """The rest, and a random share of the documents; of runs of sentences, if documents are few."""
    enough = max(round(1 / share), 2)
    if corpus.tokens is None and len(corpus) > enough:
        held = _chosen(len(corpus), share, seed)
        return [corpus.take_documents(np.flatnonzero(held == side)) for side in (False, True)]
    split = Tokeniser().split(corpus, annotated=True) if corpus.tokens is None else corpus
    groups = split.split.groups(enough)
    held = np.repeat(_chosen(len(groups) - 1, share, seed), np.diff(groups))
    parts = [split.take_sentences(np.flatnonzero(held == side)) for side in (False, True)]
    return [replace(part, tokens=None) for part in parts] if corpus.tokens is None else parts


def _chosen(count: int, share: float, seed: int) -> np.ndarray:
    if count < 2:
        raise SieError("One sentence is too little to cut a split from. Give more data.")
    size = min(max(round(share * count), 1), count - 1)
    return np.random.default_rng(seed).permutation(count) < size
