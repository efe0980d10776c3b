import sie


def test_a_model_follows_the_rules_file_and_its_lists(project, small_corpus):
    project = project()
    small_corpus(project / "data")
    (project / "rules.yaml").write_text("FIRM:\n  names: firms.txt\n")
    (project / "firms.txt").write_text("Zyxo\n")
    (project / "later.yaml").write_text("CODE:\n  regex: '\\d+'\n")
    (project / "text.txt").write_text("Zyxo has 7.")
    ruled = {"test": "data/test.conll", "rules": "rules.yaml"}
    bare = "results/bare/joint/model.sie"
    project.configure(
        corpora={"own": ruled | {"train": "data/train.conll"}, "bare": ruled},
        collections={"mail": {"model": bare, "input": "text.txt", "rules": "later.yaml"}},
    )
    models = [bare, "results/own/baseline/model.sie", "results/own/none/model.sie"]
    project.run(*models, "results/bare/joint/scores.tsv", "results/collections/mail.jsonl")
    for model in models:
        assert [e.label for e in sie.load(project / model).tag("Zyxo")] == ["FIRM"]
    assert sie.read(project / "results/collections/mail.jsonl").spans.labels == ("CODE", "FIRM")
    (project / "firms.txt").write_text("Zyxo\nKestrel\n")
    assert project.jobs("-n", *models) == ["assemble_svm", "train", "train"]
