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
CASES = [
    ("Dutch", "conll2002-nl", 500, "by mention", True),
    ("Dutch", "conll2002-nl", 500, "commonest", True),
    ("Dutch", "conll2002-nl", 500, "at random", False),
    ("NCBI", "ncbi-disease", 200, "by mention", False),
    ("NCBI", "ncbi-disease", 200, "at random", False),
]
"""A title, a corpus, how many names are drawn and how, and whether to try the encoder."""
MILLION, REPEATS = 1_000_000, 15


def listed(corpus: sie.Corpus, count: int, draw: str) -> dict:
    """Rules of `count` names, each with its usual label."""
    mentions, usual = [(corpus.text[a:b], label) for a, b, label in corpus.spans], {}
    for (name, label), _ in Counter(mentions).most_common():
        usual.setdefault(name, label)
    names = [name for name, _ in mentions] if draw == "by mention" else list(usual)
    if draw != "commonest":
        random.Random(0).shuffle(names)
    rules: dict = {}
    for name in list(dict.fromkeys(names))[:count]:
        rules.setdefault(usual[name], {"names": []})["names"].append(name)
    return rules


def learning(split: str, encoder: bool) -> None:
    rows = []
    for title, name, count, draw, encodes in CASES:
        train, test = (sie.read(corpus_file(name, part)) for part in ("train", split))
        rules, text = listed(train, count, draw), sie.Corpus.from_texts(train.texts())
        ways = [{}, {"unlabelled": text}, {"unlabelled": text, "encoder": ENCODER}]
        models = (sie.train(rules=rules, **way) for way in ways[: 2 + (encoder and encodes)])
        f1 = [f"{model.evaluate(test).micro.f1:.1f}" for model in models]
        rows.append([f"{title}, {count} {draw}", *f1, ""][:4])
        print(*rows[-1], flush=True)
    if encoder and split == "test":
        publish("rules", ["Names", "Look-up", "With text", "And encoder"], rows)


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
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--no-encoder", action="store_true", help="a minute, not a quarter hour")
    given = parser.parse_args()
    if given.only != "learning":
        speed()
    if given.only != "speed":
        learning(given.split, not given.no_encoder)
