"""Raw text: accuracy however it is typed, and the speed of splitting, tagging and starting.

python benchmarks/raw_text.py [accuracy] [splitting] [tagging] [start] [--megabytes N]
python benchmarks/raw_text.py retyped [--split dev] [--encoder NAME] [--corpus NAME]...
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import SIE, SPLITS, baseline, corpus_file, publish, run
from retyping import CHANGES, retyped
from timing import timed

import sie
from sie.data.corpus import Corpus
from sie.kernels.arrays import offsets_of

WITH_DEV = [name for name, files in SPLITS.items() if "dev" in files]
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


def accuracy() -> None:
    rows = []
    for name in SPLITS:
        gold = sie.read(corpus_file(name, "test"))
        given, raw = (model_of(name).evaluate(c).micro.f1 for c in (gold, running_text(gold, name)))
        rows.append([name, f"{given:.2f}", f"{raw:.2f}", f"{raw - given:+.2f}"])
    publish("raw-text", ["Corpus", "F1 on gold tokens", "F1 on raw text", "Change"], rows)


def changes(names: list[str], split: str, encoder: str | None) -> None:
    columns = []
    for name in names:
        model = sie.train(corpus_file(name, "train"), encoder=encoder)
        gold = sie.read(corpus_file(name, split))
        text = running_text(gold, name)
        forms = [gold, text, *(retyped(text, *steps) for steps in CHANGES.values())]
        columns.append([f"{model.evaluate(form).micro.f1:.1f}" for form in forms])
    rows = list(zip(["gold tokens", "running text", *CHANGES], *columns, strict=True))
    for row in [["F1", *names], ["---"] * (1 + len(names)), *rows]:
        print(f"| {' | '.join(row)} |")


def splitting() -> None:
    import spacy

    texts, peer, ours = list(varied_texts(5_000_000)), spacy.blank("en"), model_of("jnlpba")
    ours.tag("This loads the kernels.")
    rows = []
    for name, count in {
        "sie, tokens and sentences": lambda: len(
            ours.tokeniser.split(Corpus.from_texts(texts)).tokenised
        ),
        "spaCy, tokens only": lambda: sum(map(len, peer.tokenizer.pipe(texts))),
    }.items():
        tokens, seconds = timed(count)
        rows.append([name, f"{tokens / seconds:,.0f}"])
    publish("splitting", ["Tokeniser", "Tokens a second"], rows)


def write_inputs(folder: Path, characters: int) -> int:
    """Writes the same text in four layouts, and gives its number of tokens."""
    texts = list(varied_texts(characters))
    (folder / "one.txt").write_text("\n\n".join(texts), encoding="utf-8")
    (folder / "lines.txt").write_text("\n".join(texts), encoding="utf-8")
    rows = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    (folder / "texts.jsonl").write_text(rows, encoding="utf-8")
    (folder / "texts").mkdir()
    for number, text in enumerate(texts):
        (folder / "texts" / f"{number}.txt").write_text(text, encoding="utf-8")
    batches = (Corpus.from_texts(texts[at : at + 500]) for at in range(0, len(texts), 500))
    return sum(len(model_of("jnlpba").tokeniser.split(batch).tokenised) for batch in batches)


def tagging(folder: Path, megabytes: int) -> None:
    tokens = write_inputs(folder, megabytes * 10**6)
    peer = baseline(*(corpus_file("jnlpba", split) for split in ("train", "test")))
    rate = peer["tokens_per_second"]
    rows: list[list[object]] = [["CRFsuite, ready-made tokens", f"{rate:,.0f}", "1.0", "", "", ""]]
    for layout, given in {
        "a document a line": ["lines.txt", "--from", "lines"],
        "JSONL": ["texts.jsonl"],
        "a folder": ["texts"],
        "one document": ["one.txt"],
    }.items():
        command = [*SIE, "tag", "model.sie", *given, "-o", "found.jsonl", "--threads"]
        one, two = (run(*command, threads, cwd=folder) for threads in (1, 2))
        speeds = [f"{tokens / one.seconds:,.0f}", f"{tokens / one.seconds / rate:.1f}"]
        more = [f"{tokens / two.seconds:,.0f}", f"{one.seconds / two.seconds:.2f}"]
        rows.append([f"sie, {megabytes} MB as {layout}", *speeds, *more, f"{two.peak_mib:.0f}"])
    header = ["Input", "Tokens a second", "× CRFsuite", "Two threads", "× one thread", "Peak MiB"]
    publish("tagging", header, rows)


def start(folder: Path) -> None:
    (folder / "sentence.txt").write_text("IL-2 binds its receptor on T cells.\n")
    commands = {
        'python -c "import numba"': [sys.executable, "-c", "import numba"],
        "sie --help": [*SIE, "--help"],
        "sie tag, one sentence": [*SIE, "tag", "model.sie", "sentence.txt"],
    }
    runs = [[run(*command, cwd=folder).seconds for command in commands.values()] for _ in range(7)]
    seconds = np.median(runs, axis=0)
    rows = [
        [f"`{c}`", f"{s:.2f}", f"{s / seconds[0]:.2f}"]
        for c, s in zip(commands, seconds, strict=True)
    ]
    publish("start", ["Command", "Seconds, median of 7", "× the import"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["accuracy", "splitting", "start", "tagging"])
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--encoder")
    parser.add_argument("--corpus", action="append", choices=WITH_DEV)
    given = parser.parse_args()
    if given.parts == ["retyped"]:
        changes(given.corpus or WITH_DEV, given.split, given.encoder)
        return
    with tempfile.TemporaryDirectory() as name:
        model_of("jnlpba").save((folder := Path(name)) / "model.sie")
        parts = {
            "accuracy": accuracy,
            "splitting": splitting,
            "start": lambda: start(folder),
            "tagging": lambda: tagging(folder, given.megabytes),
        }
        for part in given.parts:
            parts[part]()


if __name__ == "__main__":
    main()
