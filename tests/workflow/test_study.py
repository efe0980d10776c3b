import io
import xml.etree.ElementTree as ET

import pandas as pd
import pytest

from sie.workflow.study.design import Design

HOSTILE = "=<b>$x$"
SYSTEMS = ["none", "or_0.025", "baseline", "or_0.025_insample"]


@pytest.fixture(scope="module")
def study(tmp_path_factory, project_in, demo):
    """A user's own small corpus of one label, under a name that has published figures."""
    folder = tmp_path_factory.mktemp("study")
    for split in ("train", "test"):
        rows = [line.split() for line in (demo / f"{split}.conll").read_text().splitlines()]
        tags = {"B-PERSON": f"B-{HOSTILE}", "I-PERSON": f"I-{HOSTILE}"}
        lines = [f"{row[0]} {tags.get(row[-1], 'O')}\n" if row else "\n" for row in rows]
        (folder / f"{split}.conll").write_text("".join(lines))
    corpus = {"train": "train.conll", "test": "test.conll", "pos": "none"}
    design = {"corpora": ["tern2004"], "metrics": ["or"], "epsilons": [0.025]}
    config = {"corpora": {"tern2004": corpus}, "study": design | {"engines": ["baseline"]}}
    project = project_in(folder, config)
    project.run("study")
    return project


def table(project, path):
    return pd.read_csv(project / f"results/{path}.tsv", sep="\t")


def test_the_default_design_has_ten_svm_runs_and_plain_names():
    design = Design(["c"], ["ic", "cc", "or"], [0.05, 0, 0.00001, 0.01], ["or"], ["joint", "none"])
    assert len(design.compared) == 11
    assert design.systems[-3:] == [f"or_{e}_insample" for e in ("0.00001", "0.01", "0.05")]


def test_the_scores_are_the_runs_own_with_the_published_ones_beside(study):
    scores = table(study, "study/scores").set_index("system")
    assert scores.index.tolist() == SYSTEMS
    for system, row in scores.iterrows():
        own = table(study, f"tern2004/{system}/scores").f1.iloc[-1]
        assert row.f1_low <= row.f1 == pytest.approx(own, abs=0.006)
    assert scores.published_f1["or_0.025"] == 71.2
    assert scores.difference["baseline"] == pytest.approx(
        scores.f1["baseline"] - scores.f1["none"], abs=0.001
    )


def test_a_time_counts_the_stages_that_systems_share(study):
    results = study / "results/tern2004"
    records = [*results.glob("data/benchmarks/*"), *results.glob("or_0.025/benchmarks/*")]
    expected = sum(pd.read_csv(record, sep="\t").s[0] for record in records)
    row = table(study, "study/scores").set_index("system").loc["or_0.025"]
    assert row.training_seconds < row.total_seconds == pytest.approx(expected, abs=0.001)


def test_labels_stay_text_in_tables_and_figures_are_svg(study):
    assert set(table(study, "study/skewness").label) == {f"'{HOSTILE}"}
    figures = sorted((study / "results/study").glob("*.svg"))
    assert [ET.parse(io.BytesIO(f.read_bytes())).getroot().tag[-3:] for f in figures] == ["svg"] * 4


def test_the_page_shows_every_figure_in_a_browser(study, browser):
    browser.get((study / "results/report.html").as_uri())
    widths = browser.execute_script("return [...document.images].map(i => i.naturalWidth)")
    assert len(widths) == 4 and min(widths) > 0
    assert HOSTILE in browser.find_element("css selector", ".skewness").text
    assert "(71.2)" in browser.find_element("css selector", ".scores").text
    assert browser.get_log("browser") == []


def test_auto_filters_with_the_epsilon_that_it_chose(study):
    study.configure(auto={"epsilons": [0.001, 0.025], "within": 100})
    study.run("results/tern2004/or_auto/filter.tsv")
    assert table(study, "tern2004/or_auto/epsilon").chosen.tolist() == ["no", "yes"]
    assert table(study, "tern2004/or_auto/filter").equals(table(study, "tern2004/or_0.025/filter"))


def test_a_misspelt_corpus_is_named(project):
    assert "'jnlbpa'" in project(study={"corpora": ["jnlbpa"]}).run("study", fails=True)
