"""`sie redact` gives files back as they were, but for their names."""

import gzip
import io
import sys
from pathlib import Path

import pytest

import sie as library
from sie.formats.common import source

TEXT = "We met Ada Moss today"


@pytest.fixture(scope="module")
def knows_ada(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "ada.sie"
    library.train([(TEXT, {"entities": [(7, 15, "PER")]})] * 5, engine="baseline").save(path)
    return path


@pytest.fixture
def redact(sie, knows_ada):
    def redact(*args, status=0):
        result = sie("redact", knows_ada, *args)
        assert result.status == status, result.err
        assert "moss" not in result.err.lower()
        return result

    return redact


def tree(folder="."):
    files = (path for path in Path(folder).rglob("*") if ".sie-written" not in path.parts)
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files if p.is_file()}


# A name stands between ‹ and ›.
FILES = {
    "a.txt": "\ufeff‹MOSS›'s\t café \r\n\r\nWe met ‹Ada Moss› today\r",
    "a.csv": '\ufeffsep=;\r\nExport ‹Moss›;;\r\n"ID";Text;n\r\n‹moss›-1;'
    '"=1 ""x""\r\nWe met ‹Ada Moss› today"'
    ';007\r\n;;\r\n\r\n"2";MOSS\r\n3;We met ‹Ada Moss› today;"‹Ada›"',
    "b.csv": 'id, text, to\n1,  "We met ‹Ada Moss› today", ‹ada›\n',
    "a.tsv": 'id\ttext\n1\t"Hi" We met ‹Ada Moss› today\n',
    "a.jsonl": '{ "text" : "\\ud83d\\ude00\\u00e9\\/ '
    'We met ‹\\u0041da Moss› today\\n‹moss›", "n":1.10,'
    ' "to": [{"‹Ada›": "\\"‹Moss›"}]}\r\n\r\n{"text": "MOSS {"}\n{"text": null}\n'
    '{"id": "‹ada›", "text": "We met ‹Ada Moss› today"}',
    "a.json": '[\n {"text": "MOSS"},\n'
    ' {"text": "We met ‹Ada Moss› today", "a": [[], "‹Ada›"]}\n]\n',
    "empty.csv": "",
    "empty.jsonl": "",
    "header.csv": "id,text\n",
}


def given_and_expected(marked):
    parts = marked.replace("›", "‹").split("‹")
    return "".join(parts), "PER".join(parts[::2])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be"])
@pytest.mark.parametrize("name", FILES)
def test_all_but_the_names_is_kept_byte_for_byte(name, encoding, redact):
    marked = FILES[name] if encoding == "utf-8" else "\ufeff" + FILES[name].lstrip("\ufeff")
    given, expected = given_and_expected(marked)
    Path(name).write_bytes(given.encode(encoding))
    redact(name, "-o", f"out/{name}", "--encoding", encoding.removesuffix("-be"))
    assert tree("out") == {name: expected.encode(encoding)}


@pytest.mark.parametrize("threads", [1, 2])
def test_a_table_in_many_batches_and_gzipped_is_the_same(threads, redact, monkeypatch):
    monkeypatch.setattr(source, "BATCH", 50)
    monkeypatch.setattr("sie.redaction.finding.BATCH_CHARACTERS", 50)
    given, expected = given_and_expected(
        "id,text\n" + '1,"x\nWe met ‹Ada Moss› today"\n2,MOSS\n' * 20
    )
    Path("a.csv.gz").write_bytes(gzip.compress(given.encode()))
    redact("a.csv.gz", "-o", "b.csv.gz", "--threads", threads)
    assert gzip.decompress(Path("b.csv.gz").read_bytes()).decode() == expected


