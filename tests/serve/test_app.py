import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.serve import tagger

TEXT = "😀 Maria Lopez moved to Leeds in 2019."


@pytest.mark.parametrize("engine", ["joint", "baseline"])
def test_entities_are_as_in_jsonl_output(start, demo, tmp_path, engine):
    model = sie.train(demo / "train.jsonl", engine=engine, threads=1)
    texts = [*sie.read(demo / "test.jsonl").texts(), "", TEXT]
    sie.write(model.annotate(sie.Corpus.from_texts(texts)), tmp_path / "found.jsonl")
    lines = (tmp_path / "found.jsonl").read_bytes().splitlines()
    expected = [json.loads(line)["entities"] for line in lines]
    client = start(model)
    assert any(expected)
    assert client.tag(*texts) == expected
    assert [client.tag(text)[0] for text in texts] == expected
    assert client.tag() == []


def test_the_server_is_ready_when_it_first_answers(client):
    assert client.get("/health").json() == {"status": "ready"}


def test_offsets_fit_any_text(client):
    pieces = [
        "Leeds",
        " in 2019",
        "\0",
        "\ud83d",
        "😀",
        "\r\n",
        " ",
        '"',
        "\\",
        "e\u0301",
        "\u2028",
    ]

    @given(st.lists(st.lists(st.sampled_from(pieces)).map("".join), max_size=4))
    def check(texts):
        texts = [f"{text} {TEXT}" for text in texts]
        for text, entities in zip(texts, client.tag(*texts), strict=True):
            assert entities
            assert all(text[e["start"] : e["end"]] == e["text"] for e in entities)

    check()


def test_callers_at_once_each_get_their_own_answer(client):
    bodies = [[" " * number + TEXT] * (number % 3) for number in range(60)]
    alone = [client.tag(*texts) for texts in bodies]

    def ask(texts):
        with type(client)(client.url) as own:
            return own.tag(*texts)

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(ask, bodies)) == alone


def test_a_request_of_several_batches_keeps_its_order(client):
    texts = [TEXT if number % 1000 == 999 else "" for number in range(25_000)]
    assert [bool(entities) for entities in client.tag(*texts)] == list(map(bool, texts))


def test_a_long_request_holds_up_neither_health_nor_short_ones(client, monkeypatch):
    began, may_end, entities = threading.Event(), threading.Event(), tagger.Served.entities

    def held(self, texts):
        if len(texts[0]) > tagger.SHORT:
            began.set()
            assert may_end.wait(120)
        return entities(self, texts)

    monkeypatch.setattr(tagger.Served, "entities", held)
    with ThreadPoolExecutor(1) as pool, type(client)(client.url) as other:
        long = pool.submit(other.tag, TEXT * 1000)
        assert began.wait(120)
        assert client.get("/health").ok and client.tag(TEXT)[0]
        assert not long.done()
        may_end.set()
        assert long.result()[0]


def test_min_confidence_applies_to_every_request(start, model_file, client):
    (usual,) = client.tag(TEXT)
    least = sorted(entity["confidence"] for entity in usual)[0] + 0.001
    (sure,) = start(model_file, min_confidence=least).tag(TEXT)
    assert sure == [entity for entity in usual if entity["confidence"] > least]


def test_effort_applies_to_every_request(start, demo, tiny_encoder):
    model = sie.train(demo / "train.jsonl", encoder=tiny_encoder, threads=1)
    found = {effort: start(model, effort=effort).tag(TEXT)[0] for effort in ("fast", "full")}
    assert found["fast"] != found["full"]
    for effort, entities in found.items():
        expected = [entity.confidence for entity in model.tag(TEXT, effort=effort)]
        assert [entity["confidence"] for entity in entities] == pytest.approx(expected, abs=1e-4)


BAD_BODIES = {
    "empty": (b"", 400, "not JSON from line 1, column 1"),
    "cut": (b'{"texts": ["Secret', 400, "not JSON from line 1, column 12"),
    "latin-1": (b'{"texts": ["Secr\xe9t"]}', 400, "UTF-8"),
    "deep": (b"[" * 100_000, 400, "cannot be read"),
    "list": (b'["Secret"]', 422, "not a JSON object"),
    "key": (b'{"text": "Secret"}', 422, '{"texts": ["..."]}'),
    "string": (b'{"texts": "Secret"}', 422, "no list of texts"),
    "item": (b'{"texts": ["a", {"Secret": 1}]}', 422, "texts[1] is not a string"),
}


def test_a_bad_body_gets_its_cause_and_is_not_repeated(client):
    for body, status, cause in BAD_BODIES.values():
        response = client.post("/tag", data=body)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), cause
        assert "Secr" not in response.text


def test_a_failure_is_logged_without_the_text(client, monkeypatch, caplog):
    def fail(self, texts):
        raise KeyError(texts[0])

    with monkeypatch.context() as patch:
        patch.setattr(tagger.Served, "entities", fail)
        for text in (TEXT, TEXT * 1000):
            assert client.post("/tag", json={"texts": [text]}).status_code == 500
    assert caplog.text.count("KeyError at") == 2 and "Lopez" not in caplog.text
    assert client.tag(TEXT)[0]


def test_answers_match_the_openapi_description(client):
    from jsonschema import validate

    paths = client.get("/openapi.json").json()["paths"]
    assert {"/tag", "/health", "/setup", "/predict", "/webhook"} == set(paths)
    for path, methods in paths.items():
        for method, operation in methods.items():
            body = None
            if "requestBody" in operation:
                takes = operation["requestBody"]["content"]["application/json"]["schema"]
                validate(body := takes["examples"][0], takes)
            response = client.request(method, path, json=body)
            assert response.status_code == 200
            gives = operation["responses"]["200"]["content"]["application/json"]["schema"]
            validate(response.json(), gives)
