"""What the benchmarks share: the corpora, the baseline, timing, and the manual's tables."""

import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from timing import times

ROOT = Path(__file__).parents[1]
SPLITS = {
    "jnlpba": {"train": "Genia4ERtask2.iob2", "test": "Genia4EReval2.iob2"},
    "conll2002-nl": {"train": "ned.train", "dev": "ned.testa", "test": "ned.testb"},
    "conll2002-es": {"train": "esp.train", "dev": "esp.testa", "test": "esp.testb"},
    "ncbi-disease": {"train": "train.tsv", "dev": "devel.tsv", "test": "test.tsv"},
}
TITLES = dict(zip(SPLITS, ("JNLPBA", "Dutch", "Spanish", "NCBI disease"), strict=True))
MEASUREMENTS = ROOT / "docs" / "measurements.md"
SIE = [sys.executable, "-m", "sie"]
# A child's peak memory starts at its parent's, so commands are started by a small process.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:])
seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print("", seconds, peak, sep="\\0")
sys.exit(status)
"""


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    stdout: str


def corpora() -> Path:
    if not os.environ.get("SIE_CORPORA"):
        sys.exit("Set SIE_CORPORA to a folder that has {corpus}/{file} for the public corpora.")
    return Path(os.environ["SIE_CORPORA"]).resolve()


def corpus_file(corpus: str, split: str) -> Path:
    return corpora() / corpus / SPLITS[corpus][split]


def run(*command: object, cwd: Path | None = None) -> Run:
    """Times a whole command. Memory is that of its largest process."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    output = subprocess.run(launch, stdout=subprocess.PIPE, cwd=cwd, check=True, text=True).stdout
    stdout, taken, peak = output.rsplit("\0", 2)
    return Run(float(taken), int(peak) / 1024, stdout)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time of `work` in this process."""
    return median(times(work, repeats))


def rounded(figure: float) -> float:
    """To two significant digits, which is as far as timings repeat."""
    return float(f"{figure:.2g}")


def baseline(train: Path, test: Path, algorithm: str = "ap", pos: bool = False) -> dict[str, Any]:
    """CRFsuite's f1, train_seconds, tokens_per_second and peak_mib."""
    script = ROOT / "benchmarks" / "crfsuite_baseline.py"
    options = ["--algorithm", algorithm, *["--pos"] * pos]
    return json.loads(run(sys.executable, script, train, test, *options).stdout)


def machine() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cpu = name[1] if name else platform.machine()
    return f"{cpu}, {os.cpu_count()} cores, Python {platform.python_version()}"


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table, and puts it in place of the one under `<!-- name -->` in the manual."""
    first, *rest = (f"| {' | '.join(map(str, line))} |\n" for line in [header, *rows])
    table = f"{first}{'|---' * len(header)}|\n{''.join(rest)}"
    print(table, flush=True)
    if machine() not in MEASUREMENTS.read_text("utf-8").split("\n## ")[0]:
        table += f"\nMeasured on {machine()}.\n"
    old = re.compile(rf"(?<=<!-- {re.escape(name)} -->\n)(\|.*\n)*(\nMeasured on .*\n)?")
    for page in (MEASUREMENTS, ROOT / "README.md"):
        page.write_text(old.sub(lambda _: table, page.read_text("utf-8")), "utf-8")


def publish_by_corpus(name: str, columns: dict[str, dict[str, str]]) -> None:
    """A table with a column a corpus, from each one's cells by the title of their row."""
    titles = next(iter(columns.values()))
    rows = ([title, *(cells[title] for cells in columns.values())] for title in titles)
    publish(name, ["", *(TITLES[corpus] for corpus in columns)], rows)
