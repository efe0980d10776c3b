"""Predictions replace sie's own untouched output, and never a person's annotations."""

import os
import shutil
from pathlib import Path

import pytest

import sie as library
from sie import formats
from sie.formats.names import SCHEME_NAMES


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(sie, *command):
    before, result = contents(), sie(*command)
    assert (result.status, contents()) == (1, before)
    assert "--overwrite" in result.err


@pytest.fixture(params=["attributes", "no attributes"])
def disk(request, monkeypatch):
    if request.param == "no attributes":
        monkeypatch.delattr(os, "setxattr", raising=False)


@pytest.fixture
def tag(model, demo):
    return ["tag", model, demo / "texts"]


@pytest.mark.parametrize("format", sorted(set(formats.WRITE_FORMATS) - set(SCHEME_NAMES)))
def test_own_output_is_replaced_until_a_person_corrects_it(sie, tag, format, disk):
    if format == "spacy":
        pytest.importorskip("spacy")
    command = [*tag, "-o", "out", "--to", format]
    assert [sie(*command, *more).status for more in ([], ["--min-confidence", 0.5], [])] == [0] * 3
    first = contents()
    path = Path("out/news.ann" if format == "brat" else "out")
    status = path.stat()
    path.write_bytes(path.read_bytes()[::-1])  # Neither its size nor its time shows the change.
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_refused(sie, *command)
    assert sie(*command, "--overwrite").status == 0
    assert contents() == first


def test_an_export_under_the_outputs_name_is_kept(sie, tag, demo, disk):
    assert sie(*tag, "-o", "round.jsonl", "--to", "doccano").status == 0
    Path(shutil.copy(demo / "test.jsonl", "download")).replace("round.jsonl")
    assert_refused(sie, *tag, "-o", "round.jsonl", "--to", "doccano")


@pytest.mark.parametrize("output", ["gold", "gold/news.ann"])
def test_a_persons_brat_files_are_kept(sie, model, demo, output):
    shutil.copytree(demo / "texts", "gold")
    Path("gold/news.ann").touch()
    command = ["tag", model, demo / "texts/news.txt", "-o", output]
    assert sie(*command).status == 0
    Path("gold/news.ann").write_text("")
    assert_refused(sie, *command)
    Path("gold/news.ann").unlink()
    Path("gold/news.ann").write_text("T1\tX 0 1\n")
    assert_refused(sie, *command)


def test_converted_annotations_give_way_to_annotations_only(sie, tag, demo):
    for name in ("train.jsonl", "test.jsonl"):
        assert sie("convert", demo / name, "gold.conll").status == 0
    assert_refused(sie, *tag, "-o", "gold.conll")
    for found in ("found.jsonl", "found.conll"):
        assert sie(*tag, "-o", found).status == 0
        assert_refused(sie, "convert", found, "gold.conll")
        assert sie("convert", found, "other.json").status == 0


def test_convert_keeps_a_file_that_sie_did_not_write(sie, demo):
    shutil.copy(demo / "test.jsonl", "mine.jsonl")
    assert_refused(sie, "convert", demo / "train.conll", "mine.jsonl")
    assert sie("convert", demo / "train.conll", "mine.jsonl", "--overwrite").status == 0


def test_python_writes_predictions_by_the_same_rule(model, demo, tmp_path):
    path, gold = tmp_path / "a.jsonl", library.read(demo / "test.jsonl")
    found = library.load(model).annotate(gold)
    path.touch()
    for corpus in (found, found, gold, gold):
        library.write(corpus, path)
    with pytest.raises(library.SieError, match="overwrite=True"):
        library.write(found, path)
    library.write(found, path, overwrite=True)
    assert library.read(path).spans.confidence is not None


def test_annotations_saved_during_a_run_are_kept(demo, tmp_path):
    path = tmp_path / "a.jsonl"
    with pytest.raises(library.SieError, match="--overwrite"), formats.writer(path):
        shutil.copy(demo / "test.jsonl", path)
    assert path.read_bytes() == (demo / "test.jsonl").read_bytes()
