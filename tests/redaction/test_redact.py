"""`sie.redact`, on texts and pandas tables."""

import pandas as pd
import pytest

import sie
from sie.text.tokeniser import pieces

TEXT = "We met Ada Moss today"


@pytest.fixture(scope="module")
def model():
    return sie.train([(TEXT, {"entities": [(7, 15, "PER")]})] * 5, engine="baseline")


@pytest.fixture(scope="module")
def joint(demo):
    return sie.train(demo / "train.jsonl")


def test_each_text_has_its_own_names(model):
    assert sie.redact(model, f"MOSS? {TEXT}", pseudonyms=True) == "PER_1? We met PER_1 today"
    assert sie.redact(model, iter([TEXT, "MOSS", ""])) == ["We met PER today", "MOSS", ""]


def test_a_name_is_hidden_in_the_other_pieces_of_a_long_document(model, monkeypatch):
    monkeypatch.setattr(pieces, "LONGEST", 64)
    filler = "It rained.\n\n" * 30
    assert sie.redact(model, f"moss {filler}{TEXT}") == f"PER {filler}We met PER today"


def test_a_table_loses_its_names_in_every_column_and_its_index(model):
    table = pd.DataFrame(
        {
            "Body": [TEXT, None],
            "who": pd.Categorical(["Ada Moss", "Bo"]),
            "more": [{"cc": ["ada.moss@x.org"]}, None],
            "tokens": [TEXT.split(), []],
            "n": [1, 2],
        },
        pd.Index(["moss-1", "x"], name="key"),
    )
    before, found = table.copy(), sie.redact(model, table)
    assert found.loc["PER-1"].tolist() == [
        "We met PER today",
        "PER",
        {"cc": ["PER@x.org"]},
        None,
        1,
    ]
    assert (list(found.who.cat.categories), found.index.name) == (["Bo", "PER"], "key")
    assert found.Body.isna().tolist() == [False, True]
    assert table.equals(before)
    assert sie.redact(model, table.Body.set_axis([5, 5])).iloc[0] == "We met PER today"


def test_keys_and_numbers_inside_a_cell_are_hidden(model, tmp_path):
    pa, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    model = model.using(rules={"PHONE": {"regex": r"\d{5}"}})
    given = {"text": [f"{TEXT}: 12345"], "by": [{"Moss": [12345, 7]}]}
    assert sie.redact(model, pd.DataFrame(given)).by[0] == {"PER": [0, 7]}
    table = pa.table(given | {"code": pa.array([b"Moss"], pa.binary(4))})
    parquet.write_table(table, tmp_path / "in.parquet")
    sie.redact_files(model, tmp_path / "in.parquet", tmp_path / "out.parquet")
    [row] = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert (row["by"], row["code"]) == ({"Moss": [0, 7]}, b"PER ")


def test_rules_add_to_the_model_s_finds_and_never_cut_one_short(model):
    rules = {"NAME": {"names": ["Moss"]}, "PHONE": {"regex": [r"\d{5}"]}}
    assert sie.redact(model.using(rules=rules), f"{TEXT}: 12345") == "We met PER today: PHONE"
    spared = model.using(rules={"PER": {"never": ["Moss"]}})
    assert sie.redact(spared, f"Moss. {TEXT}") == "Moss. We met PER today"


@pytest.mark.parametrize("kind", ["plain", "encoder"])
def test_it_hides_all_that_tagging_finds_and_more(kind, joint, demo, request):
    if kind == "encoder":
        joint = sie.train(
            demo / "train.jsonl", encoder=str(request.getfixturevalue("tiny_encoder"))
        )
    text = "\n".join(sie.read(demo / "test.jsonl").texts()[:10])
    result, found = sie.redact(joint, text), joint.tag(text)
    assert found
    assert not [entity for entity in found if f" {entity.text} " in result]
    assert result != sie.redact(joint, text, min_confidence=0.999)


@pytest.mark.parametrize("texts", [b"Ada Moss", [TEXT, b"Ada Moss"], [[TEXT]], {"a": TEXT}])
def test_an_error_quotes_no_text(texts, model):
    with pytest.raises(sie.SieError) as error:
        sie.redact(model, texts)
    assert "Ada" not in str(error.value)
