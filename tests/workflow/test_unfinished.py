import json

import sie


def test_a_folder_of_unfinished_rounds_gives_the_library_s_model(project, demo):
    corpora = {
        name: {"train": "rounds", "test": str(demo / "test.jsonl"), "missing": name}
        for name in ("auto", "negative")
    }
    work = project(corpora=corpora)
    (work / "rounds").mkdir()
    records = list(sie.read(demo / "train.jsonl"))
    old = [{**r, "entities": [e for e in r["entities"] if e["label"] != "PLACE"]} for r in records]
    for name, rows in {"round2": old[:35], "round10": records[30:]}.items():
        (work / f"rounds/{name}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in rows))
    work.run(*(f"results/{name}/joint/scores.tsv" for name in corpora))
    models = set()
    for name in corpora:
        sie.train(work / "rounds", missing=name).save(work / "library.sie")
        models.add(model := (work / f"results/{name}/joint/model.sie").read_bytes())
        assert model == (work / "library.sie").read_bytes()
    assert len(models) == 2
