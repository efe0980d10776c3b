import http.client
import json

import pytest

BODY = {"texts": ["Maria Lopez moved to Leeds."]}
TOKEN = "open:sesame"


def test_a_token_is_needed_wherever_there_is_text(start, model_file):
    client = start(model_file, TOKEN)
    wrong = ["", "Bearer", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", "Bearer é", "Basic !", TOKEN]
    for path in ("/tag", "/highlight", "/setup", "/predict", "/webhook", "/tag/", "/docs/x"):
        for value in wrong:
            response = client.post(path, json=BODY, headers={"Authorization": value})
            assert response.status_code == 401, (path, value)
    assert client.post("/tag", json=BODY, auth=(TOKEN, "")).status_code == 401
    for path in ("/", "/docs", "/openapi.json", "/health"):
        response = client.get(path)
        assert response.ok and TOKEN not in response.text and "ORGANISATION" not in response.text


def test_a_token_comes_as_a_bearer_or_a_password_under_any_host_name(start, model_file):
    client = start(model_file, TOKEN)
    client.headers["Host"] = "tagger.example"
    assert client.post("/tag", json=BODY, headers={"Authorization": f"bearer {TOKEN}"}).ok
    assert client.post("/tag", json=BODY, auth=("anyone", TOKEN)).ok


def test_without_a_token_pages_of_other_sites_are_refused(client):
    def status(**headers):
        return client.post("/tag", json=BODY, headers=headers).status_code

    for host in ("localhost", "LOCALHOST:80", "127.0.0.1:8000", "[::1]:8000"):
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 200
    for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example:80", "[::1"):
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 403
    for origin in ("http://site.example", "null", "http://127.0.0.1:1"):
        assert status(Origin=origin) == 403


@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_over_the_limit_is_refused(start, model_file, chunked):
    client = start(model_file, max_mb=0.1)

    def post(size):
        body = json.dumps(BODY).encode().ljust(size)
        return client.post("/tag", data=iter([body[:50_000], body[50_000:]]) if chunked else body)

    assert post(100_000).ok
    for size in (100_001, 5_000_000):
        response = post(size)
        assert response.status_code == 413 and "over 0.1 MB" in response.json()["detail"]
    assert post(60_000).ok


@pytest.mark.parametrize("header", [("Content-Length", 10**12), ("Transfer-Encoding", "chunked")])
def test_the_refusal_does_not_wait_for_the_end_of_the_body(start, model_file, header):
    client = start(model_file, max_mb=0.001)
    connection = http.client.HTTPConnection(client.url.removeprefix("http://"), timeout=120)
    connection.putrequest("POST", "/tag")
    connection.putheader(*header)
    connection.endheaders(b"800\r\n" + b" " * 0x800 + b"\r\n")
    assert connection.getresponse().status == 413
    connection.close()
