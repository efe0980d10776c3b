import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans, TokenSpans
from sie.data.tokens import Tokens
from sie.model import Model
from sie.text.tokeniser import Tokeniser
from sie.uncertainty import most_uncertain


class Percentages:
    """An engine that finds each number, and is that many percent sure of it."""

    labels, columns = ("N",), ()

    def find(self, tokens, floor=None):
        words = enumerate(tokens.words.strings())
        sure = {i: int(w) / 100 for i, w in words if w.isdigit() and int(w) / 100 >= (floor or 0.5)}
        return TokenSpans.of([(i, i + 1, "N") for i in sure], list(sure.values()))


MODEL = Model(Percentages(), Tokeniser(), None, {})


def picked(count, *batches):
    return most_uncertain(MODEL, map(Corpus.from_texts, batches), count).texts()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["a 99", "a 60", "a b"], ["a 60"]),
        (["a 80", "a 40"], ["a 40"]),
        (["a 60 a a a a a a", "a 60"], ["a 60"]),
        (["a 60", "a 60 a 60 a 60"], ["a 60 a 60 a 60"]),
    ],
)
def test_doubtful_entities_and_near_misses_are_picked(texts, expected):
    assert picked(1, texts) == expected


def test_repeated_and_empty_texts_take_no_place():
    assert picked(3, ["a 50", "", "a 50"], ["a 50", "a 99"]) == ["a 50", "a 99"]
    assert picked(3, [""]) == picked(3) == []


@given(st.lists(st.lists(st.integers(50, 100), max_size=5), max_size=5), st.integers(1, 6))
def test_the_most_doubtful_come_in_input_order_however_they_are_batched(batches, count):
    distinct = list(dict.fromkeys(n for batch in batches for n in batch))
    expected = [str(n) for n in distinct if n in sorted(distinct)[:count]]
    assert picked(count, *[list(map(str, batch)) for batch in batches]) == expected


def test_sentences_are_picked_from_a_file_without_document_marks():
    tokens = Tokens.from_lists([["a", "99"], ["b", "55"], ["c"]])
    batch = Corpus.from_tokens(replace(tokens, documents=np.array([0, 3]), marked=False))
    chosen = most_uncertain(MODEL, [batch], 1)
    assert (chosen.ids, chosen.texts()) == (["2"], ["b 55"])


def test_plain_texts_are_known_by_position_and_get_the_usual_predictions():
    chosen = sie.most_uncertain(MODEL, iter(["a 99", "a 45", "a 50", "a 60"]), 2, skip=["a  50"])
    assert (chosen.ids, list(chosen.spans)) == ([1, 3], [(7, 9, "N")])
    with pytest.raises(sie.SieError, match=r"documents\[1\] is None"):
        most_uncertain(MODEL, ["a", None], 1)


def test_a_series_is_known_by_its_index_and_may_lack_texts():
    texts = pytest.importorskip("pandas").Series([None, "a 99", "a 60"], [7, 7, 5])
    assert most_uncertain(MODEL, texts, 1).ids == [5]


def test_what_a_model_learnt_from_is_passed_over_unless_nobody_had_annotated_it():
    records = [{"text": "Ada left.", "entities": [(0, 3, "PER")]}, {"text": "Bo left."}]
    model = sie.train(records, engine="baseline")
    assert most_uncertain(model, ["Ada left .", "Bo left."], 2).texts() == ["Bo left."]


@pytest.mark.parametrize(
    "format", [None, "jsonl", "doccano", "prodigy", "label-studio", "brat", "conll", "huggingface"]
)
def test_documents_that_come_with_annotations_are_passed_over(format, tmp_path):
    pool = replace(Corpus.from_texts(["Ada 50", "Bo 90"]), spans=CharSpans.of([(0, 3, "PER")]))
    if format:
        sie.write(pool, pool := tmp_path / "pool", format=format)
    assert most_uncertain(MODEL, pool, 2).texts() == ["Bo 90"]


@pytest.mark.parametrize("name", ["pool.jsonl", "pool.csv", "pool.parquet"])
def test_a_table_s_own_labels_and_a_model_s_spans_are_no_annotations(name, tmp_path, caplog):
    rows = [{"text": "a 50", "label": "sport", "tags": ["new"]}, {"text": None, "label": "news"}]
    pandas, path = pytest.importorskip("pandas"), tmp_path / name
    if name == "pool.jsonl":
        guess = {"start": 0, "end": 1, "label": "N", "confidence": 0.5}
        path.write_text("\n".join(map(json.dumps, [rows[0] | {"entities": [guess]}, rows[1]])))
    else:
        getattr(pandas.DataFrame(rows), f"to_{path.suffix[1:]}")(path, index=False)
    assert most_uncertain(MODEL, path, 2).texts() == ["a 50"]
    assert caplog.messages == []


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_annotated_rows_of_a_table_are_passed_over(kind, tmp_path):
    spans = [[{"start": 0, "end": 3, "label": "PER"}], []]
    table = pytest.importorskip("pandas").DataFrame({"text": ["Ada 50", "Bo 90"], "spans": spans})
    getattr(table, f"to_{kind}")(tmp_path / f"pool.{kind}", index=False)
    assert most_uncertain(MODEL, tmp_path / f"pool.{kind}", 2).texts() == ["Bo 90"]
