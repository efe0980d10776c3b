"""Annotations straight from Python."""

import numpy as np
import pytest

import sie
from sie.gathering import gather

TEXT = "Ask Ada now"


@pytest.mark.parametrize(
    "record",
    [
        (TEXT, {"entities": [(4, 7, "PER")]}),
        [TEXT, {"entities": ((np.int64(4), np.int32(7), np.str_("PER")),)}],
        (TEXT, [sie.Entity(4, 7, "PER", "Ada")]),
        (TEXT.split(), ["O", "B-PER", "O"]),
        {"text": TEXT, "entities": [{"start": 4, "end": 7, "label": "PER"}]},
    ],
)
def test_pairs_and_dicts_are_a_corpus(record):
    corpus = gather(iter([record]))
    assert (corpus.texts(), list(corpus.spans)) == ([TEXT], [(4, 7, "PER")])


@pytest.mark.parametrize("bad", [(TEXT, {"entities": [(4, 70, "PER")]}), "a.conll", {"id": 1}])
def test_a_bad_record_is_named(bad):
    with pytest.raises(sie.SieError, match="^data: record 2: "):
        sie.train([(TEXT, {"entities": [(4, 7, "PER")]}), bad])


def test_a_corpus_that_was_iterated_trains_the_same_model(demo, tmp_path):
    corpus = sie.read(demo / "train.jsonl")
    for name, data in {"whole": corpus, "iterated": list(corpus)}.items():
        sie.train(data, engine="baseline").save(tmp_path / name)
    assert (tmp_path / "whole").read_bytes() == (tmp_path / "iterated").read_bytes()


@pytest.mark.parametrize("name", ["train.jsonl", "train.conll"])
@pytest.mark.parametrize("which", [slice(2, 5), slice(None, None, -3), slice(0), slice(-2, 999)])
def test_a_corpus_is_sliced_as_a_list_is(name, which, demo):
    corpus = sie.read(demo / name)
    documents = list(corpus)
    assert list(corpus[which]) == documents[which]
    assert corpus[-1] == documents[-1]
    with pytest.raises(IndexError):
        corpus[len(corpus)]
