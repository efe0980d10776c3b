"""Times `sie serve`: short requests at a steady rate, and the annotation loop. It takes 4 minutes.

The loop runs against a real Label Studio, so it needs what `make test-label-studio` does.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import time
from collections import deque
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httptools
import numpy as np
import psutil
import uvloop
from common import ROOT, corpus_file, publish

import sie

sys.path.insert(0, str(ROOT / "tests" / "system"))
import label_studio_user as user

RATE, CONNECTIONS, WARM_UP_SECONDS = 1000, 64, 2
DOCUMENTS, NEW_ANNOTATIONS = 500, 10


class Load:
    """An open loop: a request's time runs from when it was due, however long it had to queue."""

    def __init__(self, bodies: list[bytes]) -> None:
        head = b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        self.requests = [head % len(body) + body for body in bodies]
        self.idle: deque[Caller] = deque()
        self.queued: deque[tuple[float, bytes]] = deque()
        self.latencies: list[float] = []

    def send(self) -> None:
        while self.idle and self.queued:
            caller = self.idle.popleft()
            caller.due, request = self.queued.popleft()
            caller.transport.write(request)

    async def hold(self, seconds: int) -> list[float]:
        """The latencies of the requests that were answered well."""
        self.latencies, began = [], time.perf_counter()
        for number in range(RATE * seconds):
            due = began + number / RATE
            while time.perf_counter() < due:
                await asyncio.sleep(1 / RATE)
            self.queued.append((due, self.requests[number % len(self.requests)]))
            self.send()
        while len(self.idle) < CONNECTIONS and time.perf_counter() < due + 10:
            await asyncio.sleep(0.01)
        return self.latencies


class Caller(asyncio.Protocol):
    def __init__(self, load: Load) -> None:
        self.load, self.parser, self.due = load, httptools.HttpResponseParser(self), 0.0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport
        self.load.idle.append(self)

    def data_received(self, data: bytes) -> None:
        self.parser.feed_data(data)

    def on_message_complete(self) -> None:
        if self.parser.get_status_code() == 200:
            self.load.latencies.append(time.perf_counter() - self.due)
        self.load.idle.append(self)
        self.load.send()


async def under_load(url: str, process: psutil.Process, seconds: int) -> dict[str, str]:
    texts = sie.read(corpus_file("conll2002-nl", "dev")).text.splitlines()
    load = Load([json.dumps({"texts": [text]}).encode() for text in texts])
    host, port = url.removeprefix("http://").split(":")
    for _ in range(CONNECTIONS):
        await asyncio.get_running_loop().create_connection(lambda: Caller(load), host, int(port))
    await load.hold(WARM_UP_SECONDS)
    memory, cpu = process.memory_info().rss, sum(process.cpu_times()[:2])
    latencies = await load.hold(seconds)
    cpu, grown = sum(process.cpu_times()[:2]) - cpu, process.memory_info().rss - memory
    middle, slow = np.percentile(latencies, [50, 99]) * 1000
    return {
        "Latency: median, 99th percentile": f"{middle:.1f} ms, {slow:.1f} ms",
        "Errors": f"{RATE * seconds - len(latencies):,} of {RATE * seconds:,}",
        "CPU time a request": f"{cpu / len(latencies) * 1000:.2f} ms",
        "Memory, growth": f"{memory / 1e6:.0f} MB, {grown / 1e6:+.1f} MB",
    }


def until_shown(folder: Path) -> list[float]:
    """From submitting an annotation with a new label until the next task is marked with it."""
    corpus = sie.read(corpus_file("jnlpba", "train"))[:DOCUMENTS]
    new = [f"NEW{number}" for number in range(NEW_ANNOTATIONS)]
    project, taken = user.Project([*corpus.spans.labels, *new]), []
    project.add_annotated(corpus)
    with user.serving(folder / "learnt.sie", "--learn", project.url) as server:
        project.connect(server)
        user.until((folder / "learnt.sie").exists)
        for letter, label in zip("ABCDEFGHIJ", new, strict=True):
            name = f"{letter}yxo{letter.lower()}"
            text = f"{name} was seen. We then added {name}. Cells need {name}, and {name} is rare."
            first, second = project.add(text), project.add(f"{text} So it seems.")
            starts = [at for at in range(len(text)) if text.startswith(name, at)]
            marks = user.annotation_of(text, [(at, at + len(name), label) for at in starts])
            began = time.perf_counter()
            user.call("POST", f"tasks/{first}/annotations/", marks)
            user.until(lambda label=label: label in user.shown(project.next_task()).values())
            taken.append(time.perf_counter() - began)
            user.call("DELETE", f"tasks/{second}/")
    return taken


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["load", "loop"], help="only print that part")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--label-studio", default=ROOT / ".venv-label-studio", metavar="VENV")
    args = parser.parse_args()
    if args.part == "loop":  # Only under label_studio.sh.
        return print(json.dumps(until_shown(folder)))
    sie.train(corpus_file("conll2002-nl", "train")).save(folder / "model.sie")
    with user.serving(folder / "model.sie", "--port", 0, SIE_TOKEN="") as server:
        rows = uvloop.run(under_load(server.url, psutil.Process(server.pid), args.seconds))
    print(rows, flush=True)
    if args.part is None:
        beside = ["bash", ROOT / "tests" / "system" / "label_studio.sh", args.label_studio]
        taken = json.loads(subprocess.check_output([*beside, sys.executable, __file__, "loop"]))
        rows["A new annotation shows: median, worst"] = f"{median(taken):.1f} s, {max(taken):.1f} s"
        publish("serve", ["Measure", "Result"], rows.items())
    return None


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
