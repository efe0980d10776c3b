"""Runs the whole study, and gives its main rows beside the paper's.

Usage: study.py [FOLDER]. The results stay in FOLDER, which must be new, if one is given.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import SIE, publish, run

CORPORA = {"jnlpba": "JNLPBA", "conll2002-nl-traindev": "Dutch", "wikiwars": "WikiWars"}
SYSTEMS = ("none", "ic_0.025", "cc_0.025", "or_0.025", "or_0.05")


def beside(row: pd.Series, name: str, form: str) -> str:
    ours, theirs = row[name], row[f"published_{name}"]
    return f"{ours:{form}}" if pd.isna(theirs) else f"{ours:{form}} ({theirs:{form}})"


def main(folder: Path) -> None:
    run(*SIE, "run", "study", "--cores", 2, "--quiet", "all", cwd=folder)
    scores, in_sample = (
        pd.read_csv(folder / f"results/study/{name}.tsv", sep="\t", index_col=["corpus", "system"])
        for name in ("scores", "cross_fitting")
    )
    rows = [
        [
            f"`{system}`",
            beside(scores.loc["jnlpba", system], "psi_train", ".3f"),
            f"{scores.total_seconds['jnlpba', system]:.0f}",
            *(beside(scores.loc[corpus, system], "f1", ".1f") for corpus in CORPORA),
        ]
        for system in SYSTEMS
    ]
    collapsed = (f"{in_sample.in_sample_f1[corpus, SYSTEMS[-1]]:.1f}" for corpus in CORPORA)
    rows.append([f"`{SYSTEMS[-1]}_insample`", "", "", *collapsed])
    publish("study", ["System", "ψ", "Seconds", *CORPORA.values()], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(sys.argv[1] if sys.argv[1:] else Path(temporary, "study"))
        work.mkdir(parents=True)
        main(work)
