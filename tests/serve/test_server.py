import os
import signal
import socket
import subprocess
import sys

import pytest
import requests

from sie.cli import execute


@pytest.fixture
def refusal(capfd, monkeypatch):
    monkeypatch.delenv("SIE_TOKEN", raising=False)

    def refusal(*args):
        assert execute(["serve", *map(str, args)]) == 1
        (line,) = capfd.readouterr().err.splitlines()
        return line

    return refusal


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_the_command_serves_on_loopback_logs_no_text_and_ends_cleanly(model_file, stop):
    rules = model_file.with_name("rules.yaml")
    rules.write_text("ACT:\n  names: [moved]\n")
    command = [sys.executable, "-m", "sie", "serve", model_file, "--port", "0", "--rules", rules]
    environment = os.environ | {"SIE_TOKEN": ""}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with requests.Session() as idle:
                response = idle.post(f"{url}/tag", json={"texts": ["We moved to Leeds."]})
                (document,) = response.json()["documents"]
                assert [entity["text"] for entity in document["entities"]] == ["moved", "Leeds"]
                assert idle.post(f"{url}/tag?text=Leeds", data="Leeds").status_code == 400
                server.send_signal(stop)
                assert (server.wait(120), server.stderr.read()) == (0, "")
        finally:
            server.kill()


def test_a_taken_port_is_one_error(refusal, model_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use. Give" in refusal(model_file, "--port", port)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
def test_any_other_address_needs_a_token(refusal, monkeypatch, host):
    monkeypatch.setenv("SIE_TOKEN", " ")
    monkeypatch.delattr(socket, "create_server")  # Whatever happens, nothing listens there.
    assert "needs a token. Set SIE_TOKEN" in refusal("model.sie", "--host", host)


def test_a_missing_model_is_one_error(refusal, tmp_path):
    assert "absent.sie: No such file" in refusal(tmp_path / "absent.sie", "--port", 0)
