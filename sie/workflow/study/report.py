"""Writes the study's page, and its tables and figures as files of their own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from sie.errors import SieError
from sie.report.figures import data_uri
from sie.report.page import render
from sie.support.files import PathLike, write_text
from sie.support.tsv import to_tsv
from sie.workflow.study import figures, tables
from sie.workflow.study.design import Design
from sie.workflow.study.runs import Runs

TABLES = (tables.scores, tables.skewness, tables.cross_fitting, tables.curves)


def write_report(
    page: PathLike, folder: PathLike, design: Design, pos_corpora: Mapping[str, str | None]
) -> None:
    """Reads the results that lie beside `page`. `pos_corpora` names each corpus's POS corpus."""
    if not pos_corpora:
        raise SieError("config: study: corpora: is empty. Name at least one corpus.")
    measured: dict[str, dict[str, pd.DataFrame]] = {table.__name__: {} for table in TABLES}
    sections = []
    for corpus, pos_corpus in pos_corpora.items():
        runs = Runs(Path(page).parent / corpus, pos_corpus)
        own = {table.__name__: table(runs, design) for table in TABLES}
        drawn = _figures(own, design)
        for name, table in own.items():
            measured[name][corpus] = table
        for name, figure in drawn.items():
            write_text(Path(folder, f"{corpus}_{name}.svg"), figure)
        sections.append(_section(runs, design, own, drawn))
    for name, parts in measured.items():
        table = pd.concat(parts, names=["corpus"]).reset_index()
        write_text(Path(folder, f"{name}.tsv"), to_tsv([table.columns, *table.to_numpy(object)]))
    write_text(page, render("sie.workflow.study", "study.html", design=design, sections=sections))


def _figures(own: dict[str, pd.DataFrame], design: Design) -> dict[str, str]:
    drawn = {"engines": figures.against_time(own["scores"], design)}
    if len(own["curves"]):
        drawn["epsilon"] = figures.against_epsilon(own["scores"], design)
        drawn["theta"] = figures.against_theta(own["curves"])
    if len(own["cross_fitting"]):
        drawn["cross_fitting"] = figures.cross_fitting(own["scores"], design)
    return drawn


def _section(
    runs: Runs, design: Design, own: dict[str, pd.DataFrame], drawn: dict[str, str]
) -> dict[str, Any]:
    printed = tables.published_scores(runs.corpus)
    return {
        "corpus": runs.corpus,
        "entities": len(runs.gold.spans),
        "published": len(printed) > 0,
        "best_f1": printed.f1.get("best published"),
        "figures": {name: data_uri(figure) for name, figure in drawn.items()},
        **{name: _rows(table) for name, table in own.items()},
        "scores": _rows(own["scores"].loc[design.compared]),
    }


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows for the template, with None for a missing figure."""
    table = table.reset_index()
    return table.astype(object).where(table.notna(), None).to_dict("records")
