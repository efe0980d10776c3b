"""Times the workflow from an empty results/ beside the CRFsuite baseline, and its overheads."""

import csv
import sys
import tempfile
from pathlib import Path

from common import ROOT, baseline, corpus_file, publish, run

TARGET = "results/jnlpba/or_0.025/scores.tsv"
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores", 8, "--quiet", "all"]
EMPTY_JOBS = """
rule:
    input: expand("{{n}}.out", n=range({count}))
rule:
    output: touch("{{n}}.out")
    {body}
"""


def job_start_up(folder: Path, body: str, count: int = 20) -> float:
    """The seconds that each further job adds, one job at a time."""
    (folder / "empty.py").write_text("def main(job): pass\n")
    seconds = []
    for jobs in (1, 1 + count):
        (folder / "Snakefile").write_text(EMPTY_JOBS.format(count=jobs, body=body))
        options = ["--forceall", "--cores", 1, "--scheduler", "greedy"]
        seconds.append(run(*SNAKEMAKE, *options, cwd=folder).seconds)
    return (seconds[1] - seconds[0]) / count


def main() -> None:
    files = corpus_file("jnlpba", "train"), corpus_file("jnlpba", "test")
    workflow = [*SNAKEMAKE, "--snakefile", ROOT / "Snakefile", "--", TARGET]
    with tempfile.TemporaryDirectory() as scratch:
        warm, timed, empty = (Path(scratch, name) for name in ("warm", "timed", "empty"))
        for folder in (warm, timed, empty):
            folder.mkdir()
        run(*workflow, cwd=warm)  # compiles the kernels
        whole = run(*workflow, cwd=timed)
        idle = min(run(*workflow, cwd=timed).seconds for _ in range(3))
        f1 = list(csv.reader((timed / TARGET).read_text().splitlines(), delimiter="\t"))[-1][3]
        job = """printf '%s\\\\n' '{{"settings": 0}}' '[{{}}, {{}}, 1]'"""
        ours = f"shell: '''{job} | {sys.executable} -m sie.workflow.job empty.py'''"
        shell, script = job_start_up(empty, ours), job_start_up(empty, "script: 'empty.py'")
        bare = min(run(*SNAKEMAKE, cwd=empty).seconds for _ in range(3))
    peer = baseline(*files, "lbfgs")
    rows = [
        (
            f"`{TARGET}` (F1 {f1})",
            whole.seconds,
            "CRFsuite `lbfgs` training",
            peer["train_seconds"],
        ),
        ("The same with nothing to do", idle, "Snakemake on two trivial rules", bare),
        ("Starting a job", shell, "Snakemake's `script:`", script),
    ]
    table = [
        (task, f"{a:.2f} s", other, f"{b:.2f} s", f"{a / b:.2f}") for task, a, other, b in rows
    ]
    mib = whole.peak_mib, peer["peak_mib"]
    memory = "Memory of the largest job", f"{mib[0]:.0f} MiB", "CRFsuite", f"{mib[1]:.0f} MiB"
    header = ["Measure", "sie", "Beside", "That takes", "Ratio"]
    publish("workflow.md", "workflow", header, [*table, (*memory, f"{mib[0] / mib[1]:.2f}")])


if __name__ == "__main__":
    main()
