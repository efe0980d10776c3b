"""`sie tag` on tables with a document a row."""

import csv
import datetime
import decimal
import gzip
import json
from pathlib import Path

import pytest

import sie as library
from sie.formats.common import source

pa = pytest.importorskip("pyarrow")
parquet = pytest.importorskip("pyarrow.parquet")


@pytest.fixture(scope="module")
def known(model, demo):
    """A text, and the entities that the model finds in it."""
    tagger = library.load(model)
    lines = library.read(demo / "train.jsonl").texts()[0].split("\n")
    text = next(line for line in lines if line[:1].isalpha() and len(tagger.tag(line)) > 1)
    return text, [[e.start, e.end, e.label, e.text] for e in tagger.tag(text)]


@pytest.fixture
def tag(sie, model):
    def tag(*args):
        result = sie("tag", model, *args)
        assert result.status == 0, result.err
        return result

    return tag


def records(path):
    if path.endswith(".parquet"):
        return parquet.read_table(path).to_pylist()
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file) if path.endswith(".csv") else map(json.loads, file))


def save(path, rows):
    if path.endswith(".parquet"):
        return parquet.write_table(pa.Table.from_pylist(rows), path)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        if path.endswith(".jsonl"):
            return file.writelines(json.dumps(row) + "\n" for row in rows)
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        return writer.writerows(rows)


def spans(entities):
    entities = json.loads(entities) if isinstance(entities, str) else entities
    return [[int(e["start"]), int(e["end"]), e["label"], e["text"]] for e in entities]


FORMATS = ["csv", "jsonl", "parquet"]


@pytest.mark.parametrize("target", FORMATS)
@pytest.mark.parametrize("origin", FORMATS)
def test_rows_keep_their_order_ids_and_fields_in_every_pair_of_formats(origin, target, tag, known):
    text, entities = known
    rows = [
        {"ticket": "007", "Body": text, "label": "spam", "entities": "two", "note": 'a,"b"\r\nc'},
        {"ticket": "008", "Body": None, "label": "ham", "entities": "none", "note": "-5"},
    ]
    save(f"in.{origin}", rows)
    given = f"in.{origin}", "--text-column", "body", "--id-column", "ticket"
    tag(*given, "-o", f"a.{target}", "--rows", "documents")
    first, second = records(f"a.{target}")
    assert spans(first.pop("entities")) == entities
    assert first == {
        **{"id": "007", "text": text, "ticket": "007", "label": "spam"},
        **{"input_entities": "two", "note": rows[0]["note"]},
    }
    missing = "" if "csv" in (origin, target) else None
    assert (second["text"], spans(second["entities"]), second["note"]) == (missing, [], "-5")
    assert [len(record["entities"]) for record in library.read(f"a.{target}")] == [len(entities), 0]
    tag(*given, "-o", f"b.{target}", "--rows", "entities")
    found = records(f"b.{target}")
    assert spans(found) == entities
    kept = {(row["document"], row["input_label"], row["entities"]) for row in found}
    assert kept == {("007", "spam", "two")}


@pytest.mark.parametrize(
    "form",
    [
        'id,text,n\n007,"{}",1\n008,"a\r\nb",2\n',
        '\ufeffID;Text;n\r\n007;"{}";1\r\n;;\r\n\r\n008;"a\r\nb";2',
        'sep=|\r\nid|text|n\r\n007|"{}"|1\r\n008|"a\r\nb"|2\r\n',
        'Comments,,,\nExported on 1 May,,,\n,,,\nid,Message,n,\n007,"{}",1,\n008,"a\r\nb",2,\n',
        'id\tTEXT\tn\r007\t"{}"\t1\r008\t"a\r\nb"\t2\r',
        '"id", "text", "n"\n007, "{}", 1\n008, "a\r\nb", 2\n',
    ],
)
def test_csv_is_read_as_spreadsheets_save_it(form, tag, known):
    Path("in.csv").write_bytes(form.format(known[0].replace('"', '""')).encode())
    tag("in.csv", "-o", "out.jsonl")
    found = [{**row, "entities": spans(row["entities"])} for row in records("out.jsonl")]
    assert found == [
        {"id": "007", "text": known[0], "entities": known[1], "n": "1"},
        {"id": "008", "text": "a\r\nb", "entities": [], "n": "2"},
    ]


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", 'text\nOne, two\n""\n\nhi, text, bye\n', ["One, two", "", "hi, text, bye"]),
        ("a.tsv", 'id\ttext\n1\t"Hi" she said\n', ['"Hi" she said']),
        ("a.txt", "id\ttext\n1\tHi there\n", ["Hi there"]),
        ("a.txt", "Hello,text\nand,more\n", ["Hello,text\nand,more\n"]),
        ("a.csv", "form,label,text\nW2,tax,Hi there\n", ["Hi there"]),
        ("a.csv", "id,text\n", []),
        ("a.csv", "id,text\n1," + "la " * 60_000, ["la " * 60_000]),
        ("a.csv", "Sentence,Word,Tag\nSentence 1,Hi,O\n,Ada,B-PER\n", ["Hi Ada"]),
        ("a.jsonl", '{"id": 1}\n{"Text": "a"}\n{"Text": NaN}\n', [None, "a", None]),
        ("a.jsonl", '{"body": "a b", "data": {"n": 1}}\n', ["a b"]),
        ("a.jsonl", '{"text": "a.", "words": ["x", "y"], "tags": ["z"]}\n', ["a."]),
        ("a.csv", "text,tags\nHi  there you,\"['A', 'B']\"\n", ["Hi  there you"]),
    ],
    ids=range(12),
)
def test_the_texts_are_told_from_the_header(name, content, texts, tag):
    Path(name).write_text(content)
    assert [json.loads(line)["text"] for line in tag(name).out.splitlines()] == texts


