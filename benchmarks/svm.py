"""The svm engine through the workflow, against its targets. Writes a table in docs/filtering.md."""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import ROOT, Run, baseline, corpus_file, publish, run, seconds
from samples import sentences_of
from timing import timed

import sie
from sie.engines.svm.classifiers import fit_label
from sie.engines.svm.instances import Instances
from sie.engines.svm.options import Options

DUTCH = "conll2002-nl-traindev"
LEAST_F1 = {
    "jnlpba/none": 66.7,
    "jnlpba/or_0.025": 67.9,
    "jnlpba/cc_0.025": 67.8,
    f"{DUTCH}/none": 76.1,
    f"{DUTCH}/or_0.025": 76.2,
    f"{DUTCH}/cc_0.025": 76.4,
    f"{DUTCH}/or_0.05": 74.0,
}
POS = ("genia-pos", "conll2000")


def snakemake(folder: Path, *targets: str) -> Run:
    command = (sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-c", 2, "-q", "all")
    return run(*command, "--", *targets, cwd=folder)


def table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t")


def fitting_seconds(system: Path) -> float:
    instances, options = Instances.load(system / "stages/instances"), Options()

    def fit() -> None:
        for label in range(len(instances.kept) // 2):
            fit_label(instances, label, options.cost, options.tolerance)

    return timed(fit, time.process_time)[1]


def job_seconds(system: Path) -> float:
    return sum(table(record).s[0] for record in system.glob("benchmarks/fit_label*"))


def tokens_per_second(model: sie.Model) -> float:
    sentences = sentences_of(sie.read(corpus_file("jnlpba", "test")))
    model.predict(sentences[:10])
    return sum(map(len, sentences)) / seconds(lambda: model.predict(sentences))


def main(folder: Path) -> None:
    warm = folder / "warm"  # A run on other data compiles the kernels.
    warm.mkdir()
    snakemake(warm, "results/ncbi-disease/or_0.025/scores.tsv")
    whole = snakemake(folder, "results/jnlpba/or_0.025/scores.tsv")
    targets = [f"results/{name}/scores.tsv" for name in LEAST_F1]
    rest = snakemake(folder, *targets, *(f"results/pos/{name}/accuracy.tsv" for name in POS))
    peer = baseline(corpus_file("jnlpba", "train"), corpus_file("jnlpba", "test"), "lbfgs")

    results, rows = folder / "results", []
    for name, least in LEAST_F1.items():
        f1 = table(results / name / "scores.tsv").f1.iloc[-1]
        rows.append((f"F1, `{name}`", f"{f1:.1f}", f"at least {least}"))
    for name in POS:
        accuracy = table(results / f"pos/{name}/accuracy.tsv").iloc[0, -1]
        rows.append((f"POS accuracy, `{name}`", f"{accuracy:.1f}", "at least 97"))
    plain, filtered = results / "jnlpba/none", results / "jnlpba/or_0.025"
    rates = table(filtered / "filter.tsv").groupby("split")[["psi", "psi_positive"]].mean()
    rows += [
        ("Mean ψ, `train`", f"{rates.psi['train']:.3f}", "at least 0.78"),
        ("Mean ψ, `fitted`", f"{rates.psi['fitted']:.3f}", ""),
        ("Mean ψ⁺, `test`", f"{rates.psi_positive['test']:.4f}", "at most 0.0375"),
    ]
    import sklearn.svm  # noqa: F401 (its import is no part of fitting)

    for name, measure, target in [
        ("Fitting the SVMs, CPU time", fitting_seconds, "at least 3×"),
        ("The same as jobs, with start-up", job_seconds, ""),
    ]:
        fast, slow = measure(filtered), measure(plain)
        rows.append((name, f"{fast:.1f} s; `none` {slow:.1f} s ({slow / fast:.1f}×)", target))
    speed = tokens_per_second(sie.load(filtered / "model.sie"))
    rows += [
        (
            "The workflow from an empty `results/`",
            f"{whole.seconds:.1f} s",
            f"at most half of CRFsuite's `lbfgs` training, {peer['train_seconds']:.1f} s",
        ),
        (
            "Tagging with POS tags, tokens a second",
            f"{speed:,.0f}",
            f"at least twice CRFsuite's {peer['tokens_per_second']:,}",
        ),
        (
            "Largest job of all these runs",
            f"{max(whole.peak_mib, rest.peak_mib):.0f} MiB",
            "under 1,024 MiB",
        ),
    ]
    publish("filtering.md", "svm", ["Measure", "Result", "Target"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
