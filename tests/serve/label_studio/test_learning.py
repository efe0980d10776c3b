"""Against a stand-in for Label Studio. `make test-label-studio` has the real one."""

import json
import logging
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest

import sie
from sie.serve import Server
from sie.serve.label_studio import learning

SETUP = """<View><Text name="story" value="$body"/><Labels name="ner" toName="story">
  <Label value="SHIP"/><Label value="PORT"/></Labels></View>"""
TEXT = "😀 The Zyxo sailed to Quorn today."


class Studio(HTTPServer):
    """Project 7. A page holds at most 50 tasks, whatever is asked for."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Api)
        self.url = f"http://127.0.0.1:{self.server_port}/studio/projects/7/data?tab=1"
        self.project = {"created_at": "2026", "label_config": SETUP, "model_version": ""}
        self.tasks, self.fetched, self.looks, self.clock = {}, [], 0, count()
        self.accepted, self.status = "Token legacy", 200

    def submit(self, number, text=TEXT, skipped=False, **names):
        values = [
            {"start": text.find(name), "end": text.find(name) + len(name), "text": name}
            | {"labels": [label]}
            for label, name in names.items()
        ]
        result = [{"from_name": "ner", "to_name": "story", "value": value} for value in values]
        task = {"id": number, "data": {"body": text, "note": text * 2}}
        task["annotations"] = [{"result": result, "was_cancelled": skipped}]
        self.tasks = self.tasks | {number: task | {"updated_at": f"{next(self.clock):09}"}}

    def answer(self, path, params):
        if path == "/studio/api/projects/7/":
            self.looks += 1
            return self.project
        if path == "/studio/api/ml/":
            return [{"title": "Ships"}]
        if path != "/studio/api/tasks/":
            return None
        query, tasks = json.loads(params["query"]), list(self.tasks.values())
        if "filters" in query:
            tasks = [task for task in tasks if not task["annotations"][0]["was_cancelled"]]
        else:
            tasks = [task for task in tasks if task["id"] in query["selectedItems"]["included"]]
        sign, key = query["ordering"][0].split("tasks:")
        tasks.sort(key=lambda task: task[key], reverse=bool(sign))
        size = min(int(params["page_size"]), 50)
        page = tasks[(int(params["page"]) - 1) * size :][:size]
        self.fetched += [task["id"] for task in page if "filters" not in query]
        return {"total": len(tasks), "tasks": page}

    def settle(self):
        """Waits until a whole look, and its training, has begun and ended."""
        enough, deadline = self.looks + 2, time.monotonic() + 300
        while self.looks < enough:
            assert time.monotonic() < deadline
            time.sleep(0.01)


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if self.headers["Authorization"] != self.server.accepted:
            return self.reply(401, {})
        body = self.server.answer(url.path, dict(parse_qsl(url.query)))
        return self.reply(self.server.status if body else 404, body)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_right = (self.path, body) == ("/studio/api/token/refresh/", {"refresh": "a.b.c"})
        self.reply(200 if is_right else 401, {"access": self.server.accepted.split()[1]})

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Location", "/studio/api/projects/7/")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def studio(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "sie")
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "legacy")
    monkeypatch.setattr(learning, "BUSY_SECONDS", 0.02)
    with Studio() as studio:
        threading.Thread(target=studio.serve_forever, args=[0.02], daemon=True).start()
        yield studio
        studio.shutdown()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "learnt.sie"


@pytest.fixture
def learner(studio, start, path):
    return start(path, learn=studio.url)


def found(studio, client):
    studio.settle()
    return [(entity["text"], entity["label"]) for entity in client.tag(TEXT)[0]]


def version(client):
    return client.post("/setup", json={"schema": SETUP}).json()["model_version"]


def test_before_the_first_entity_label_studio_can_connect_and_gets_nothing(studio, learner, path):
    studio.submit(1, "Nothing here.")
    studio.submit(2, skipped=True, SHIP="Zyxo")
    studio.settle()
    assert learner.get("/health").json() == {"status": "waiting for annotations"}
    assert version(learner) == "sie untrained"
    body = {"tasks": [{"data": {"body": TEXT}}], "label_config": SETUP}
    assert learner.post("/predict", json=body).json() == {"results": [[]]}
    assert learner.post("/tag", json={"texts": [TEXT]}).status_code == 503
    assert not path.exists()


def test_the_model_follows_new_changed_and_deleted_annotations(studio, learner, path):
    studio.submit(1, SHIP="Zyxo")
    assert found(studio, learner) == [("Zyxo", "SHIP")]
    first = version(learner)
    studio.submit(1, SHIP="Zyxo", PORT="Quorn")
    assert found(studio, learner) == [("Zyxo", "SHIP"), ("Quorn", "PORT")]
    assert version(learner) != first
    assert [entity.text for entity in sie.load(path).tag(TEXT)] == ["Zyxo", "Quorn"]
    studio.tasks = {}
    studio.settle()
    assert version(learner) == "sie untrained"


def test_only_what_changed_is_read_and_only_new_annotations_train(studio, start, path, caplog):
    def documents():
        studio.settle()
        return sie.load(path).about["data"]["documents"]

    for number in range(130):
        studio.submit(number, f"The Zyxo took {number} days.", SHIP="Zyxo")
    start(path, learn=studio.url)
    assert documents() == 130
    studio.submit(3, "The Zyxo took 3 days.", SHIP="Zyxo")
    assert (documents(), studio.fetched[130:], caplog.text.count("Learnt from")) == (130, [3], 1)
    studio.submit(200, "It rained.")
    studio.tasks = {number: task for number, task in studio.tasks.items() if number != 50}
    assert (documents(), studio.fetched[130:]) == (130, [3, 200])
    assert sie.load(path).about["data"]["entities"] == {"SHIP": 129}
    studio.tasks = {number: task | {"updated_at": "9"} for number, task in studio.tasks.items()}
    assert (documents(), len(studio.fetched)) == (130, 262)


def test_the_last_model_serves_during_training_and_changes_wait_together(
    studio, learner, monkeypatch
):
    studio.submit(1, SHIP="Zyxo")
    studio.settle()
    began, may_end, sizes = threading.Event(), threading.Event(), []

    def held(corpus, **settings):
        sizes.append(len(corpus))
        began.set()
        assert may_end.wait(120)
        return sie.train(corpus, **settings)

    monkeypatch.setattr(learning, "train", held)
    studio.submit(2, "The Vela sank.", SHIP="Vela")
    assert began.wait(120)
    for number in (3, 4, 5):
        studio.submit(number, f"Day {number} passed.")
    assert learner.tag(TEXT)[0][0]["text"] == "Zyxo"
    may_end.set()
    studio.settle()
    assert sizes == [2, 5]


def test_a_restart_keeps_the_version_and_learns_what_it_missed(studio, learner, start, path):
    studio.submit(1, SHIP="Zyxo")
    studio.settle()
    before = version(learner)
    learner.stop()
    again = start(path, learn=studio.url)
    assert version(again) == before
    studio.settle()
    assert version(again) == before
    again.stop()
    studio.submit(1, PORT="Quorn")
    assert found(studio, start(path, learn=studio.url)) == [("Quorn", "PORT")]


def test_predictions_bear_the_backends_name_but_never_that_of_imported_ones(studio, learner):
    studio.submit(1, SHIP="Zyxo")
    body = {"tasks": [{"data": {"body": TEXT}}], "label_config": SETUP}
    for source, name in {"Ships": "Ships", "imported": "sie"}.items():
        studio.project["model_version"] = source
        studio.settle()
        assert learner.post("/predict", json=body).json()["results"][0]["model_version"] == name


def test_rules_apply_to_every_model_and_are_not_saved(studio, start, path):
    client = start(path, learn=studio.url, rules={"PORT": {"names": ["Quorn"]}})
    studio.submit(1, SHIP="Zyxo")
    assert found(studio, client) == [("Zyxo", "SHIP"), ("Quorn", "PORT")]
    assert sie.load(path).labels == ("SHIP",)


def test_a_bad_task_is_left_out_and_no_text_is_logged(studio, learner, caplog):
    studio.submit(1, SHIP="Zyxo")
    studio.submit(2, "Another text.", PORT="Quorn")
    studio.submit(3, ship="Zyxo")
    assert [name for name, _ in found(studio, learner)] == ["Zyxo"]
    assert caplog.text.count("Left out task 2") == 1
    assert all(record.name.startswith("sie.serve") for record in caplog.records)
    assert "Zyxo" not in caplog.text and "Quorn" not in caplog.text


def test_an_outage_is_logged_once_and_learning_goes_on(studio, learner, caplog):
    studio.submit(1, SHIP="Zyxo")
    studio.settle()
    studio.status = 502
    studio.submit(1, PORT="Quorn")
    studio.settle()
    assert found(studio, learner) == [("Zyxo", "SHIP")]
    studio.status = 200
    assert found(studio, learner) == [("Quorn", "PORT")]
    assert caplog.text.count("HTTP 502") == 1


def test_a_personal_access_token_is_renewed(studio, start, path, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "a.b.c")
    studio.accepted = "Bearer first"
    client = start(path, learn=studio.url)
    studio.accepted = "Bearer second"
    studio.submit(1, SHIP="Zyxo")
    assert found(studio, client) == [("Zyxo", "SHIP")]


def test_a_file_that_it_did_not_make_is_replaced_only_if_told(studio, start, path, model_file):
    def refuses():
        before = path.read_bytes()
        with pytest.raises(sie.SieError, match="Name a new file, or add --overwrite"):
            Server(path, port=0, learn=studio.url)
        assert path.read_bytes() == before

    studio.submit(1, SHIP="Zyxo")
    for content in (b"notes", model_file.read_bytes()):
        path.write_bytes(content)
        refuses()
    client = start(path, learn=studio.url, overwrite=True)
    studio.settle()
    client.stop()
    assert sie.load(path).labels == ("SHIP",)
    studio.project["created_at"] = "2027"
    refuses()


def test_a_file_that_is_written_meanwhile_stays(studio, learner, path, caplog):
    path.write_bytes(b"notes")
    studio.submit(1, SHIP="Zyxo")
    assert found(studio, learner) == [("Zyxo", "SHIP")]
    assert path.read_bytes() == b"notes" and caplog.text.count("served but not saved") == 1
    path.unlink()
    studio.settle()
    assert sie.load(path).labels == ("SHIP",)


@pytest.mark.parametrize(
    ("key", "project", "status", "cause"),
    [
        ("", "projects/7", 200, "needs a key. Set LABEL_STUDIO_API_KEY"),
        ("wrong", "projects/7", 200, "refuses the key"),
        ("wrong.b.c", "projects/7", 200, "refuses the key"),
        ("legacy", "projects/", 200, "needs a Label Studio project's address"),
        ("legacy", "projects/8", 200, r"No Label Studio project answers there \(HTTP 404"),
        ("legacy", "projects/7", 302, r"No Label Studio project answers there \(HTTP 302"),
    ],
)
def test_a_wrong_address_or_key_stops_the_start(
    studio, path, monkeypatch, key, project, status, cause
):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", key)
    studio.status = status
    with pytest.raises(sie.SieError, match=cause):
        Server(path, port=0, learn=studio.url.partition("projects")[0] + project)
