import hashlib
import http.server
import os
import re
import shutil
import subprocess
import sys
import threading

import pytest
import yaml

from sie.workflow import HOME


class Project:
    """A working folder, in which Snakemake runs as a user would run it."""

    def __init__(self, folder, config, home=HOME):
        self.folder, self.home, self.config = folder, home, config
        self.environment = {
            **os.environ,
            "HF_HUB_OFFLINE": "1",
            "HF_HUB_CACHE": str(folder / "hub"),
        }
        self.prefix = []
        folder.mkdir(parents=True, exist_ok=True)
        self.configure()

    def __truediv__(self, path):
        return self.folder / path

    def configure(self, **changes):
        """Writes the config with these changes, which last until the next call."""
        # No test may reach the public addresses, so the real catalogue is used only on request.
        config = {"catalogue": os.devnull, **self.config, **changes}
        (self / "config.yaml").write_text(yaml.safe_dump(config))

    def start(self, *args):
        snakemake = [sys.executable, "-m", "snakemake", "-s", self.home / "Snakefile", "-c", "2"]
        return subprocess.Popen(
            [*self.prefix, *snakemake, *args],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *args, fails=False):
        process = self.start(*args)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def jobs(self, *args):
        """The rule of each job that runs, or with -n that would run."""
        started = re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):$", self.run(*args), re.M)
        return sorted(rule for rule in started if rule != "all")


@pytest.fixture(scope="session")
def project_in():
    return Project


@pytest.fixture
def project(tmp_path):
    return lambda **config: Project(tmp_path / "my work", config)


@pytest.fixture(scope="session")
def copy_of_the_code():
    def copy(folder, kernels=True):
        skipped = shutil.ignore_patterns("*.kernel" if not kernels else "", "*.tmp*")
        for name in ("sie", "workflow", "profiles", "resources/demo"):
            shutil.copytree(HOME / name, folder / name, ignore=skipped)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy2(HOME / name, folder / name)
        return folder

    return copy


@pytest.fixture(scope="session")
def small_corpus(demo):
    """Writes a corpus with two labels, which keeps the jobs few, and a POS corpus of its words."""

    def write(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for split in ("train", "test"):
            text = re.sub(r"[BI]-(DATE|ORGANISATION)", "O", (demo / f"{split}.conll").read_text())
            (folder / f"{split}.conll").write_text(text)
        words = [line.partition("\t")[0] for line in text.splitlines() if "DOCSTART" not in line]
        rows = [word and f"{word}\t{'NNP' if word.istitle() else 'NN'}" for word in words]
        (folder / "pos.tsv").write_text("\n".join(rows) + "\n")
        return {
            "corpora": {"mine": {"train": "train.conll", "test": "test.conll", "pos": "words"}},
            "pos_corpora": {"words": {"train": "pos.tsv", "test": "pos.tsv"}},
        }

    return write


@pytest.fixture
def server(monkeypatch):
    """Serves `files` on loopback. With `cut` set, it hangs up half-way through each."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests.append(self.path)
            data = served.files.get(self.path[1:], b"")
            self.send_response(200 if data else 404)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data[: len(data) // 2] if served.cut else data)

        def log_message(self, *_):
            pass

    def offer(name, data, split="train"):
        """Serves a file, and gives its row of a catalogue."""
        served.files[name] = data
        url = f"http://127.0.0.1:{served.server_port}/{name}"
        return "public", split, name, hashlib.sha256(data).hexdigest(), url, ""

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.requests, served.cut, served.offer = {}, [], False, offer
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()
