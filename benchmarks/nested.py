"""F1 on GermEval 2014 with both levels scored together, and the share of inner entities found.

SIE_CORPORA=FOLDER python benchmarks/nested.py [--encoder] [--split dev]

With --encoder, a first run takes about 20 minutes more.
"""

import argparse

from common import corpora, publish

import sie
from sie.data import levels
from sie.scoring import score

ENCODER = "FacebookAI/xlm-roberta-base"


def figures(model: sie.Model, gold: sie.Corpus) -> list[str]:
    found = model.annotate(gold)
    inner = gold.with_spans(levels.parted(gold.spans)[1])
    return [
        f"{score(gold, found).micro.f1:.1f}",
        f"{score(inner, found).micro.recall:.0f}%",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", action="store_true")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    chosen = parser.parse_args()
    train, gold = (
        sie.read(corpora() / "germeval2014" / f"germ.{split}.iob2")
        for split in ("train", chosen.split)
    )
    rows = [
        [
            "Outermost only",
            *figures(sie.train(train.with_spans(levels.parted(train.spans)[0])), gold),
        ],
        ["Nested", *figures(sie.train(train), gold)],
    ]
    if chosen.encoder:
        rows.append(["Nested, xlm-roberta-base", *figures(sie.train(train, encoder=ENCODER), gold)])
    # Only the whole table of the test split replaces the manual's.
    name = "nested" if chosen.encoder and chosen.split == "test" else "nested, in part"
    publish(name, ["GermEval 2014", "F1", "Inner entities found"], rows)


if __name__ == "__main__":
    main()
