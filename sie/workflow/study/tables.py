"""The study's tables for one corpus, with the published figures beside ours.

The paired test against `none` is two-sided, and is not corrected for the number of comparisons.
Published times are from other hardware and SVM software, and the published baselines are the shared
tasks' own, so neither compares with ours.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from sie.scoring import compare
from sie.workflow.study.design import Design, system_name
from sie.workflow.study.runs import Runs
from sie.workflow.systems import System

SKEWNESS_CORPUS = "jnlpba"
"""The only corpus whose skewness the paper prints."""


@cache
def published(name: str) -> pd.DataFrame:
    """A table of Gliozzo, Giuliano and Rinaldi, "Instance Filtering for Entity Recognition"."""
    return pd.read_csv(Path(__file__).with_name(f"published-{name}.tsv"), sep="\t")


def published_scores(corpus: str) -> pd.DataFrame:
    table = published("scores")
    return table[table.corpus == corpus].drop(columns="corpus").set_index("system")


def scores(runs: Runs, design: Design) -> pd.DataFrame:
    """A row a system. ψ is the mean over the tasks, and `difference` is F1 less that of `none`."""
    rows = {}
    for system in design.systems:
        own = runs.scores(system)
        row = {"recall": own.micro.recall, "precision": own.micro.precision, "f1": own.micro.f1}
        row["f1_low"], row["f1_high"] = own.interval()
        row["training_seconds"], row["total_seconds"] = runs.seconds(system)
        for split in ("train", "fitted", "test"):
            is_svm = System.named(system).engine == "svm"
            row[f"psi_{split}"] = runs.rates(system, split).psi.mean() if is_svm else np.nan
        test = (np.nan,) * 4 if system == "none" else compare(own, runs.scores("none"))
        names = ("difference", "difference_low", "difference_high", "p_value")
        rows[system] = row | dict(zip(names, test, strict=True))
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("system")
    return table.join(published_scores(runs.corpus).add_prefix("published_"))


def skewness(runs: Runs, design: Design) -> pd.DataFrame:
    """ω on the training set by label, ε and metric: the mean of the two boundaries'."""
    printed = published("skewness").set_index(["label", "epsilon"]).stack()
    known = printed.to_dict() if runs.corpus == SKEWNESS_CORPUS else {}
    rows = []
    for epsilon in [0, *design.tolerances]:
        for metric in design.metrics:
            omega = runs.rates(system_name(metric, epsilon), "train").omega.to_numpy()
            for label, own in zip(runs.labels, omega.reshape(-1, 2).mean(axis=1), strict=True):
                rows.append(
                    (label, epsilon, metric, own, known.get((label, epsilon, metric), np.nan))
                )
    table = pd.DataFrame(rows, columns=["label", "epsilon", "metric", "omega", "published_omega"])
    return table.sort_values("label", kind="stable").set_index(["label", "epsilon", "metric"])


def cross_fitting(runs: Runs, design: Design) -> pd.DataFrame:
    """Each filter applied in-sample against cross-fitted, with a paired test of the two."""
    rows, printed = [], published_scores(runs.corpus).f1
    for system in design.filters(design.both_ways):
        crossed, in_sample = runs.scores(system), runs.scores(f"{system}_insample")
        test = compare(in_sample, crossed)
        own = (*crossed.micro[:3], *in_sample.micro[:3], test.difference, test.p_value)
        rows.append((system, *own, printed.get(system, np.nan)))
    measures = [
        f"{way}_{name}"
        for way in ("cross_fitted", "in_sample")
        for name in ("precision", "recall", "f1")
    ]
    columns = ["system", *measures, "difference", "p_value", "published_f1"]
    return pd.DataFrame(rows, columns=columns).set_index("system")


def curves(runs: Runs, design: Design, points: int = 300) -> pd.DataFrame:
    """Cross-validated ψ and ψ⁺ against θ, for the first tokens of the most frequent label.

    `epsilon` marks the thresholds that were chosen.
    """
    task, rows = int(np.argmax([len(positive) for positive in runs.counts.positive])), []
    for metric in design.metrics if design.tolerances else ():
        lists = runs.stop_lists(system_name(metric, design.tolerances[0]))
        curve = lists.scores(runs.counts, task).curve()
        finite = np.flatnonzero(np.isfinite(curve.theta))
        # The first and last of each small step in ψ draw the curve as well as all of its points.
        step = np.floor((curve.psi + curve.psi_positive)[finite] * points / 2)
        edges = (np.diff(step, prepend=-1) > 0) | (np.diff(step, append=np.inf) > 0)
        marks = [(at, np.nan) for at in finite[edges]]
        marks += [(np.argmax(curve.theta == curve.threshold(e)), e) for e in design.tolerances]
        for at, epsilon in sorted(marks, key=lambda mark: mark[0]):
            rates = (curve.theta[at], curve.psi[at], curve.psi_positive[at])
            rows.append((runs.labels[task // 2], metric, *rates, epsilon))
    columns = ["label", "metric", "theta", "psi", "psi_positive", "epsilon"]
    return pd.DataFrame(rows, columns=columns).set_index(["label", "metric"])
