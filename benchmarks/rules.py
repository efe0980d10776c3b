"""Measures learning from a list of names and plain text, and what a million names cost in speed."""

import argparse
import random
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from common import corpus_file, publish
from timing import timed

import sie

ENCODER = "FacebookAI/xlm-roberta-base"
CASES = {"Dutch": ("conll2002-nl", 500), "NCBI disease": ("ncbi-disease", 200)}
DRAWS = ("names", "mentions", "commonest")
MILLION, REPEATS = 1_000_000, 15


def listed(corpus: sie.Corpus, count: int, draw: str) -> dict:
    """Rules of `count` names with their usual labels: drawn from the distinct names, drawn from
    the mentions, or the commonest."""
    mentions, usual = [(corpus.text[a:b], label) for a, b, label in corpus.spans], {}
    for (name, label), _ in Counter(mentions).most_common():
        usual.setdefault(name, label)
    names = [name for name, _ in mentions] if draw == "mentions" else list(usual)
    if draw != "commonest":
        random.Random(0).shuffle(names)
    rules: dict = {}
    for name in list(dict.fromkeys(names))[:count]:
        rules.setdefault(usual[name], {"names": []})["names"].append(name)
    return rules


def learning(cases: list[str], draws: list[str], split: str, encoder: bool) -> None:
    rows = []
    for case in cases:
        name, count = CASES[case]
        train, test = (sie.read(corpus_file(name, part)) for part in ("train", split))
        text = sie.Corpus.from_texts(train.texts())
        for draw in draws:
            rules = listed(train, count, draw)
            ways = [{}, {"unlabelled": text}] + [{"unlabelled": text, "encoder": ENCODER}] * encoder
            f1 = [f"{sie.train(rules=rules, **way).evaluate(test).micro.f1:.1f}" for way in ways]
            rows.append([f"{case}, {count} {draw}", *f1, *["–"] * (not encoder)])
            print(rows[-1], flush=True)
    publish("rules", ["List", "Look-up", "With text", "And an encoder"], rows)


def speed() -> None:
    """Names are made of the corpus's own capitalised words, so that many begin as the text does."""
    train = sie.read(corpus_file("conll2002-nl", "train"))
    words = [word for word in train.tokenised.words.vocabulary.strings if word.istitle()]
    draw, names = random.Random(0), set()
    while len(names) < MILLION:
        names.add(" ".join(draw.choices(words, k=draw.randint(2, 3))))
    plain, text = sie.train(train), sie.Corpus.from_texts(train.texts())
    cpu = partial(timed, clock=time.process_time)
    with TemporaryDirectory() as folder:
        path, saved = Path(folder, "names.txt"), Path(folder, "model.sie")
        path.write_text("\n".join(names), "utf-8")
        plain.using(rules={"CUSTOMER": {"names": ["Zyxo"]}}).tag("Zyxo")  # loads the kernels
        ruled, reading = cpu(lambda: plain.using(rules={"CUSTOMER": {"names": path}}))
        ruled.save(saved)
        ruled, loading = cpu(lambda: sie.load(saved))
    runs = [[cpu(partial(m.annotate, text))[1] for m in (plain, ruled)] for _ in range(REPEATS)]
    without, with_rules = map(min, zip(*runs, strict=True))
    print(
        f"A million names cost {1 - without / with_rules:.0%} of the tagging speed. "
        f"They are read in {reading:.2f} s, and their model loads in {loading:.2f} s."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("learning", "speed"))
    parser.add_argument("--corpus", action="append", choices=CASES)
    parser.add_argument("--draw", action="append", choices=DRAWS)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--encoder", action="store_true", help="takes about 10 minutes of a core")
    given = parser.parse_args()
    if given.only != "learning":
        speed()
    if given.only != "speed":
        learning(given.corpus or list(CASES), given.draw or list(DRAWS), given.split, given.encoder)
