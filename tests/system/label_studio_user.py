"""Does through Label Studio's API what its pages do for a user. It runs under label_studio.sh."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import requests

PATIENCE = 300


def call(method, path, body=None):
    response = requests.request(
        method,
        f"{os.environ['LABEL_STUDIO_URL']}/api/{path}",
        json=body,
        headers={"Authorization": f"Token {os.environ['LABEL_STUDIO_API_KEY']}"},
        timeout=PATIENCE,
    )
    assert response.ok, (path, response.status_code, response.text[:500])
    return response.json() if response.content else None


def until(condition, pause=0.2):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(pause)
    return result


@contextmanager
def serving(*args, **environment):
    """Gives the process of `sie serve`, with its `url`; and after the block, its `log`."""
    command = [sys.executable, "-m", "sie", "serve", *map(str, args)]
    with subprocess.Popen(
        command, env=os.environ | environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            line = server.stderr.readline()
            assert line.startswith("Serving at "), line
            server.url = line.split()[-1]
            yield server
        finally:
            server.terminate()
            server.log = server.communicate(timeout=PATIENCE)[1]
    assert server.returncode == 0, server.log


def setup_of(labels):
    """No name in it is the default, so that a server has to read them."""
    tags = "".join(f'<Label value="{label}"/>' for label in labels)
    text = '<Text name="story" value="$body"/>'
    return f'<View><Labels name="ner" toName="story">{tags}</Labels>{text}</View>'


def annotation_of(text, spans):
    kind = {"from_name": "ner", "to_name": "story", "type": "labels"}
    values = [{"start": a, "end": b, "text": text[a:b], "labels": [label]} for a, b, label in spans]
    return {"result": [kind | {"id": f"r{n}", "value": value} for n, value in enumerate(values)]}


class Project:
    def __init__(self, labels):
        self.id = call("POST", "projects/", {"label_config": setup_of(labels)})["id"]
        self.url = f"{os.environ['LABEL_STUDIO_URL']}/projects/{self.id}/data"

    def connect(self, server, token=None, name="sie"):
        backend = {"project": self.id, "title": name, "url": server.url}
        if token:
            backend |= {"auth_method": "BASIC_AUTH", "basic_auth_user": "sie"}
            backend |= {"basic_auth_pass": token}
        call("POST", "ml/", backend)

    def add(self, text):
        return call("POST", "tasks/", {"project": self.id, "data": {"body": text}})["id"]

    def add_annotated(self, corpus):
        tasks = []
        for document in corpus:
            spans = [(e["start"], e["end"], e["label"]) for e in document["entities"]]
            annotation = annotation_of(document["text"], spans)
            tasks.append({"data": {"body": document["text"]}, "annotations": [annotation]})
        call("POST", f"projects/{self.id}/import", tasks)

    def next_task(self):
        return call("GET", f"projects/{self.id}/next/")

    def act(self, action, *tasks):
        chosen = {"selectedItems": {"all": False, "included": tasks}}
        call("POST", f"dm/actions?id={action}&project={self.id}", chosen)


def shown(task):
    """The entities that the annotator finds marked in a task."""
    text = task["data"]["body"]
    values = [region["value"] for own in task["predictions"] for region in own["result"]]
    return {text[value["start"] : value["end"]]: value["labels"][0] for value in values}
