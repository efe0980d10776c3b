from contextlib import ExitStack

import pytest
import requests

import sie
from sie.serve import Server


class Client(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, path, **more):
        return super().request(method, self.url + path, **{"timeout": 120} | more)

    def tag(self, *texts):
        response = self.post("/tag", json={"texts": texts})
        assert response.status_code == 200, response.text
        return [document["entities"] for document in response.json()["documents"]]


@pytest.fixture(scope="session")
def model_file(demo, tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "demo.sie"
    sie.train(demo / "train.jsonl", threads=1).save(path)
    return path


@pytest.fixture
def start(monkeypatch):
    """Starts a server on a thread, and gives a client of it. `stop` ends that server early."""
    monkeypatch.delenv("SIE_TOKEN", raising=False)
    with ExitStack() as running:

        def start(model, token=None, **settings):
            if token:
                monkeypatch.setenv("SIE_TOKEN", token)
            own = running.enter_context(ExitStack())
            server = own.enter_context(Server(model, port=0, **settings))
            client = own.enter_context(Client(server.url))
            client.stop = own.close
            return client

        yield start


@pytest.fixture
def client(start, model_file):
    return start(model_file)
