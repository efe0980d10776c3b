import json
from dataclasses import replace

import pytest

import sie
from sie.data.spans import CharSpans
from sie.inspection import inspect


def corpus(text, *spans):
    return replace(sie.Corpus.from_texts([text]), spans=CharSpans.of(spans))


def test_counts_are_those_of_the_demo_corpus(demo):
    facts = json.loads(json.dumps(inspect(demo / "train.conll").as_dict()))
    assert [facts[name] for name in ("documents", "sentences", "tokens")] == [43, 348, 4865]
    assert facts["labels"]["PERSON"]["entities"] == 181


def test_strings_with_two_labels_or_sometimes_none_are_conflicts():
    text = "May saw Paris, Paris and Paris in May, as Bo may. Bo Li left."
    spans = [(0, 3, "PER"), (8, 13, "LOC"), (15, 20, "LOC"), (25, 30, "PER"), (42, 44, "PER")]
    summary = inspect(corpus(text, *spans, (50, 55, "PER")))
    assert summary.as_dict()["conflicts"] == [
        {"text": "May", "labels": {"PER": 1}, "unlabelled": 1},
        {"text": "Paris", "labels": {"LOC": 2, "PER": 1}, "unlabelled": 0},
    ]
    assert ("Paris", "LOC 2, PER 1", "0") in summary.sections()[-1].rows


def test_overlaps_and_spans_inside_a_word_are_counted():
    spans = [(0, 13, "ORG"), (0, 4, "X"), (8, 13, "LOC"), (19, 23, "X")]
    facts = inspect(corpus("Bank of Spain says unlikely", *spans)).as_dict()
    assert (facts["overlapping_entities"], facts["entities_inside_a_token"]) == (3, 1)


def test_a_corpus_without_entities_has_only_its_counts():
    assert [section.title for section in inspect(corpus("")).sections()] == ["Corpus"]


def test_a_model_is_known_by_its_content(demo, tmp_path):
    sie.train(demo / "train.conll", engine="baseline", seed=7).save(tmp_path / "model.bin")
    rows = [row for section in inspect(tmp_path / "model.bin").sections() for row in section.rows]
    expected = {("engine", "baseline"), ("seed", "7"), ("tokens", "4,865"), ("PERSON", "181")}
    assert {*expected, ("made by", f"sie {sie.__version__}")} <= set(rows)
    (tmp_path / "cut.sie").write_bytes((tmp_path / "model.bin").read_bytes()[:200])
    with pytest.raises(sie.SieError, match="truncated"):
        inspect(tmp_path / "cut.sie")
