"""The study's figures for one corpus, as SVG."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from sie.report.figures import COLOURS, svg
from sie.workflow.study.design import Design, system_name
from sie.workflow.systems import System

METRICS = {"or": (COLOURS[0], "o"), "cc": (COLOURS[1], "s"), "ic": (COLOURS[2], "^")}
ENGINES = {"joint": (COLOURS[3], "D"), "adaboost": (COLOURS[4], "P"), "baseline": (COLOURS[5], "X")}
GREY = COLOURS[6]


def against_epsilon(scores: pd.DataFrame, design: Design) -> str:
    """ψ on training and test data, total time and F1: a line a metric, dotted where published."""
    panels = {
        "psi_train": "ψ on training data",
        "psi_test": "ψ on test data",
        "total_seconds": "Total time (s)",
        "f1": "F1",
    }

    def draw(figure: Figure) -> None:
        for axes, (column, title) in zip(figure.subplots(1, 4), panels.items(), strict=True):
            for metric in design.metrics:
                colour, marker = METRICS[metric]
                line = _by_epsilon(scores, design, metric)
                axes.plot(line[column], color=colour, marker=marker, label=metric, clip_on=False)
                if (theirs := line.get(f"published_{column}")) is not None and theirs.notna().any():
                    axes.plot(theirs, ":", color=colour, label=f"{metric}, published")
            _epsilon_axis(axes, design, title)
            if column != "f1":
                axes.set_ylim(0, 1 if column.startswith("psi") else None)
        _legend(figure, axes)

    return svg(draw, (11, 3.3))


def against_theta(curves: pd.DataFrame) -> str:
    """ψ and ψ⁺ against θ, a panel a metric, with the chosen thresholds."""

    def draw(figure: Figure) -> None:
        groups = curves.groupby("metric", sort=False)
        for axes, (metric, curve) in zip(_panels(figure, len(groups)), groups, strict=True):
            axes.plot(curve.theta, curve.psi, color=COLOURS[0], label="ψ")
            axes.plot(curve.theta, curve.psi_positive, color=COLOURS[1], label="ψ⁺")
            chosen = curve[curve.epsilon.notna()]
            axes.plot(chosen.theta, chosen.psi, "o", color=GREY, ms=4, label="θ chosen for each ε")
            if metric == "cc":  # A few very frequent words lie far out on both sides.
                axes.set_xscale("symlog", linthresh=1)
                axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
            axes.set(title=metric, xlabel="θ", ylim=(-0.02, 1.02))
        figure.axes[0].set_ylabel("Share of tokens removed")
        _legend(figure, axes)

    return svg(draw, (11, 3.3))


def cross_fitting(scores: pd.DataFrame, design: Design) -> str:
    """F1 against ε with cross-fitted and with in-sample filtering, a panel a metric."""

    def draw(figure: Figure) -> None:
        metrics = design.both_ways
        for axes, metric in zip(_panels(figure, len(metrics)), metrics, strict=True):
            crossed = _by_epsilon(scores, design, metric)
            in_sample = _by_epsilon(scores, design, metric, "_insample")
            axes.plot(crossed.f1, "o-", label="cross-fitted")
            axes.plot(in_sample.f1, "s-", label="in-sample")
            if crossed.published_f1.notna().any():
                axes.plot(crossed.published_f1, ".:", color=GREY, label="published")
            _epsilon_axis(axes, design, metric)
        figure.axes[0].set_ylabel("F1")
        _legend(figure, axes)

    return svg(draw, (8, 3.3))


def against_time(scores: pd.DataFrame, design: Design) -> str:
    """F1 with its interval against training time. A larger mark is a larger ε."""
    shown = scores.loc[design.compared]
    # Systems far behind get a strip of their own, so that the others can be told apart.
    behind = shown.f1_high < shown.f1_low["none"] - 10

    def draw(figure: Figure) -> None:
        heights = [4, 1] if behind.any() else [1]
        panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
        for name, row in shown.iterrows():
            axes, system = panels[int(behind[name]), 0], System.named(name)
            look = ENGINES.get(system.engine) or METRICS.get(str(system.filter), (GREY, "*"))
            rank = np.searchsorted(design.tolerances, system.epsilon or np.inf)
            size = 4 + 6 * rank / max(len(design.tolerances), 1)
            axes.vlines(row.training_seconds, row.f1_low, row.f1_high, look[0], alpha=0.5)
            axes.plot(row.training_seconds, row.f1, look[1], color=look[0], ms=size, label=name)
            axes.set_ylabel("F1")
        axes = panels[-1, 0]
        axes.set(xscale="log", xlabel="Training time (s)")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
        axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        figure.legend(loc="outside right upper", ncols=1 + len(shown) // 20)

    return svg(draw, (9, 4.6))


def _by_epsilon(
    scores: pd.DataFrame, design: Design, metric: str, suffix: str = ""
) -> pd.DataFrame:
    names = ["none", *(system_name(metric, epsilon) + suffix for epsilon in design.tolerances)]
    return scores.loc[names].set_axis([0, *design.tolerances])


def _panels(figure: Figure, count: int) -> list[Axes]:
    return list(figure.subplots(1, count, sharey=True, squeeze=False)[0])


def _epsilon_axis(axes: Axes, design: Design, title: str) -> None:
    if len(design.tolerances) < 5:
        axes.set_xticks([0, *design.tolerances])
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.set(title=title, xlabel="ε")


def _legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=6)
