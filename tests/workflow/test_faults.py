"""After each fault nothing looks finished that is not, and a rerun gives the undisturbed result."""

import os
import shlex
import shutil
import signal
import subprocess

import pytest

from sie.workflow.catalogue import File

SVM = "results/mine/or_0.025/scores.tsv"
JOINT = "results/mine/joint/scores.tsv"
TAGGED = "results/collections/texts.jsonl"

# Loaded by every Python of a run. A job whose script is not yet in killed.txt kills Snakemake and
# all its jobs, at the moment when its first output is half written.
KILLER = """
import os, pathlib, signal, sys

def watch(event, args):
    if event == "os.rename" and "results" in pathlib.Path(args[1]).parts:
        script, killed = pathlib.Path(sys.argv[-1]).stem, pathlib.Path("killed.txt")
        if script not in killed.read_text().split():
            killed.write_text(f"{killed.read_text()} {script}")
            if os.path.isfile(args[0]):
                os.truncate(args[0], os.path.getsize(args[0]) // 2)
            os.killpg(0, signal.SIGKILL)

if {"sie.workflow.job", "sie.workflow.forking.server"} & {*sys.orig_argv}:
    sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, project_in, small_corpus, demo):
    folder = tmp_path_factory.mktemp("undisturbed")
    texts = {"model": "results/mine/joint/model.sie", "input": str(demo / "texts")}
    project = project_in(folder, {**small_corpus(folder), "collections": {"texts": texts}})
    project.run(SVM, JOINT, TAGGED)
    return project


@pytest.fixture
def work(undisturbed, project, small_corpus):
    made = project(**undisturbed.config)
    small_corpus(made.folder)
    return made


@pytest.fixture
def public(work, server):
    """The same corpus, to be downloaded."""
    files = [(f"{split}.conll", split) for split in ("train", "test")]
    rows = [server.offer(name, (work / name).read_bytes(), split) for name, split in files]
    (work / "catalogue.tsv").write_text("".join("\t".join(r) + "\n" for r in [File._fields, *rows]))
    work.environment["no_proxy"] = "127.0.0.1"
    work.configure(
        catalogue="catalogue.tsv", corpora={"mine": {"catalogue": "public", "pos": "words"}}
    )
    return work


def assert_same(work, undisturbed, *targets):
    for target in targets:
        assert (work / target).read_bytes() == (undisturbed / target).read_bytes()


def test_a_kill_in_each_kind_of_stage_loses_nothing(public, undisturbed, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(KILLER)
    (public / "killed.txt").touch()
    public.environment["PYTHONPATH"] = str(tmp_path)
    for _ in range(20):
        # A kill leaves Snakemake's lock behind, and one core keeps the kills apart.
        process = public.start(SVM, JOINT, TAGGED, "--nolock", "--cores", "1")
        output = process.communicate()[0]
        if process.returncode != -signal.SIGKILL:
            break
    assert process.returncode == 0, output
    assert set((public / "killed.txt").read_text().split()) >= {
        *("download", "convert_training", "convert", "train_pos", "tag_pos", "count_words"),
        *("choose_stop_lists", "filter_training", "filter_test", "extract_features", "fit_label"),
        *("assemble_svm", "train", "tag", "evaluate"),
        *("split_collection", "tag_shard", "join_shards"),
    }
    assert_same(public, undisturbed, SVM, JOINT, TAGGED)


def test_a_download_that_is_cut_short_or_altered_is_made_again(public, server, undisturbed):
    good, server.cut = server.files["test.conll"], True
    assert "download of train.conll failed" in public.run(JOINT, fails=True)
    server.files["test.conll"], server.cut = good.lower(), False
    assert "test.conll has the wrong checksum" in public.run(JOINT, fails=True)
    assert not (public / "results/catalogue/public").exists()
    server.files["test.conll"] = good
    public.run(JOINT)
    assert_same(public, undisturbed, JOINT)


def test_a_full_disk_leaves_nothing_half_written(work, undisturbed):
    unshare = ["unshare", "--map-root-user", "--mount"]
    (work / "results").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=200k", "none", "results"]
    if not shutil.which("unshare") or subprocess.call([*unshare, *mount], cwd=work.folder):
        pytest.skip("needs a mount namespace, for a small disk")
    script = f"""{shlex.join(mount)}
        ! "$@" && cp -r results full && mount -o remount,size=100m results &&
        "$@" && cp -r results roomy"""
    work.prefix = [*unshare, "sh", "-c", script, "sh"]
    assert "No space left on device" in work.run(JOINT)
    for path in (work / "full").rglob("*"):
        if path.is_file() and path.parent.name not in ("logs", "benchmarks"):
            whole = undisturbed / "results" / path.relative_to(work / "full")
            assert path.read_bytes() == whole.read_bytes()
    assert (work / "roomy/mine/joint/scores.tsv").read_bytes() == (undisturbed / JOINT).read_bytes()


def test_parallel_jobs_compile_for_the_first_time_from_a_read_only_install(
    work, undisturbed, copy_of_the_code, tmp_path
):
    work.home = copy_of_the_code(tmp_path / "read only", kernels=False)
    work.environment["XDG_CACHE_HOME"] = str(tmp_path / "user cache")
    work.environment.pop("NUMBA_CACHE_DIR", None)
    if os.geteuid() == 0:  # Root writes anywhere, unless it gives that up.
        work.prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    subprocess.run(["chmod", "-R", "a-w", work.home], check=True)
    try:
        work.run(SVM, "--cores", "8")
        assert not list(work.home.rglob("*.kernel"))
        assert list((tmp_path / "user cache").rglob("*.kernel"))
        assert_same(work, undisturbed, SVM)
        work.run(SVM, "--cores", "8", "--forceall")  # from the cache that the jobs wrote at once
        assert_same(work, undisturbed, SVM)
    finally:
        subprocess.run(["chmod", "-R", "u+w", work.home], check=True)
