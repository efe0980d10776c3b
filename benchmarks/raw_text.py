"""F1 on raw text, however it is typed, against F1 on gold tokens.

python benchmarks/raw_text.py [CORPUS...] [--split dev] [--encoder NAME]
"""

import argparse
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from common import SPLITS, corpus_file, publish_by_corpus
from retyping import CHANGES, retyped

import sie
from sie.data.corpus import Corpus
from sie.kernels.arrays import offsets_of

CLOSES = re.compile(r"[.,;:!?)\]%]+|''|n't|'(s|re|ve|ll|d|m)?|-[a-z]+")
OPENS = re.compile(r"[(\[$¿¡]|``")
STOPS = re.compile(r"[.!?][\"')]*$")


def gaps_of(words: list[str], name: str) -> list[str]:
    """What stands after each word of a sentence in ordinary prose."""
    gaps, quoted = [], set[str]()
    quotes = {'"', "'"} if name.startswith("conll") else {'"'}
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        quoted ^= {word} & quotes
        closes = CLOSES.fullmatch(after) and not (after[0] == "'" and "'" in quotes)
        tight: object = closes or OPENS.fullmatch(word) or quoted & {word, after}
        if name == "ncbi-disease":  # Its tokens are cut at every mark, within words too.
            tight = tight or {word, after} & {"-", "/"} or (word, after) == ("'", "s")
            tight = tight or (word == "." and before.isdigit() and after.isdigit())
        gaps.append("" if tight else " ")
    # Only a heading, which has no stop, gets a line of its own.
    return [*gaps[:-1], " " if STOPS.search("".join(words[-3:])) else "\n"]


def running_text(corpus: Corpus, name: str) -> Corpus:
    """The corpus as people would have typed it, without tokens or sentences."""
    tokens, words = corpus.tokenised, corpus.tokenised.words.strings()
    gaps = [
        gap for a, b in pairwise(tokens.sentences) if a < b for gap in gaps_of(words[a:b], name)
    ]
    firsts = np.unique(tokens.sentences[tokens.documents])
    for first in firsts[1:]:
        gaps[first - 1] = "\n"
    pieces = [word + gap for word, gap in zip(words, gaps, strict=True)]
    start = offsets_of(list(map(len, pieces)))
    end, spans = start[:-1] + list(map(len, words)), corpus.token_spans()
    spans = replace(spans, start=start[spans.start], end=end[spans.end - 1])
    return Corpus("".join(pieces), start[firsts], list(map(str, firsts[1:])), spans)


@cache
def model_of(name: str) -> sie.Model:
    return sie.train(corpus_file(name, "train"))


def varied_texts(characters: int) -> Iterator[str]:
    """Documents of random sentences from all four corpora, with fresh numbers in them."""
    sentences = []
    for name in SPLITS:
        tokens = sie.read(corpus_file(name, "train")).tokenised
        words = tokens.words.strings()
        for a, b in pairwise(tokens.sentences.tolist()):
            if b - a > 3:
                sentences.append("".join(map(str.__add__, words[a:b], gaps_of(words[a:b], name))))
    chance = random.Random(0)
    while characters > 0:
        text = "".join(chance.choices(sentences, k=chance.randint(3, 40))).replace("\n", " ")
        text = re.sub(r"\d\d+", lambda digits: str(chance.randrange(10 ** len(digits[0]))), text)
        characters -= len(text) + 1
        yield text


def scores(name: str, split: str, encoder: str | None) -> dict[str, str]:
    model = sie.train(corpus_file(name, "train"), encoder=encoder)
    gold = sie.read(corpus_file(name, split))
    text = running_text(gold, name)
    forms = {"Gold tokens": gold, "Running text": text}
    forms |= {change: retyped(text, *steps) for change, steps in CHANGES.items()}
    return {title: f"{model.evaluate(form).micro.f1:.1f}" for title, form in forms.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", help=", ".join(SPLITS))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--encoder")
    given = parser.parse_args()
    names = given.corpora or [name for name in SPLITS if given.split in SPLITS[name]]
    columns = {name: scores(name, given.split, given.encoder) for name in names}
    # Only the default run is the manual's table.
    publish_by_corpus("raw-text" if given == parser.parse_args([]) else "other", columns)


if __name__ == "__main__":
    main()
