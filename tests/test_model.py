import io
import json
import pickle
import zipfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.support import store
from sie.support.files import writing

TEXT = "Ada Quill met the Harbour Trust (HT) in Leeds on 3 May 2021."
STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def model(demo):
    return sie.train(demo / "train.conll", gazetteer={"PLACE": ["Leeds"]})


@pytest.fixture(scope="module")
def saved(model):
    return store.dumps(model.state(), "model")


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_truncated_or_altered_file_is_refused_in_one_line(saved, tmp_path, where, cut):
    at = int(where * len(saved))
    damaged = saved[:at] if cut else saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :]
    (tmp_path / "m.sie").write_bytes(damaged)
    with pytest.raises(sie.SieError, match=r"^[^\n]*m\.sie: [^\n]*truncated or altered[^\n]*$"):
        sie.load(tmp_path / "m.sie")


def test_a_newer_format_asks_for_an_upgrade(model, tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(store, "FORMAT_VERSION", store.FORMAT_VERSION + 1)
        model.save(tmp_path / "m.sie")
    with pytest.raises(sie.SieError, match="Upgrade sie"):
        sie.load(tmp_path / "m.sie")


def test_a_pickle_is_never_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    (tmp_path / "m.sie").write_bytes(pickle.dumps(Touch()))
    with pytest.raises(sie.SieError):
        sie.load(tmp_path / "m.sie")
    assert not (tmp_path / "ran").exists()


def test_the_file_is_a_json_manifest_and_plain_arrays(saved):
    archive = zipfile.ZipFile(io.BytesIO(saved))
    assert json.loads(archive.read("manifest.json"))["format_version"] == 2
    for name in set(archive.namelist()) - {"manifest.json"}:
        assert np.load(archive.open(name), allow_pickle=False).dtype.kind in "biuf"


@pytest.mark.parametrize(
    "name", ["keys", "weights", "span_keys", "span_weights", "shared", "dense"]
)
def test_arrays_that_do_not_fit_are_refused_despite_a_right_checksum(model, tmp_path, name):
    state = model.state()
    state["engine"][name] = state["engine"][name][:-1]
    store.save(tmp_path / "m.sie", state, "model")
    with pytest.raises(sie.SieError, match="altered"):
        sie.load(tmp_path / "m.sie")


@pytest.mark.parametrize("path", sorted(STORED.glob("*.sie")), ids=lambda path: path.name)
def test_models_of_every_released_format_tag_as_they_did(path):
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    found = sie.load(path).tag(expected["text"])
    assert [list(entity[:4]) for entity in found] == [row[:4] for row in expected["entities"]]
    confidences = [row[4] for row in expected["entities"]]
    spread = 0.02 if "encoder" in path.name else 1e-3  # Another CPU may round to other bytes.
    assert [entity.confidence for entity in found] == pytest.approx(confidences, abs=spread)


def test_predict_gives_the_same_tags_across_its_batches(model):
    sentences = [TEXT.split(), ["Nothing"], []]
    assert model.predict(iter(sentences * 5000)) == model.predict(sentences) * 5000


def test_tag_many_reads_an_endless_source_lazily(model):
    numbers = count()
    results = model.tag_many(TEXT for _ in numbers)
    assert next(results) == model.tag(TEXT) != []
    assert next(numbers) == 1


@pytest.mark.parametrize(("method", "argument"), [("predict", [["a"], TEXT]), ("tag_many", TEXT)])
def test_a_text_where_a_list_belongs_points_to_tag(model, method, argument):
    with pytest.raises(sie.SieError, match="Model.tag"):
        list(getattr(model, method)(argument))


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("earlier")
    with suppress(KeyboardInterrupt), writing(tmp_path / "out") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "earlier"}


def test_writing_to_a_descriptor_keeps_what_its_file_holds(tmp_path):
    (tmp_path / "log").write_text("earlier ")
    with (tmp_path / "log").open("a") as log, writing(f"/dev/fd/{log.fileno()}") as file:
        file.write(b"later")
    assert (tmp_path / "log").read_text() == "earlier later"


def test_tag_and_tag_many_take_a_minimum_confidence(model, demo):
    text = " ".join(sie.read(demo / "test.jsonl").texts())
    low, usual, high = (model.tag(text, min_confidence=least) for least in (0.05, None, 0.95))
    assert len(low) > len(usual) > len(high) > 0
    assert list(model.tag_many([text] * 3, min_confidence=0.95)) == [high] * 3
    with pytest.raises(sie.SieError, match="min_confidence is 80"):
        model.tag_many([text], min_confidence=80)
