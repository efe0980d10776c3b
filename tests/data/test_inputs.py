import numpy as np
import pandas as pd
import pytest

import sie
from sie.model import BATCH_SENTENCES
from sie.sklearn import EntityTagger

TEXT = "Ada met Bo"
TABLE = pd.DataFrame({"text": [TEXT, None]})
CORPUS = sie.Corpus.from_texts([TEXT])
ENTITY = sie.Entity(0, 3, "PER", "Ada")


@pytest.fixture(scope="module")
def estimator():
    return EntityTagger("baseline").fit([TEXT.split()], [["B-PER", "O", "B-PER"]])


@pytest.fixture(scope="module")
def model(estimator):
    return estimator.model_


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([TEXT, TEXT, b"Ada"], r"texts\[2\] is b'Ada'. Decode"),
        ([TEXT, None], r"texts\[1\] is None"),
        ([TEXT, np.nan], r"texts\[1\] is nan"),
        (pd.array([TEXT, None], dtype="string"), r"texts\[1\] is <NA>"),
        ([["Ada"]], r"texts\[0\] is \["),
        (TEXT, "texts is 'Ada met Bo'"),
        (TEXT.encode(), "texts is b'"),
        (TABLE, "DataFrame. Give one of its columns"),
        ({"a": TEXT}, "texts is {"),
        (None, "texts is None"),
    ],
)
def test_what_is_no_list_of_texts_is_named(model, texts, message):
    with pytest.raises(sie.SieError, match=message):
        list(model.tag_many(texts))
    with pytest.raises(sie.SieError, match=message):
        sie.Corpus.from_texts(texts)


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ([["a"], ["b", 3]], r"\[1\]\[1\] is 3"),
        ([["a", b"b"]], r"\[0\]\[1\] is b'"),
        ([["a"]] * BATCH_SENTENCES + [[], [None]], rf"\[{BATCH_SENTENCES + 1}\]\[0\] is None"),
        ([["a"], None], r"\[1\] is None"),
        ([{"tokens": ["a"]}], r"\[0\] is {"),
        (np.array([TEXT]), r"\[0\] is '"),
        (TEXT, " is '"),
        (TABLE, " is of type DataFrame"),
    ],
)
def test_what_is_no_list_of_sentences_is_named(estimator, sentences, message):
    with pytest.raises(sie.SieError, match="^sentences" + message):
        estimator.model_.predict(sentences)
    with pytest.raises(sie.SieError, match="^X" + message):
        estimator.predict(sentences)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.tag(b"Ada"), "text is b'"),
        (lambda model: model.tag(np.nan), "text is nan"),
        (lambda model: model.tag([TEXT]), "use Model.tag_many"),
        (lambda model: model.annotate([TEXT]), r"corpus is "),
        (lambda model: model.annotate(CORPUS, 5), "min_confidence is 5"),
        (lambda model: model.annotate(CORPUS, -0.1), "min_confidence is -0.1"),
        (lambda model: model.annotate(CORPUS, np.nan), "min_confidence is nan"),
        (lambda model: model.annotate(CORPUS, "0.5"), "min_confidence is '"),
        (lambda model: model.evaluate(TABLE), "gold is of type DataFrame"),
        (lambda model: model.evaluate([CORPUS, None]), r"gold\[1\] is None"),
        (lambda model: model.save(None), "path is None"),
        (lambda _: sie.train(TABLE), "data is of type DataFrame"),
        (lambda _: sie.Corpus.from_texts([TEXT], ["a", "b"]), "1 texts and 2 ids"),
        (lambda _: sie.Corpus.from_texts([TEXT] * 2, "ab"), "ids is '"),
        (lambda _: sie.Corpus.from_texts([TEXT] * 2, [1, np.nan]), r"ids\[1\] is nan"),
        (lambda _: sie.write([[ENTITY]], "-"), r"corpus is "),
        (lambda _: sie.write(CORPUS, None), "path is None"),
        (lambda _: sie.to_dataframe(TEXT), "found is '"),
        (lambda _: sie.to_dataframe([[ENTITY], None]), r"found\[1\] is None"),
        (lambda _: sie.to_dataframe([[], ["B-PER"]]), r"found\[1\]\[0\] is '"),
        (lambda _: sie.to_dataframe([ENTITY, [ENTITY]]), r"found\[1\] is of type list"),
        (lambda _: EntityTagger().fit([["a"]], None), "y is None"),
        (lambda _: EntityTagger().fit([["a"]], [[0]]), r"y\[0\]\[0\] is 0"),
        (lambda _: EntityTagger().fit([["a"], ["b"]], [["O"], ["PER"]]), r"y\[1\]\[0\] is 'PER"),
    ],
)
def test_a_wrong_argument_is_named(model, call, message):
    with pytest.raises(sie.SieError, match=message):
        call(model)


def test_numpy_strings_and_numbers_do_for_pythons(model):
    texts = np.array([TEXT, ""])
    assert list(model.tag_many(texts)) == [model.tag(texts[0]), []] == [model.tag(TEXT), []]
    assert model.predict(np.array([TEXT.split()])) == [["B-PER", "O", "B-PER"]]
    assert len(model.annotate(CORPUS, np.float32(0.5)).spans) == 2
    assert len(model.annotate(CORPUS, np.int64(1)).spans) == 0


@pytest.mark.parametrize("name", ["out.jsonl", "out.json", "out.csv", "out.conll", "brat/"])
def test_integer_ids_stay_in_tables_and_are_written_as_strings(model, tmp_path, name):
    written = []
    for folder, ids in (("numbers", np.array([7, 9])), ("strings", ["7", "9"])):
        tagged = model.annotate(sie.Corpus.from_texts(iter([TEXT, "Bo"]), ids))
        assert sie.to_dataframe(tagged)["document"].tolist() == [ids[0], ids[0], ids[1]]
        sie.write(tagged, f"{tmp_path}/{folder}/{name}")
        files = sorted(path for path in (tmp_path / folder).rglob("*") if path.is_file())
        written.append([(path.name, path.read_bytes()) for path in files])
    assert written[0] == written[1] != []


def test_evaluate_takes_paths_as_train_does(demo):
    model, path = sie.train(demo / "train.conll", engine="baseline"), demo / "test.conll"
    expected = model.evaluate(sie.read(path)).micro.f1
    assert [model.evaluate(gold).micro.f1 for gold in (path, str(path), [path])] == [expected] * 3
    assert expected > 0
