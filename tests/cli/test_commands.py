import json
import re
from pathlib import Path

import pytest

import sie as library


def documents(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_command_and_the_library_make_the_same_model(sie, demo):
    options = ["--engine", "svm", "--filter", "cc", "--epsilon", "0.01", "--seed", "3"]
    result = sie("train", demo / "train.conll", "-o", "a.sie", "--threads", 1, *options)
    assert (result.status, result.out) == (0, "")
    library.train(demo / "train.conll", engine="svm", filter="cc", epsilon=0.01, seed=3).save(
        "b.sie"
    )
    assert Path("a.sie").read_bytes() == Path("b.sie").read_bytes()


def test_a_later_round_wins_and_is_reported(sie):
    for name, label in (("1.jsonl", "OLD"), ("2.jsonl", "NEW")):
        Path(name).write_text(json.dumps({"text": "Ann ran.", "label": [[0, 3, label]]}))
    result = sie("train", "1.jsonl", "2.jsonl", "-o", "m.sie")
    assert "1 document comes again" in result.err
    assert library.load("m.sie").labels == ("NEW",)


def test_spans_inside_words_and_in_chinese_are_learnt(sie):
    rows = [{"text": f"Take {n}mg daily.", "label": [[5, 8, "DOSE"]]} for n in range(100, 130)]
    rows += [{"text": f"{who}住在北京市。", "label": [[3, 5, "CITY"]]} for who in "我你他她" * 5]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Path("new.txt").write_text("Take 750mg daily.\r\n谁住在北京市。", encoding="utf-8")
    sie("train", "a.jsonl", "-o", "m.sie")
    (found,) = documents(sie("tag", "m.sie", "new.txt").out)
    assert [entity["text"] for entity in found["entities"]] == ["750", "北京"]


def test_tagging_a_folder_gives_what_the_library_gives(sie, model, demo):
    one, two = (sie("tag", model, demo / "texts", "--threads", n).out for n in (1, 2))
    assert one == two
    assert len(documents(one)) == 3
    for document in documents(one):
        expected = [list(entity[:4]) for entity in library.load(model).tag(document["text"])]
        assert [list(entity.values())[:4] for entity in document["entities"]] == expected != []


def test_scoring_tagged_output_equals_evaluating(sie, model, demo):
    gold = demo / "test.conll"
    sie("tag", model, gold, "-o", "found.conll")
    scored = json.loads(sie("score", gold, "found.conll", "--json", "--report", "r.html").out)
    evaluated = json.loads(sie("evaluate", model, gold, "--json").out)
    assert evaluated.pop("unseen")["micro"]["support"] > 0
    assert scored == evaluated
    assert re.search(rf"micro .* {scored['micro']['f1']:.2f} ", sie("evaluate", model, gold).out)
    assert "PERSON" in Path("r.html").read_text(encoding="utf-8")


def test_min_confidence_trades_recall_for_precision(sie, model, demo):
    def confidences(*options):
        found = documents(sie("tag", model, demo / "test.jsonl", *options).out)
        return [entity["confidence"] for document in found for entity in document["entities"]]

    low, high = (confidences("--min-confidence", p) for p in (0.05, 0.9))
    assert len(low) > len(confidences()) > len(high)
    assert min(high) >= 0.9


def test_uncertain_documents_carry_the_usual_predictions(sie, model, demo):
    assert sie("tag", model, demo / "test.jsonl", "-o", "found.jsonl").status == 0
    everything = documents(sie("tag", model, "found.jsonl").out)
    chosen = documents(sie("tag", model, "found.jsonl", "--most-uncertain", 3).out)
    assert len(chosen) == 3
    assert chosen == [document for document in everything if document in chosen]


def test_uncertain_documents_leave_out_an_earlier_round(sie, model, demo):
    command = "tag", model, demo / "texts", "--most-uncertain", 2
    assert sie(*command, "-o", "round.jsonl", "--to", "doccano").status == 0
    second = sie(*command, "--skip", "round.jsonl")
    assert len(documents(second.out)) == 1 and "Passed over 2 documents" in second.err
    assert "overwrite an input" in sie(*command, "--skip", "round.jsonl", "-o", "round.jsonl").err


def test_convert_takes_labels_and_an_encoding(sie):
    Path("a.jsonl").write_text('{"tokens": ["Zoë", "ran"], "ner_tags": [1, 0]}', encoding="cp1252")
    result = sie(
        "convert", "a.jsonl", "-", "--to", "conll", "--labels", "O,B-PER", "--encoding", "cp1252"
    )
    assert result.out.split()[-4:] == ["Zoë", "B-PER", "ran", "O"]


def test_inspect_tells_a_model_from_data(sie, model, demo):
    assert "joint" in sie("inspect", model).out
    assert re.search(r"PERSON +181", sie("inspect", demo / "train.conll").out)


def test_a_label_cannot_steer_the_terminal(sie):
    Path("a.jsonl").write_text(json.dumps({"text": "Ann ran.", "label": [[0, 3, "A\x1b[2J"]]}))
    assert "A\\x1b[2J" in sie("score", "a.jsonl", "a.jsonl").out


def test_init_writes_a_config_and_run_hands_on_every_argument(sie, monkeypatch):
    assert sie("init", "work").status == 0
    assert Path("work/config.yaml").is_file()
    given = []
    monkeypatch.setattr("sie.workflow.run", lambda args: given.extend(args) or 7)
    args = ["-n", "--cores", "2", "--config", "a=b", "--help", "--", "target"]
    assert sie("run", *args).status == 7
    assert given == args


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("train missing.conll -o m.sie", "missing.conll"),
        ("train DATA -o m.sie --engine crf", "no engine 'crf'"),
        ("train DATA -o m.sie --option colour=red", "no option 'colour'"),
        ("train DATA -o m.sie --gazetteer names.txt", "LABEL=FILE"),
        ("train missing.conll -o .", "is a folder"),
        ("train missing.conll -o DATA/m.sie", "cannot be written"),
        ("tag DATA DATA", "not a sie model"),
        ("tag missing.sie DATA", "missing.sie: No such file"),
        ("tag MODEL DATA --min-confidence 80", "from 0 to 1"),
        ("tag MODEL DATA --to pdf", "pdf"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(sie, model, demo, command, says):
    names = {"DATA": str(demo / "test.conll"), "MODEL": str(model)}
    result = sie(*(re.sub("DATA|MODEL", lambda m: names[m[0]], word) for word in command.split()))
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert says in result.err
    assert not list(Path().iterdir())
