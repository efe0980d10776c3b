"""The awkward files in tests/inputs, each with the outcome that its expected.json gives."""

import gzip
import json
import shutil
from functools import partial
from pathlib import Path
from random import Random

import pytest

import sie
from sie import formats

REFUSED = {"rasa-yaml"}
CASES = sorted(path.parent for path in Path(__file__).parents[1].glob("inputs/*/expected.json"))


def check(case, folder, name):
    expected = json.loads((case / "expected.json").read_bytes())
    labels = expected["args"][1].split(",") if "args" in expected else None
    path = folder / name(expected["input"])
    if "error" in expected:
        with pytest.raises(sie.SieError) as error:
            sie.read(path, labels=labels)
        message = str(error.value).replace(str(path), expected["input"])
        assert all(part in message for part in expected["error"])
        assert "\n" not in message
        return
    if case.name in REFUSED:
        assert expected["may_refuse"]
        for read in (partial(sie.read, annotated=False), lambda path: list(formats.stream(path))):
            with pytest.raises(sie.SieError, match=f"{path.name}: This looks like .* Convert it"):
                read(path)
        return
    to_tag = "".join(batch.text for batch in formats.stream(path, labels=labels))
    assert all(text in to_tag for _, text in expected["entities"][-1:])
    assert to_tag != (case / expected["input"]).read_text() + "\n" or "brat" in case.name
    sie.write(sie.read(path, labels=labels), folder / "out.jsonl")
    documents = [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]
    entities = [(document["text"], e) for document in documents for e in document["entities"]]
    assert [[e["label"], e["text"]] for _, e in entities] == expected["entities"]
    assert all(text[e["start"] : e["end"]] == e["text"] for text, e in entities)
    assert len(documents) == expected.get("documents", len(documents))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
@pytest.mark.parametrize("saved", ["as it is", "gzipped", "without a suffix"])
def test_each_case_gives_its_expected_outcome(case, saved, tmp_path):
    def name(given):
        if saved == "without a suffix" and not case.name.startswith("brat"):
            return "input"
        return f"{given}.gz" if saved == "gzipped" else given

    for file in set(case.iterdir()) - {case / "expected.json"}:
        data = file.read_bytes()
        (tmp_path / name(file.name)).write_bytes(
            gzip.compress(data) if saved == "gzipped" else data
        )
    check(case, tmp_path, name)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_damaged_file_is_read_or_refused_by_name(case, tmp_path):
    shutil.copytree(case, tmp_path, dirs_exist_ok=True)
    path = tmp_path / json.loads((case / "expected.json").read_bytes())["input"]
    data, random = path.read_bytes(), Random(0)
    for _ in range(20):
        at, sign = random.randrange(len(data)), random.choice(b'\t\n |/"<>#_[],')
        path.write_bytes(data[:at] + bytes([sign]) + data[at + random.choice([0, 1, 9, 9999]) :])
        try:
            corpus = sie.read(path, annotated=False)
        except sie.SieError as error:
            assert str(error).startswith(str(tmp_path))
        else:
            assert all(0 <= start <= end < len(corpus.text) for start, end, _ in corpus.spans)
