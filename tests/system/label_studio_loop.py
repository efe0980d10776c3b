"""The annotation loop against a real Label Studio: `make test-label-studio`."""

import sys
from pathlib import Path

import pytest

import sie

sys.path.insert(0, str(Path(__file__).parent))
from label_studio_user import Project, annotation_of, call, serving, setup_of, shown, until

FIRST, NEXT = "😀 The Zyxo sailed to Quorn today.", "🎉🎉 The Zyxo sailed to Quorn again."


def marks(text=FIRST, **names):
    spans = [(text.index(n), text.index(n) + len(n), label) for label, n in names.items()]
    return annotation_of(text, spans)


def test_a_project_is_learnt_from_nothing_and_across_a_restart(tmp_path):
    project, model = Project(["SHIP", "PORT"]), tmp_path / "model.sie"
    first, skipped, upcoming = map(project.add, (FIRST, f"{FIRST} Or not.", NEXT))
    command = model, "--learn", project.url, "--host", "192.0.2.1"
    secrets = {"SIE_TOKEN": "sesame", "LABEL_STUDIO_API_KEY": call("POST", "token/")["token"]}

    def comes_to_show(**expected):
        until(lambda: shown(project.next_task()) == expected)
        return project.next_task()

    with serving(*command, **secrets) as server:
        with pytest.raises(AssertionError, match="401"):
            project.connect(server, "wrong")
        project.connect(server, "sesame", name="Ships")
        task = project.next_task()
        assert (task["id"], task["predictions"]) == (first, [])

        submitted = call("POST", f"tasks/{first}/annotations/", marks(SHIP="Zyxo"))["id"]
        call("POST", f"tasks/{skipped}/annotations/", marks(PORT="Quorn") | {"was_cancelled": True})
        task = comes_to_show(Zyxo="SHIP")
        assert task["id"] == upcoming and 0 < task["predictions"][0]["score"] <= 1

        call("PATCH", f"annotations/{submitted}/", marks(SHIP="Zyxo", PORT="Quorn"))
        (before,) = comes_to_show(Zyxo="SHIP", Quorn="PORT")["predictions"]
        assert before["model_version"] == "Ships"
    assert "Learnt from 2 entities in 1 documents" in server.log and "Zyxo" not in server.log

    with serving(*command, **secrets):
        assert [own["result"] for own in project.next_task()["predictions"]] == [before["result"]]

    call("PATCH", f"projects/{project.id}/", {"label_config": setup_of(["SHIP", "PORT", "TOWN"])})
    call("PATCH", f"annotations/{submitted}/", marks(TOWN="Quorn"))
    model.unlink()
    with serving(*command, **secrets):
        comes_to_show(Quorn="TOWN")
        call("DELETE", f"annotations/{submitted}/")
        until(lambda: project.next_task()["predictions"] == [])


def test_imported_annotations_give_the_model_that_their_export_does(tmp_path, demo):
    corpus, model = sie.read(demo / "train.jsonl"), tmp_path / "model.sie"
    project = Project(corpus.spans.labels)
    project.add_annotated(corpus)
    texts = sie.read(demo / "test.jsonl").texts()

    def is_as_exported():
        export = call("GET", f"projects/{project.id}/export?exportType=JSON")
        expected = sie.train(sorted(export, key=lambda task: task["id"]))
        until(lambda: model.exists() and sie.load(model).about["data"] == expected.about["data"])
        assert list(sie.load(model).tag_many(texts)) == list(expected.tag_many(texts))
        return [task["id"] for task in export]

    with serving(model, "--learn", project.url):
        tasks = is_as_exported()
        project.act("delete_tasks_annotations", *tasks[:3])
        project.act("delete_tasks", *tasks[-3:])
        assert len(is_as_exported()) == len(corpus) - 6


def test_a_finished_model_pre_annotates_with_scores_to_sort_by(tmp_path, demo):
    model = sie.train(demo / "train.jsonl")
    model.save(tmp_path / "model.sie")
    project, texts = Project(["Place", "DATE"]), sie.read(demo / "test.jsonl").texts()[:5]
    tasks = list(map(project.add, texts))
    with serving(tmp_path / "model.sie") as server:
        project.connect(server)
        project.act("retrieve_tasks_predictions", *tasks)
    scores, names = {}, {"PLACE": "Place", "DATE": "DATE"}
    for number, text in zip(tasks, texts, strict=True):
        task = call("GET", f"tasks/{number}/")
        assert shown(task) == {e.text: names[e.label] for e in model.tag(text) if e.label in names}
        scores[number] = task["predictions"][0]["score"]
    query = '{"ordering": ["tasks:predictions_score"]}'
    listed = call("GET", f"tasks/?project={project.id}&query={query}")["tasks"]
    assert [task["id"] for task in listed] == sorted(tasks, key=scores.get) != tasks
