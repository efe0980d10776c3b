"""Runs the whole study, and writes the tables in docs/study.md.

Usage: study.py [FOLDER]. The results stay in FOLDER, which must be new, if one is given.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import yaml
from common import ROOT, baseline, corpus_file, publish
from svm import snakemake, table

import sie
from sie.data.corpus import Corpus
from sie.workflow.prepared import load_examples
from sie.workflow.study.design import Design


def beside(row: pd.Series, name: str, digits: int) -> str:
    ours, theirs = (f"{row[key]:.{digits}f}" for key in (name, f"published_{name}"))
    return "" if ours == "nan" else ours if theirs == "nan" else f"{ours} ({theirs})"


def crfsuite_on_wikiwars(results: Path) -> float:
    """The better F1 of its two trainers, on the tokens that `joint` learnt from and tagged."""
    data, files = results / "wikiwars/data", (results / "train.conll", results / "test.conll")
    tagged = Corpus.load(results / "wikiwars/joint/stages/predictions.corpus")
    sie.write(Corpus.from_tokens(*load_examples(data / "train.examples")), files[0])
    sie.write(replace(tagged, spans=Corpus.load(data / "test.corpus").spans), files[1])
    return max(baseline(*files, algorithm)["f1"] for algorithm in ("ap", "lbfgs"))


def main(folder: Path) -> None:
    design = Design(**yaml.safe_load((ROOT / "config.yaml").read_bytes())["study"])
    systems = ["none", *design.filters(design.metrics)]
    runs = [f"results/{name}/{system}/scores.tsv" for name in design.corpora for system in systems]
    seconds = snakemake(folder, *runs).seconds
    peer = baseline(corpus_file("jnlpba", "train"), corpus_file("jnlpba", "test"), "lbfgs")
    snakemake(folder, "study")

    scores = table(folder / "results/study/scores.tsv").set_index(["corpus", "system"])
    in_sample = table(folder / "results/study/cross_fitting.tsv").set_index(["corpus", "system"])
    measures = {"psi_train": 3, "psi_test": 3, "recall": 1, "precision": 1, "f1": 1}
    rows = [
        [
            corpus * (system == "none"),
            f"`{system}`",
            *(beside(row, name, digits) for name, digits in measures.items()),
            in_sample.in_sample_f1.map("{:.1f}".format).get((corpus, system), ""),
            f"{row.total_seconds:.0f}",
        ]
        for (corpus, system), row in scores.iterrows()
        if system in design.compared
    ]
    header = ["Corpus", "System", "ψ train", "ψ test", "Recall", "Precision", "F1"]
    publish("study.md", "replication", [*header, "F1 in-sample", "Time (s)"], rows)

    f1, unit = scores.f1["wikiwars"], peer["train_seconds"]
    rows = [
        [
            f"The {len(runs)} `svm` runs from an empty `results/`",
            f"{seconds:.0f} s ({seconds / unit:.1f}×)",
            f"at most 6× CRFsuite's `lbfgs` training on JNLPBA, {unit:.0f} s",
        ],
        ["WikiWars F1, `or_0.01`", f"{f1['or_0.01']:.1f}", f"within 1 of `none`, {f1['none']:.1f}"],
        [
            "WikiWars F1, `joint`",
            f"{f1['joint']:.1f}",
            f"above CRFsuite on the same tokens, {crfsuite_on_wikiwars(folder / 'results'):.1f}",
        ],
    ]
    publish("study.md", "targets", ["Measure", "Result", "Target"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(sys.argv[1] if sys.argv[1:] else Path(temporary, "study"))
        work.mkdir(parents=True)
        main(work)
