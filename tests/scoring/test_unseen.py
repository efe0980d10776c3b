from dataclasses import replace
from pathlib import Path

import pytest

import sie
from sie.crossval import cross_validate
from sie.data.spans import CharSpans
from sie.model import from_bytes, to_bytes
from sie.scoring import score
from sie.settings import ENGINES


def annotated(*names):
    """A document for each (name, label)."""
    corpus = sie.Corpus.from_texts(
        [f"{name} came in at {n} ." for n, (name, _) in enumerate(names)]
    )
    rows = zip(corpus.offsets.tolist(), names, strict=False)
    return replace(corpus, spans=CharSpans.of((at, at + len(s), label) for at, (s, label) in rows))


def test_a_name_is_seen_however_it_is_typed_or_labelled():
    model = sie.train(annotated(("Zoë O'Hara", "PER"), ("Acme", "ORG")), engine="baseline")
    seen = [("ZOË  O’HARA", "PER"), ("Zoe\u0308 O 'Hara", "PER"), ("Acme", "PER")]
    gold = annotated(*seen, ("Zoë", "PER"), ("came", "PER"), ("Oslo", "LOC"), ("Acme", "ORG"))
    predicted = replace(gold, spans=gold.spans.take(slice(4)))
    unseen = score(gold, predicted, seen=from_bytes(to_bytes(model), "").seen).unseen
    assert unseen.labels == {"LOC": (0, 1), "ORG": (0, 0), "PER": (50, 2)}
    assert unseen.micro == (pytest.approx(100 / 3), 3)


@pytest.mark.parametrize("engine", ["joint", "baseline"])
def test_nothing_in_the_training_data_is_unseen(demo, engine):
    model = sie.train(demo / "train.conll", engine=engine, threads=1)
    assert model.evaluate(demo / "train.jsonl").unseen.micro.support == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_of_format_1_gives_no_figure_even_when_saved_again(engine):
    old = sie.load(Path(__file__).parents[1] / "stored" / f"1-{engine}.sie")
    scores = from_bytes(to_bytes(old), "").evaluate(annotated(("Ada", "PERSON")))
    assert scores.unseen is None and "unseen" not in f"{scores} {scores.as_dict()}"


def test_cross_validation_asks_each_fold_s_own_model():
    data = annotated(*[("Ada", "PER")] * 9, ("Bo", "PER"), ("Cy", "PER"), ("Di", "PER"))
    scores = cross_validate(data, 3, engine="baseline").scores
    assert (scores.micro.recall, scores.unseen.micro) == (75, (0, 3))
