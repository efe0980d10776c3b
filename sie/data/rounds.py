"""Joins rounds of annotation: where a document comes again, the later annotation wins."""

import logging
from collections.abc import Sequence

import numpy as np

from sie.data.corpus import Corpus

log = logging.getLogger(__name__)


def merge(corpora: Sequence[Corpus]) -> Corpus:
    """All the corpora in order, less the documents that a later one has too.

    A document is known by its text, because ids restart between exports, and without its white
    space, which a column file does not keep. In a corpus without document marks, each sentence
    counts as a document. Repeats within one corpus stay.
    """
    if len(corpora) < 2:
        return Corpus.concatenate(corpora)
    later: set[str] = set()
    kept: list[Corpus] = []
    dropped = {"documents": 0, "sentences": 0}
    for corpus in reversed(corpora):
        unit = "documents" if corpus.tokens is None or corpus.tokens.marked else "sentences"
        texts = corpus.texts() if unit == "documents" else _sentences(corpus)
        keys = ["".join(text.split()) for text in texts]
        stays = np.flatnonzero([key not in later for key in keys])
        later.update(filter(None, keys))
        if len(stays) < len(keys):
            dropped[unit] += len(keys) - len(stays)
            take = corpus.take_documents if unit == "documents" else corpus.take_sentences
            corpus = take(stays)
        if len(corpus):
            kept.append(corpus)
    for unit, count in dropped.items():
        if count:
            what = f"{count:,} {unit} come" if count > 1 else f"1 {unit[:-1]} comes"
            log.warning(f"{what} again in a later file: the later annotation is used.")
    return Corpus.concatenate(kept[::-1])


def _sentences(corpus: Corpus) -> list[str]:
    starts = np.append(corpus.token_start, len(corpus.text))[corpus.split.sentences].tolist()
    return [corpus.text[a:b] for a, b in zip(starts, starts[1:], strict=False)]
