import json
from collections import Counter


def test_evaluate_compares_two_models(sie, model, demo):
    assert sie("train", demo / "train.jsonl", "-o", "old.sie", "--engine", "baseline").status == 0
    command = "evaluate", model, demo / "test.jsonl", "--against", "old.sie"
    found = json.loads(sie(*command, "--json").out)
    new, old = found["micro"], found["against"]["micro"]
    assert round(found["comparison"]["difference"] - new["f1"] + old["f1"], 6) == 0
    kinds = Counter(change["kind"] for change in found["changes"])
    gain = round((new["recall"] - old["recall"]) * new["support"] / 100)
    assert kinds["gained"] - kinds["lost"] == gain > 0
    printed = sie(*command).out
    assert f"Gained: {kinds['gained']} right" in printed and "The first is better" in printed
    assert f"Macro F1: {found['macro']['f1']:.2f}" in printed and "unseen recall" in printed


def test_a_report_cannot_replace_the_second_model(sie, model, demo, tmp_path):
    (tmp_path / "old.sie").write_bytes(model.read_bytes())
    result = sie(
        "evaluate", model, demo / "test.jsonl", "--against", "old.sie", "--report", "old.sie"
    )
    assert result.status and "overwrite an input" in result.err