def test_standard_input_goes_to_standard_output(redact, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{TEXT}\r\nMOSS\n".encode())))
    assert redact("--from", "lines", "--pseudonyms").out == "We met PER_1 today\r\nMOSS\n"


def test_spans_and_tokens_that_quote_the_text_are_emptied(redact):
    spans = '[{"start": 7, "end": 13, "label": "X", "text": "Ada Mo"}]'
    line = '{{"text": "{}", "entities": {}, "tokens": {}, "label": "ok"}}\n'
    Path("a.jsonl").write_text(line.format(TEXT, spans, '["Ad", "a"]'))
    assert redact("a.jsonl").out == line.format("We met PER today", "null", "null")
    Path("a.csv").write_text('text,spans\n{},"{}"\n'.format(TEXT, spans.replace('"', '""')))
    assert redact("a.csv").out == 'text,spans\nWe met PER today,""\n'


def test_a_number_that_a_rule_hides_is_hidden_in_other_fields(redact):
    Path("rules.yaml").write_text("ACCOUNT:\n  regex: ['\\d+']\n")
    Path("a.jsonl").write_text('{"id": 7, "text": "7 of 12345", "account": 12345}\n')
    assert redact("a.jsonl", "--rules", "rules.yaml").out == (
        '{"id": 7, "text": "ACCOUNT of ACCOUNT", "account": "ACCOUNT"}\n'
    )


def test_parquet_keeps_its_types_and_no_trace_of_a_name(redact):
    pa, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

    def table(text, name, spans):
        columns = {"said": [text, None], "who": pa.array([name, "Bo"]).dictionary_encode()}
        columns |= {"cc": [[{"to": name}], None], "raw": [name.encode(), b"\xff"]}
        kind = pa.list_(pa.struct({"start": pa.int8(), "end": pa.int8(), "text": pa.string()}))
        return pa.table(
            columns | {"n": pa.array([7, 8], pa.int8()), "spans": pa.array(spans, kind)}
        )

    given = table(TEXT, "Ada Moss", [[{"start": 7, "end": 9, "text": "Ad"}], []])
    parquet.write_table(
        given.replace_schema_metadata({"by": "Moss"}), "a.parquet", compression=None
    )
    redact("a.parquet", "-o", "b.parquet", "--text-column", "said")
    found, expected = parquet.read_table("b.parquet"), table("We met PER today", "PER", [None, []])
    assert (found.schema, found.to_pylist()) == (expected.schema, expected.to_pylist())
    assert b"Moss" in Path("a.parquet").read_bytes()
    assert b"Moss" not in Path("b.parquet").read_bytes()


def test_names_are_hidden_in_a_folder_s_paths_too(redact):
    Path("in/Moss").mkdir(parents=True)
    for name in ("Ada_Moss.txt", "moss.txt", "Moss/b.txt"):
        Path("in", name).write_text(TEXT)
    Path("in/Moss/a.txt").write_text("Nobody")
    Path("in/Moss.png").write_bytes(b"\x89")
    done = b"We met PER today"
    for _ in range(2):
        redact("in", "-o", "out")
        assert tree("out") == {
            "PER.txt": done,
            "PER-2.txt": done,
            "PER/b.txt": done,
            "PER/a.txt": b"Nobody",
        }


@pytest.mark.parametrize(
    ("args", "problem"),
    [
        (["in/a.txt", "-o", "in/a.txt", "--overwrite"], "would overwrite an input"),
        (["in/b.csv", "-o", "in", "--overwrite"], "would overwrite an input"),
        (["in", "-o", "in/deeper"], "inside the input"),
        (["in/a.txt", "-o", "mine.txt"], "not as sie wrote it"),
        (["in/a.txt", "mine.txt", "-o", "mine.txt"], "would overwrite an input"),
        (["in/b.csv", "-o", "b.parquet"], "has the input's format"),
        (["in/b.csv", "-o", "b.html"], "not html. Give it a name that ends in .csv"),
        (["in/b.csv", "--from", "csv", "-o", "b.xlsx"], "has the input's format"),
        (["in/a.txt", "-o", "a.json"], "ends in .txt"),
        (["in"], "for one text or table"),
        (["in", "bare.csv", "-o", "out"], "--text-column"),
        (["in", "broken.jsonl", "-o", "out"], "broken.jsonl:2: This is not valid JSON"),
        (["two.jsonl"], "--text-column"),
        (["a.conll", "-o", "out.txt"], "--from text"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing_behind(args, problem, redact):
    Path("in").mkdir()
    files = {"in/a.txt": TEXT, "in/b.csv": f"text\n{TEXT}\n", "mine.txt": "Mine"}
    files |= {"bare.csv": f"1,{TEXT}\n2,{TEXT}\n", "a.conll": "Ada B-PER\nMoss I-PER\nleft O\n"}
    files["two.jsonl"] = f'{{"content": "a", "body": "{TEXT}"}}\n'
    files["broken.jsonl"] = f'{{"text": "{TEXT}"}}\n{{"text": "{TEXT}\n'
    for name, content in files.items():
        Path(name).write_text(content)
    before = set(Path().rglob("*")), tree()
    assert problem in redact(*args, status=1).err
    assert (set(Path().rglob("*")), tree()) == before