@pytest.mark.parametrize(
    ("name", "content", "options", "problem"),
    [
        ("a.csv", "id,subject\n1,Hi there\n", [], "It has id, subject. Name the text's column"),
        ("a.csv", "note,body\nHi you,Ho ho\n", [], "--text-column"),
        ("a.csv", "id,text\n1,Hi\n", ["--id-column", "key"], "no column 'key'"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c, d\n', [], "a.csv:4: This row has 3 cells"),
        ("a.csv", 'id,text\n1,a b\n2,"c\n3,d\n', [], "a.csv:3: This is not valid CSV"),
        ("a.jsonl", '{"subject": "Hi"}\n', [], "--text-column"),
        ("a.jsonl", '{"text": "Hi"}\n', ["--id-column", "key"], "no column 'key'"),
        ("a.jsonl", '{"text": "Hi"}\n{"text": 5}\n', [], "a.jsonl:2: This record has no text"),
        ("a.jsonl", '{"text": "Hi"}\n', ["--rows", "words"], "Choose from documents, entities"),
    ],
)
def test_a_table_in_doubt_is_refused_with_its_cause(name, content, options, problem, sie, model):
    Path(name).write_text(content)
    result = sie("tag", model, name, *options, "-o", "out.csv")
    assert result.status == 1
    assert problem in result.err
    assert [path.name for path in Path().iterdir()] == [name]


def test_numbers_in_jsonl_keep_every_digit(tag):
    fields = '"big":123456789012345678901234567890,"price":1.10,"deep":{"x":[1e400,"\\ud83d"]}'
    Path("a.jsonl").write_text(f'{{"id": 18446744073709551617, "text": "", {fields}}}\n')
    assert tag("a.jsonl").out == (
        f'{{"id": 18446744073709551617, "text": "", "entities": [], {fields}}}\n'
    )
    tag("a.jsonl", "-o", "a.parquet")
    (row,) = records("a.parquet")
    assert (row["id"], row["price"]) == ("18446744073709551617", 1.1)
    assert row["big"] == "123456789012345678901234567890"


@pytest.mark.parametrize("rows", ["documents", "entities"])
@pytest.mark.parametrize("options", [[], ["--most-uncertain", 1]])
def test_parquet_keeps_its_types(rows, options, tag, known):
    others = {
        "big": pa.array([2**64 - 1], pa.uint64()),
        "price": pa.array([decimal.Decimal("1.10")]),
        "when": pa.array([datetime.datetime(2020, 1, 2)], pa.timestamp("ms", "UTC")),
        "kind": pa.array(["a"]).dictionary_encode(),
        "view": pa.array(["v"], pa.string_view()),
        "raw": pa.array([b"\xff"]),
    }
    texts = pa.array([f"New: {known[0]}"], pa.large_string())
    parquet.write_table(
        pa.table({"id": pa.array([7], pa.int16()), "text": texts, **others}), "a.parquet"
    )
    tag("a.parquet", "-o", "b.parquet", "--rows", rows, *options)
    found = parquet.read_table("b.parquet").slice(0, 1)
    assert found.column(0).type == pa.int16()
    assert found.select(list(others)).equals(parquet.read_table("a.parquet", columns=list(others)))
    assert tag("a.parquet").out.endswith(
        '"big":18446744073709551615,"price":1.10,"when":"2020-01-02T00:00:00+00:00",'
        '"kind":"a","view":"v","raw":"/w=="}\n'
    )


@pytest.mark.parametrize(
    "options", [["--rows=documents"], ["--rows=entities", "--most-uncertain=1"]]
)
def test_a_parquet_file_without_rows_gives_one_without_rows(options, tag):
    schema = pa.schema({"id": pa.int8(), "text": pa.string(), "n": pa.float32()})
    parquet.write_table(schema.empty_table(), "a.parquet")
    tag("a.parquet", "-o", "b.parquet", *options)
    found = parquet.read_table("b.parquet")
    assert len(found) == 0
    assert len(options) > 1 or found.select(schema.names).schema == schema
    assert tag("a.parquet").out == ""


def test_a_dataframe_s_index_and_types_come_back_from_parquet(tag, known):
    import pandas as pd

    table = pd.DataFrame({"text": [known[0]], "label": pd.array([3], "Int64")}, index=["r9"])
    table.to_parquet("a.parquet")
    tag("a.parquet", "-o", "b.parquet", "--rows", "entities")
    found = pd.read_parquet("b.parquet")
    assert (set(found.index), found.input_label.dtype) == ({"r9"}, "Int64")
    assert list(found.label) == [entity[2] for entity in known[1]]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_fields_that_appear_or_change_in_a_later_batch_are_kept(name, tag, monkeypatch):
    monkeypatch.setattr(source, "BATCH", 16)
    rows = [{"n": 1, "x": 2**60 + 1}, {"n": None, "x": 0.5}, {"late": {"a": [1]}, "n": 3}]
    save("a.jsonl", [{"text": "", **row} for row in rows])
    tag("a.jsonl", "-o", name, "--rows", "documents")
    found = [(row["n"], row["x"], row["late"]) for row in records(name)]
    assert (
        found
        == {
            "out.csv": [("1", str(2**60 + 1), ""), ("", "0.5", ""), ("3", "", '{"a":[1]}')],
            "out.parquet": [(1, str(2**60 + 1), None), (None, "0.5", None), (3, None, {"a": [1]})],
        }[name]
    )


def test_rows_are_whole_wherever_a_batch_ends(tag, monkeypatch):
    rows = [{"id": f"{n:03}", "text": "é\r\n" * n + '"'} for n in range(30)]
    save("a.csv", rows)
    monkeypatch.setattr(source, "BATCH", 37)
    Path("a.csv.gz").write_bytes(gzip.compress(Path("a.csv").read_bytes()))
    tag("a.csv.gz", "-o", "out.jsonl")
    assert [{"id": row["id"], "text": row["text"]} for row in records("out.jsonl")] == rows


def test_no_cell_is_run_as_a_formula_and_numbers_stay_numbers(tag, known):
    row = {"id": "=1", "text": f"= {known[0]}", "@x": "+cmd|x", "n": -1.5, "phone": "+31612"}
    save("a.jsonl", [row])
    assert "3 cells start like a formula" in tag("a.jsonl", "-o", "a.csv", "--rows=documents").err
    (found,) = records("a.csv")
    assert spans(found.pop("entities"))
    assert found == {
        "id": "'=1",
        "text": f"'= {known[0]}",
        "'@x": "'+cmd|x",
        "n": "-1.5",
        "phone": "+31612",
    }
    assert library.read("a.csv").texts() == [row["text"]]


@pytest.mark.parametrize("key", ["entities", "label", "spans"])
def test_annotations_in_the_input_never_pass_for_predictions(key, tag):
    span = {"start": 0, "end": 2, "label": "GOLD"}
    save("a.jsonl", [{"text": "of", key: [span], "_input_hash": 1, "answer": "reject"}])
    tag("a.jsonl", "-o", "out.jsonl")
    assert [record["entities"] for record in library.read("out.jsonl")] == [[]]
    assert records("out.jsonl")[0].get(f"input_{key}") == (None if key == "entities" else [span])


@pytest.mark.parametrize("target", FORMATS)
def test_a_folder_may_mix_tables_and_text(target, tag):
    Path("in").mkdir()
    Path("in/a.txt").write_text("one")
    save("in/b.csv", [{"text": "two words", "x": "1"}])
    save("in/c.parquet", [{"id": 5, "text": "three", "y": 2}])
    tag("in", "-o", f"out.{target}", "--rows", "documents")
    found = [
        (str(r["id"]), r.get("x") or None, str(r.get("y") or "")) for r in records(f"out.{target}")
    ]
    assert found == [("a.txt", None, ""), ("b.csv:1", "1", ""), ("5", None, "2")]


@pytest.mark.parametrize("rows", ["documents", "entities"])
@pytest.mark.parametrize("output", ["out.csv", "out.jsonl", "out.parquet"])
@pytest.mark.parametrize("given", ["in.csv", "in.jsonl", "in.parquet"])
@pytest.mark.parametrize("fields", [{}, {"id": "007"}])
def test_a_table_needs_no_other_fields(fields, given, output, rows, tag, known):
    save(given, [fields | {"text": known[0]}] * 2)
    tag(given, "--rows", rows, "-o", output)
    texts = [known[0]] if rows == "documents" else [entity[-1] for entity in known[1]]
    assert [row["text"] for row in records(output)] == texts * 2


@pytest.mark.parametrize("output", ["out.jsonl", "out.parquet"])
def test_a_null_id_does_not_become_another_row_s(output, tag):
    save("in.jsonl", [{"id": None, "text": "a"}, {"id": 1, "text": "b"}])
    tag("in.jsonl", "-o", output)
    assert [row["id"] for row in records(output)] == [None, 1]


def test_entities_do_not_take_the_index_of_as_many_documents(tag, known):
    import pandas as pd

    texts = [known[0]] + [""] * (len(known[1]) - 1)
    pd.DataFrame({"text": texts, "n": 1}, range(10, 10 + len(texts))).to_parquet("in.parquet")
    tag("in.parquet", "-o", "documents.parquet")
    tag("in.parquet", "--rows", "entities", "-o", "entities.parquet")
    assert pd.read_parquet("documents.parquet").index[0] == 10
    assert pd.read_parquet("entities.parquet").index[0] == 0
