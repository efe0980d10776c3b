"""Reads a split of a corpus, or cuts it from the training documents."""

from dataclasses import replace
from typing import Any

from sie import formats
from sie.data import splits
from sie.data.corpus import Corpus
from sie.gathering import gather
from sie.text.tokeniser import Tokeniser


def read_split(settings: dict[str, Any]) -> Corpus:
    """`settings` come from `Plan.conversion`."""
    parts = [formats.read(file, **settings["read"]) for file in settings["files"]]
    corpus = gather(parts, missing=settings["missing"], gold=not settings["rounds"])
    if settings["outermost"]:
        corpus = replace(corpus, spans=corpus.spans.without_overlaps())
    for share, held_out in settings["cuts"]:
        corpus = cut(corpus, share, settings["seed"])[held_out]
    return corpus


def cut(corpus: Corpus, share: float, seed: int) -> tuple[Corpus, Corpus]:
    return splits.cut(corpus, share, seed, lambda raw: Tokeniser().split(raw, annotated=True))
