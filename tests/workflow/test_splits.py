from collections import Counter

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.entities import entities_of
from sie.workflow import HOME
from sie.workflow.plan import Plan
from sie.workflow.splits import cut, read_split


@pytest.fixture
def splits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(file, corpus, split, seed=0):
        config = yaml.safe_load((HOME / "config.yaml").read_bytes())
        plan = Plan({**config, "seed": seed, "corpora": {"x": {"train": str(file)}}})
        return read_split(plan.conversion(corpus, split)).texts()

    return read


@pytest.mark.parametrize("name", ["train.conll", "train.jsonl"])
def test_missing_splits_are_whole_documents_and_a_cut_dev_serves_tuning_only(splits, demo, name):
    file = demo / name
    train, dev, test = (splits(file, "x", split) for split in ("train", "dev", "test"))
    assert (len(train), len(dev), len(test)) == (34, 3, 9)
    assert sorted(train + test) == sorted(sie.read(file).texts())
    assert splits(file, "x.dev", "test") == dev
    assert sorted(splits(file, "x.dev", "train") + dev) == sorted(train)
    assert splits(file, "x", "test", seed=1) != test


@given(
    sizes=st.lists(st.integers(2, 12), min_size=1, max_size=12),
    share=st.floats(0.01, 0.99),
    seed=st.integers(0, 9),
)
def test_a_cut_loses_no_entity_and_leaves_no_side_empty(sizes, share, seed):
    from sie.spans import Spans

    corpus = sie.Corpus.from_texts(["We saw Paris today.\n\n" * size for size in sizes])
    starts = [at for at in range(len(corpus.text)) if corpus.text.startswith("Paris", at)]
    corpus.spans = Spans.of((at, at + 5, "LOC") for at in starts)
    parts = cut(corpus, share, seed)
    found = Counter(e.text for part in parts for entities in entities_of(part) for e in entities)
    assert found == {"Paris": sum(sizes)}
    assert all(len(part.spans) for part in parts)


def test_wikiwars_has_only_the_outermost_of_nested_spans(corpora):
    settings = Plan(yaml.safe_load((HOME / "config.yaml").read_bytes())).conversion(
        "wikiwars", "test"
    )
    files = [file.replace("results/catalogue", str(corpora)) for file in settings["files"]]
    spans = read_split({**settings, "files": files}).spans
    assert (spans.start[1:] >= spans.end[:-1]).all()
    assert 0 < len(spans) < sum(len(sie.read(file).spans) for file in files)


def test_one_sentence_cannot_be_cut():
    with pytest.raises(sie.SieError, match="too little"):
        cut(sie.Corpus.from_texts(["Paris"]), 0.2, 0)
