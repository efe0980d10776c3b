"""A change reruns the stages that depend on it and no others, as Snakemake itself decides."""

import os
import shutil
from contextlib import contextmanager

import pytest

SVM, JOINT = "results/mine/or_0.025/scores.tsv", "results/mine/joint/scores.tsv"
SCORING = {"tag", "evaluate"}
FITTING = {"fit_label", "assemble_svm", *SCORING}
FEATURES = {"extract_features", *FITTING}
FILTERING = {"choose_stop_lists", "filter_training", "filter_test", *FEATURES}
FIRST_AND_LAST = {"convert_training", "convert", "train_pos", "train", "assemble_svm", *SCORING}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, project_in, copy_of_the_code, small_corpus):
    folder = tmp_path_factory.mktemp("staleness")
    config = small_corpus(folder / "work")
    (folder / "work/places.txt").write_text("Leeds\n")
    config["corpora"]["mine"]["gazetteers"] = {"PLACE": "places.txt"}
    project = project_in(folder / "work", config, copy_of_the_code(folder / "code"))
    project.environment["PYTHONPATH"] = str(project.home)
    project.run(SVM, JOINT)
    return project


@pytest.fixture
def work(finished):
    yield finished
    finished.configure()


@pytest.fixture
def copy(finished, project_in, tmp_path):
    shutil.copytree(finished.folder, tmp_path / "copy")
    project = project_in(tmp_path / "copy", finished.config, finished.home)
    project.environment["PYTHONPATH"] = str(project.home)
    return project


def stale(project, *args):
    return set(project.jobs("--dry-run", *(args or (SVM, JOINT))))


@contextmanager
def edited(path, change):
    """Other content under a modification time that is older than any result."""
    before, status = path.read_text(), path.stat()
    path.write_text(change(before))
    assert path.read_text() != before
    os.utime(path, (1e9, 1e9))
    try:
        yield
    finally:
        path.write_text(before)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_newer_times_and_unused_scripts_rerun_nothing(work):
    (work / "train.conll").touch()
    (work.home / "workflow/scripts/fit_label.py").touch()
    with edited(work.home / "workflow/scripts/study.py", lambda text: f"{text}\nEDITED = True\n"):
        assert stale(work) == set()


def test_a_new_epsilon_reuses_pos_tags_and_counts(work):
    assert stale(work, "results/mine/or_0.01/scores.tsv") == FILTERING


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"svm": {"cost": "1e-2"}}, FITTING),
        ({"svm": {"margin": 0.25}}, {"assemble_svm", *SCORING}),
        ({"svm": {"folds": 3}}, {"count_words", *FILTERING}),
        ({"vectors": "other/vectors"}, {"train", *SCORING}),
        ({"cut": {"test": 0.5}, "adaboost": {"depth": 2}}, set()),
    ],
)
def test_a_setting_reruns_the_stages_that_read_it(work, change, expected):
    work.configure(**change)
    assert stale(work) == expected


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("test.conll", {"convert", "filter_test", *SCORING}),
        ("pos.tsv", {"train_pos", "tag_pos", *FEATURES}),
        ("places.txt", {"train", *SCORING}),
    ],
)
def test_an_input_with_an_older_time_reruns_the_stages_that_read_it(work, file, expected):
    with edited(work / file, lambda text: text.replace("e", "a")):
        assert stale(work) == expected


def test_an_edit_to_a_script_reruns_its_stage(work):
    with edited(work.home / "workflow/scripts/extract_features.py", lambda text: f"{text}\n"):
        assert stale(work) == FEATURES


def test_an_edit_to_the_package_reruns_everything(work):
    with edited(work.home / "sie/kernels/simd.py", lambda text: f"{text}\nEDITED = True\n"):
        assert stale(work) >= FIRST_AND_LAST


@pytest.mark.parametrize("library", ["numpy", "numba", "scikit_learn", "onnxruntime"])
def test_an_upgrade_of_a_library_reruns_everything(copy, tmp_path, library):
    assert stale(copy) == set()
    record = tmp_path / "upgrade" / f"{library}-999.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {library}\nVersion: 999.0\n")
    copy.environment["PYTHONPATH"] += os.pathsep + str(record.parent)
    assert stale(copy) >= FIRST_AND_LAST


def test_a_new_revision_of_a_hub_model_retrains_what_uses_it(copy):
    pytest.importorskip("huggingface_hub")

    def downloaded(commit):
        model = copy / "hub/models--some--vectors"
        for file, text in {f"snapshots/{commit}/config.json": "{}", "refs/main": commit}.items():
            (model / file).parent.mkdir(parents=True, exist_ok=True)
            (model / file).write_text(text)

    downloaded("a" * 40)
    copy.configure(vectors="some/vectors")
    copy.run("--touch", JOINT)  # Records the settings, and spares the test a real model.
    assert stale(copy) == set()
    downloaded("b" * 40)
    assert stale(copy) == {"train", *SCORING}


def test_new_labels_in_an_older_file_reach_the_scores(copy):
    with edited(copy / "train.conll", lambda text: text.replace("\nthe\tO", "\nthe\tB-a/{b}$*")):
        assert copy.jobs(SVM).count("fit_label") == 3
        assert "\na/{b}$*\t" in (copy / SVM).read_text()
        assert stale(copy, SVM) == set()


@pytest.mark.parametrize(
    "lost", [".snakemake", "results/mine/data", "results/mine/or_0.025/stages"]
)
def test_a_setting_is_noticed_after_a_folder_was_deleted(copy, lost):
    shutil.rmtree(copy / lost)
    copy.configure(svm={"cost": 0.01})
    assert stale(copy, SVM) >= {"assemble_svm", *SCORING}
