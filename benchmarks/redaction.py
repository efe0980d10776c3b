"""The share of names that `sie redact` leaves, and of other words that it hides.

A name leaks if any of its letters or digits is left. With --dev, the figures are for several floors
on development data: WNUT17's own, and two of the five filings that training otherwise has.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from common import corpora, publish

import sie
from sie.data.corpus import Corpus
from sie.redaction.finding import FLOOR, Piece, Redactor
from sie.redaction.names import Names

ENCODER = "FacebookAI/roberta-base"
FLOORS = (0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005)
NAMES = {"PER", "ORG", "person", "corporation", "group"}
ROLES = {"borrower", "lender", "borrowers", "lenders"}
"""The filings label these as persons."""


def splits(dev: bool) -> Iterator[tuple[str, Corpus, Corpus]]:
    filings, posts = corpora() / "sec-filings", corpora() / "wnut17"
    train = sie.read(filings / "FIN5.txt")
    if dev:
        yield "SEC filings", train.take_documents([0, 2, 4]), train.take_documents([1, 3])
    else:
        yield "SEC filings", train, sie.read(filings / "FIN3.txt")
    test = sie.read(posts / ("emerging.dev.conll" if dev else "emerging.test.annotated"))
    tokens = replace(test.tokenised, documents=np.arange(len(test.tokenised.sentences)))
    yield (
        "WNUT17",
        sie.read(posts / "wnut17train.conll"),
        Corpus.from_tokens(tokens, test.token_spans()),
    )


def hidden_by(model: sie.Model, gold: Corpus, floor: float) -> np.ndarray:
    """A mask over the characters of the text, which the model gets raw."""
    found: list[Names] = []
    Redactor(model, min_confidence=floor).run([Piece(gold.texts(), found.extend)])
    mask = np.zeros(len(gold.text), bool)
    for names, shift in zip(found, gold.offsets, strict=False):
        for start, end, _ in names.edits(names.text):
            mask[shift + start : shift + end] = True
    return mask


def shares(gold: Corpus, hidden: np.ndarray) -> list[str]:
    """Persons and organisations that leak, entities that leak, and other words that are hidden."""
    is_word = np.array([sign.isalnum() for sign in gold.text])
    inside, names, entities = np.zeros_like(hidden), [], []
    for start, end, label in gold.spans:
        inside[start:end] = True
        if gold.text[start:end].lower() not in ROLES:
            entities.append((is_word[start:end] & ~hidden[start:end]).any())
            names += entities[-1:] * (label in NAMES)
    tokens = zip(gold.token_start, gold.token_end, strict=True)
    others = [hidden[a:b].any() for a, b in tokens if is_word[a:b].any() and not inside[a]]
    count = f"{sum(names)}/{len(names)}"
    return [
        f"{np.mean(names):.0%} ({count})",
        f"{np.mean(entities):.0%}",
        f"{np.mean(others):.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true")
    dev, rows = parser.parse_args().dev, []
    for title, train, gold in splits(dev):
        for encoder in (None, ENCODER):
            model = sie.train(train, encoder=encoder)
            for floor in FLOORS if dev else [FLOOR]:
                name = title + ", encoder" * bool(encoder) + f", {floor}" * dev
                rows.append([name, *shares(gold, hidden_by(model, gold, floor))])
    header = ["", "Names left", "Entities left", "Other words hidden"]
    publish("redaction-dev" if dev else "redaction", header, rows)


if __name__ == "__main__":
    main()
