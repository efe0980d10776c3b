"""Hugging Face data sets, as `datasets` saves them."""

import json
import sys

import pytest

import sie
from sie import formats

pa = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")

ROWS = [{"id": "a", "tokens": ["Ada", "Moss", "left"], "pos_tags": [9] * 3, "ner_tags": [1, 2, 0]}]


def features(names=("O", "B-PER", "I-PER")):
    return {"features": {"ner_tags": {"feature": {"names": names, "_type": "ClassLabel"}}}}


def as_parquet(rows, info=None):
    table, file = pa.Table.from_pylist(rows), pa.BufferOutputStream()
    metadata = info and {"huggingface": json.dumps({"info": info})}
    parquet.write_table(table.replace_schema_metadata(metadata), file)
    return file.getvalue().to_pybytes()


def save_split(save, folder):
    table, file = pa.Table.from_pylist(ROWS), pa.BufferOutputStream()
    with pa.ipc.new_stream(file, table.schema) as stream:
        stream.write_table(table)
    for name in ("data-00000-of-00001.arrow", "cache-1f.arrow"):
        save(file.getvalue().to_pybytes(), f"{folder}/{name}")
    save('{"_data_files": []}', f"{folder}/state.json")
    return save(json.dumps(features()), f"{folder}/dataset_info.json").parent


@pytest.mark.parametrize("names", [("O", "B-PER", "I-PER"), ("O", "PER", "PER")])
def test_parquet_names_its_own_labels(names, found, save):
    data = as_parquet(ROWS, features(names))
    assert found(data, "a.parquet") == [("PER", "Ada Moss")]
    assert next(formats.stream(save(data, "a.parquet"))).texts() == ["Ada Moss left"]


def test_parquet_without_names_asks_for_them(found):
    with pytest.raises(sie.SieError, match="record 1: .*--labels"):
        found(as_parquet(ROWS), "a.parquet")


@pytest.mark.parametrize(
    "spans", [[{"start": 4, "end": 7, "label": 1}], {"start": [4], "end": [7], "label": [1]}]
)
def test_parquet_may_hold_texts_and_spans(spans, found):
    info = {"features": {"entities": {"feature": {"label": {"names": ["LOC", "PER"]}}}}}
    data = as_parquet([{"text": "Ask Ada", "entities": spans}], info)
    assert found(data, "a.parquet") == [("PER", "Ada")]


def test_a_saved_folder_is_read_but_its_splits_are_not_mixed_for_training(save, tmp_path):
    save('{"splits": ["train", "test"]}', "dataset_dict.json")
    assert list(sie.read(save_split(save, "train")).spans) == [(0, 8, "PER")]
    assert len(sie.read(tmp_path)) == 1
    save_split(save, "test")
    with pytest.raises(sie.SieError, match="splits test, train. Name one"):
        sie.read(tmp_path)


def test_a_cut_file_and_a_missing_package_are_named(found, monkeypatch):
    with pytest.raises(sie.SieError, match="a.parquet: This is no whole parquet file"):
        found(as_parquet(ROWS)[:-9], "a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(sie.SieError, match="`parquet` extra"):
        found(as_parquet(ROWS), "a.parquet")
