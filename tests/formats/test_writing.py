import csv
import gzip
import json
from pathlib import Path

import pytest

import sie
from sie import formats
from sie.data.spans import CharSpans
from sie.data.tokens import Tokens
from sie.formats import writing
from sie.formats.names import JSON_FORMATS


def corpus_of(text, *spans, name="1"):
    corpus = sie.Corpus.from_texts([text], [name])
    corpus.spans = CharSpans.of(spans)
    return corpus


ADA = corpus_of("Ask Ada", (4, 7, "PER"))


def write_stream(batches, path, format=None):
    with formats.writer(path, format, predicted=False) as writer:
        for batch in batches:
            writer.put(writer.render(batch))


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_tags_keep_a_span_inside_a_word_and_count_the_overlaps_they_lose(tmp_path, caplog):
    sie.write(
        corpus_of("Orvanian Bank", (0, 7, "LOC"), (9, 13, "A"), (9, 13, "B")), tmp_path / "a.conll"
    )
    assert "Orvania\tB-LOC\nn\tO\nBank\tB-A\n" in (tmp_path / "a.conll").read_text()
    assert "Left out 1 spans that overlap" in caplog.text


def test_a_span_that_given_tokens_cannot_hold_is_counted(tmp_path, caplog):
    corpus = sie.Corpus.from_tokens(Tokens.from_lists([["250mg", "a\nb", ""]]))
    corpus.spans = CharSpans.of([(0, 3, "DOSE")])
    sie.write(corpus, tmp_path / "a.conll")
    assert (tmp_path / "a.conll").read_text().endswith("250mg\tB-DOSE\na b\tO\n_\tO\n\n")
    assert "Changed 1 spans" in caplog.text
    assert "Changed 2 tokens" in caplog.text


def test_table_cells_are_never_formulas(tmp_path):
    corpus = corpus_of('=1+1 "a",\nb', (0, 4, "@X"), (5, 11, "Y"), name="-2+x")
    sie.write(corpus, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["document", "start", "end", "label", "text", "confidence"],
            ["'-2+x", "0", "4", "'@X", "'=1+1", ""],
            ["'-2+x", "5", "11", "Y", '"a",\nb', ""],
        ]


@pytest.mark.parametrize("count", [0, 1, 3])
def test_batches_make_one_valid_file_also_when_gzipped(count, tmp_path):
    batches = [sie.Corpus.from_texts([]), *[ADA] * count]
    write_stream(batches, tmp_path / "a.json.gz")
    assert len(json.loads(gzip.decompress((tmp_path / "a.json.gz").read_bytes()))) == count


def test_standard_output_gets_jsonl(capfd):
    sie.write(ADA, "-")
    assert json.loads(capfd.readouterr().out)["entities"][0]["text"] == "Ada"


def test_a_name_that_tells_no_format_is_refused(tmp_path):
    with pytest.raises(sie.SieError, match="--to"):
        sie.write(ADA, tmp_path / "a.txt")
    assert not contents(tmp_path)


@pytest.mark.parametrize("format", ["jsonl", "brat"])
@pytest.mark.parametrize("earlier", [False, True])
def test_a_failed_run_leaves_everything_as_it_was(format, earlier, tmp_path):
    def failing():
        yield corpus_of("Other")
        raise KeyboardInterrupt

    if earlier:
        sie.write(ADA, tmp_path / "out", format=format)
    before = contents(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        write_stream(failing(), tmp_path / "out", format=format)
    assert contents(tmp_path) == before


def test_a_failure_while_brat_files_move_in_puts_the_earlier_ones_back(tmp_path, monkeypatch):
    sie.write(ADA, tmp_path)
    before, replace, calls = contents(tmp_path), Path.replace, iter(range(99))

    def fail_once(path, target):
        if next(calls) == 3:
            raise OSError
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", fail_once)
    with pytest.raises(OSError):
        sie.write(sie.Corpus.from_texts(["New", "Newer"]), tmp_path)
    assert contents(tmp_path) == before


def test_ids_never_steer_where_brat_files_go_and_other_files_stay(save, tmp_path):
    save("mine", "out/notes.md")
    ids = ["../up", str(tmp_path / "far"), "", "..", "A", "a", "a-2", "x" * 999, "b\0c", ".hid"]
    sie.write(sie.Corpus.from_texts(list("0123456789"), ids), tmp_path / "out")
    assert {Path(name).parent.name for name in contents(tmp_path)} == {"", "out"}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(sie.read(tmp_path / "out").texts()) == list("0123456789")
    assert (tmp_path / "out/notes.md").read_text() == "mine"


def test_one_document_can_be_a_brat_pair(tmp_path, caplog):
    sie.write(corpus_of("Ada\nMoss", (0, 8, "Full Name")), tmp_path / "a.ann")
    assert contents(tmp_path) == {
        "a.txt": b"Ada\nMoss",
        "a.ann": b"T1\tFull_Name 0 3;4 8\tAda Moss\n",
    }
    assert "label of 1 spans" in caplog.text


def test_a_brat_pair_never_replaces_a_text_that_was_not_named(save, tmp_path):
    save("My own notes", "a.txt")
    with pytest.raises(sie.SieError, match="a.txt"):
        sie.write(ADA, tmp_path / "a.ann")
    assert contents(tmp_path) == {"a.txt": b"My own notes"}


@pytest.mark.parametrize("format", JSON_FORMATS)
def test_a_large_corpus_written_in_pieces_gives_the_same_file(format, demo, tmp_path, monkeypatch):
    parts = [sie.read(demo / "test.jsonl"), sie.Corpus.from_texts(["No one. " * 99] * 3)]
    sie.write(corpus := sie.Corpus.concatenate(parts), tmp_path / "whole", format=format)
    monkeypatch.setattr(writing, "_PIECE", 500)
    sie.write(corpus, tmp_path / "pieces", format=format)
    assert (tmp_path / "pieces").read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize("format", ["prodigy", "label-studio", "conll"])
def test_output_is_the_same_however_its_rows_are_blocked(demo, tmp_path, monkeypatch, format):
    corpus = sie.read(demo / "test.conll")
    sie.write(corpus, tmp_path / "whole", format=format)
    monkeypatch.setattr("sie.formats.common.strings._BLOCK", 7)
    sie.write(corpus, tmp_path / "blocked", format=format)
    assert (tmp_path / "blocked").read_bytes() == (tmp_path / "whole").read_bytes()
