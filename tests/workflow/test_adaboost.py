import sie


def test_the_stages_are_cached_apart_and_give_the_model_of_sie_train(project, demo):
    train, test = str(demo / "train.conll"), str(demo / "test.conll")
    corpora = {"mine": {"train": train, "dev": test, "test": test}}
    work = project(corpora=corpora, adaboost={"rounds": 20})
    folder = "results/mine/adaboost"
    work.run(*(f"{folder}/{name}.tsv" for name in ("scores", "stage_scores", "feature_groups")))

    sie.train(train, engine="adaboost", dev=test, options={"rounds": 20}).save(work / "own.sie")
    assert (work / "own.sie").read_bytes() == (work / f"{folder}/model.sie").read_bytes()
    stages = [row.split() for row in (work / f"{folder}/stage_scores.tsv").read_text().splitlines()]
    assert [row[0] for row in stages[1:] if float(row[2]) > 70] == ["recognition", "labelling"]
    assert "basic+g\t" in (work / f"{folder}/feature_groups.tsv").read_text()

    filtered = work.jobs("-n", "results/mine/adaboost_or_0.01/model.sie")
    assert filtered == ["assemble_adaboost", "train_recogniser"]
    work.configure(adaboost={"rounds": 20, "other_label": "DATE"})
    assert work.jobs("-n", f"{folder}/model.sie") == ["assemble_adaboost", "train_labeller"]
