from dataclasses import replace

import pytest

import sie
from sie.data.spans import CharSpans
from sie.scoring import changes, score

CORPUS = sie.Corpus.from_texts(["Ada and Bo", "Cy in Oslo"], ["a", "b"])
ADA, BO, CY = (0, 3, "PER"), (8, 10, "PER"), (11, 13, "PER")
AND, IN, OSLO = (4, 7, "ORG"), (14, 16, "PER"), (17, 21, "LOC")


def scored(*spans, gold=(ADA, BO, CY)):
    return score(*(replace(CORPUS, spans=CharSpans.of(own)) for own in (gold, spans)))


def test_changes_are_what_only_one_system_has():
    assert changes(scored(ADA, CY, IN, OSLO), scored(ADA, BO, IN, AND)) == [
        ("gained", "b", 0, 2, "PER", "Cy"),
        ("lost", "a", 8, 10, "PER", "Bo"),
        ("introduced", "b", 6, 10, "LOC", "Oslo"),
        ("removed", "a", 4, 7, "ORG", "and"),
    ]
    assert changes(scored(), scored()) == []


def test_changes_need_the_same_gold_data():
    with pytest.raises(sie.SieError, match="same gold data"):
        changes(scored(), scored(gold=[ADA]))


def test_macro_f1_weighs_each_label_alike():
    scores = scored(ADA, BO, CY, gold=(ADA, BO, CY, OSLO))
    assert (scores.macro.f1, scores.micro.recall) == (50, 75)
    assert scored(gold=()).macro.f1 == 0
