"""The workflow from end to end, beside the library and the command line."""

import json
import subprocess
import sys

import pytest

import sie
from sie.workflow import init


@pytest.fixture(scope="module")
def finished(tmp_path_factory, project_in, small_corpus, demo):
    folder = tmp_path_factory.mktemp("runs")
    config = small_corpus(folder)
    config["corpora"]["raw"] = {"train": str(demo / "train.jsonl")}
    project = project_in(folder, config)
    systems = ["mine/cc_0.05", "mine/baseline", "raw/joint"]
    extras = ["results/raw/data/train.jsonl", "results/raw/data/test.jsonl"]
    project.run(
        *(f"results/{s}/scores.tsv" for s in systems), *extras, "results/pos/words/accuracy.tsv"
    )
    return project


@pytest.mark.parametrize(
    ("system", "data", "options"),
    [
        ("mine/cc_0.05", "{}.conll", {"filter": "cc", "epsilon": 0.05, "pos_corpus": "pos.tsv"}),
        ("mine/baseline", "{}.conll", {"engine": "baseline"}),
        ("raw/joint", "results/raw/data/{}.jsonl", {"engine": "joint"}),
    ],
)
def test_the_library_gives_the_same_model_and_scores(finished, monkeypatch, system, data, options):
    monkeypatch.chdir(finished.folder)
    results = finished / "results" / system
    sie.train(data.format("train"), **{"engine": "svm", **options}).save("library.sie")
    assert (finished / "library.sie").read_bytes() == (results / "model.sie").read_bytes()
    scores = sie.load(results / "model.sie").evaluate(sie.read(data.format("test")))
    assert scores.to_tsv() == (results / "scores.tsv").read_text()
    assert scores.as_dict() == json.loads((results / "scores.json").read_text())
    assert len(sie.read(results / "predictions.conll").spans) == scores.micro.predicted > 0


def test_the_stages_leave_readable_files(finished):
    results = finished / "results"
    assert "\tE-PERSON\n" in (results / "mine/data/train.iobe").read_text()
    assert "\nthe\t" in (results / "mine/cc_0.05/stop_lists/0_begin.tsv").read_text()
    assert "\nPLACE\tend\ttest\t" in (results / "mine/cc_0.05/filter.tsv").read_text()
    assert float((results / "pos/words/accuracy.tsv").read_text().split()[-1]) > 95


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["results/dmeo/joint/scores.tsv"], "There is no corpus 'dmeo'. Did you mean 'demo'?"),
        (["results/demo/joint/score.tsv"], "results/demo/joint/score.tsv"),
        (["--config", "svm={cots: 1}"], "no option 'cots'. Did you mean 'cost'?"),
    ],
)
def test_a_misspelt_target_or_key_is_named(project, args, message):
    output = project().run(*args, fails=True)
    assert message in output
    assert "Traceback" not in output


def test_several_checkpoints_can_be_targets_of_a_first_run(project, small_corpus):
    work = project()
    small_corpus(work.folder)
    work.configure(corpora={name: {"train": "train.conll"} for name in ("one", "two")})
    targets = ("results/one/data/train.iobe", "results/two/data/train.iobe")
    assert work.jobs("-n", *targets) == ["convert_training"] * 2


def test_a_failed_job_retries_with_more_memory_and_points_to_the_log_with_its_error(project):
    work = project(corpora={"bad": {"train": "bad.conll", "test": "bad.conll"}})
    (work / "bad.conll").write_text("In\tO\nParis\tB-LOC\nnow\n\nRome\tB-LOC\n")
    output = work.run("results/bad/joint/model.sie", "--retries", "1", fails=True)
    assert "mem_mb=600," in output and "mem_mb=1200," in output
    log = "results/bad/data/logs/convert_train.log"
    assert (work / log).read_text().startswith("Error: bad.conll:3: ")
    assert f"log: {log} (check log" in output
    assert not list(work.folder.glob("results/bad/data/train.*"))


def test_sie_run_works_in_a_folder_from_sie_init(tmp_path):
    config = init(tmp_path / "new")
    config.write_text(config.read_text().replace("joint, or_0.025, ", ""))
    subprocess.run([sys.executable, "-m", "sie", "run"], cwd=config.parent, check=True)
    assert "\nmicro\t" in (config.parent / "results/demo/baseline/scores.tsv").read_text()
    with pytest.raises(sie.SieError, match="exists already"):
        init(config.parent)


def test_jnlpba_reaches_the_published_score_from_the_published_files(project, corpora):
    from sie.workflow import catalogue

    files = [*catalogue.files("jnlpba"), *catalogue.files("genia-pos")]
    work = project(catalogue="offline.tsv")
    rows = [catalogue.File._fields, *(file._replace(url="none") for file in files)]
    (work / "offline.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    work.environment["SIE_CORPORA"] = str(corpora)
    work.run("results/jnlpba/or_0.025/scores.tsv")
    *_, f1, support = (work / "results/jnlpba/or_0.025/scores.tsv").read_text().split()
    assert float(f1) >= 67.9
    assert support == "8662"
