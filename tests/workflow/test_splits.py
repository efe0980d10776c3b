import hashlib
import re
from collections import Counter

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.entities import entities_of
from sie.data.spans import CharSpans
from sie.workflow import HOME, catalogue
from sie.workflow.plan import Plan
from sie.workflow.splits import cut, read_split


def default_plan(**changes):
    return Plan({**yaml.safe_load((HOME / "config.yaml").read_bytes()), **changes})


@pytest.fixture
def splits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(file, corpus, split, seed=0):
        plan = default_plan(seed=seed, corpora={"x": {"train": str(file)}})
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


@pytest.mark.parametrize("name", ["train.conll", "train.jsonl", "unmarked.conll"])
@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize("corpus", ["x", "x.dev"])
def test_no_cut_split_holds_a_copy_of_training_text(demo, tmp_path, name, files, corpus):
    text = (demo / name.replace("unmarked", "train")).read_text() + "\n"
    if name == "unmarked.conll":
        text = re.sub(r"-DOCSTART-.*\n", "", text)
    paths = [tmp_path / f"{number}{name}" for number in range(files)]
    for path in paths:
        path.write_text(text * 2)
    plan = default_plan(corpora={"x": {"train": list(map(str, paths))}})
    train, test = (read_split(plan.conversion(corpus, split)) for split in ("train", "test"))
    train, test = (
        set(part.text.splitlines() if name == "unmarked.conll" else part.texts())
        for part in (train, test)
    )
    assert len(train) > len(test) > 1
    assert not train & test


@given(
    sizes=st.lists(st.integers(2, 12), min_size=1, max_size=12),
    share=st.floats(0.01, 0.99),
    seed=st.integers(0, 9),
)
def test_a_cut_loses_no_entity_and_leaves_no_side_empty(sizes, share, seed):
    days = iter(range(sum(sizes)))
    texts = ["".join(f"We saw Paris on day {next(days)}.\n\n" for _ in range(n)) for n in sizes]
    corpus = sie.Corpus.from_texts(texts)
    starts = [at for at in range(len(corpus.text)) if corpus.text.startswith("Paris", at)]
    corpus.spans = CharSpans.of((at, at + 5, "LOC") for at in starts)
    parts = cut(corpus, share, seed)
    found = Counter(e.text for part in parts for entities in entities_of(part) for e in entities)
    assert found == {"Paris": sum(sizes)}
    assert all(len(part.spans) for part in parts)


def test_wikiwars_has_only_the_outermost_of_nested_spans(corpora):
    settings = default_plan().conversion("wikiwars", "test")
    files = [file.replace("results/catalogue", str(corpora)) for file in settings["files"]]
    spans = read_split({**settings, "files": files}).spans
    assert (spans.start[1:] >= spans.end[:-1]).all()
    assert 0 < len(spans) < sum(len(sie.read(file).spans) for file in files)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("germeval2014", 12),
        ("crossner-ai", 14),
        ("crossner-science", 17),
        ("wnut17", 6),
        ("sec-filings", 4),
    ],
)
def test_a_public_corpus_has_its_checksums_and_labels(corpora, name, labels):
    for file in catalogue.files(name):
        assert hashlib.sha256((corpora / name / file.file).read_bytes()).hexdigest() == file.sha256
    settings = default_plan().conversion(name, "train")
    files = [file.replace("results/catalogue", str(corpora)) for file in settings["files"]]
    assert len(read_split({**settings, "files": files}).spans.labels) == labels


def test_one_sentence_cannot_be_cut():
    with pytest.raises(sie.SieError, match="too little"):
        cut(sie.Corpus.from_texts(["Paris"]), 0.2, 0)


@pytest.mark.parametrize(
    ("corpus", "name", "row", "encoding"),
    [
        ("conll2003-en", "eng", "{word} {pos} I-NP {tag}", "ascii"),
        ("conll2003-de", "deu", "{word} {lemma} {pos} I-NC {tag}", "latin-1"),
    ],
)
def test_conll2003_is_read_with_its_columns(tmp_path, monkeypatch, corpus, name, row, encoding):
    monkeypatch.chdir(tmp_path)
    place = "Köln" if name == "deu" else "Leeds"
    words = [("-DOCSTART-", "-X-", "O"), (), ("in", "IN", "O"), (place, "NNP", "I-LOC"), ()]
    rows = [
        w and row.format(word=w[0], lemma=w[0].lower(), pos=w[1], tag=w[2]) or "" for w in words
    ]
    (tmp_path / "resources" / corpus).mkdir(parents=True)
    for split in ("train", "testa", "testb"):
        (tmp_path / f"resources/{corpus}/{name}.{split}").write_text("\n".join(rows), encoding)
    read = read_split(default_plan().conversion(corpus, "test"))
    assert [read.text[start:end] for start, end, _ in read.spans] == [place]
    assert set(read.tokenised.columns) == {"pos", "chunk", *["lemma"] * (name == "deu")}


def test_tern_is_read_from_folders_of_inline_timex2(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "It ended <TIMEX2>two days after <TIMEX2>Monday</TIMEX2></TIMEX2>."
    for split in ("train", "test"):
        (tmp_path / "resources/tern2004" / split).mkdir(parents=True)
        document = f"<DOC>\n<DOCNO>1</DOCNO>\n<TEXT>\n{text}\n</TEXT>\n</DOC>\n"
        (tmp_path / f"resources/tern2004/{split}/1.tmx.sgml").write_text(document)
    read = read_split(default_plan().conversion("tern2004", "test"))
    assert [read.text[start:end] for start, end, _ in read.spans] == ["two days after Monday"]
