import io
import socket
import tarfile
import zipfile

import pytest

from sie import SieError
from sie.workflow import catalogue
from sie.workflow.catalogue import File
from sie.workflow.download import collect

DATA = b"Paris\tB-LOC\n" * 100


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIE_CORPORA", str(tmp_path / "offered"))


@pytest.fixture
def file(server):
    return File(*server.offer("train.conll", DATA))


def written(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def put(path, data):
    path.parent.mkdir(parents=True)
    path.write_bytes(data)


def test_a_file_is_downloaded_once(file, server, tmp_path):
    collect([file], "first")
    collect([file], "second")
    assert (tmp_path / "second/train.conll").read_bytes() == DATA
    assert server.requests == ["/train.conll"]


@pytest.mark.parametrize(
    ("offered", "downloads"), [(DATA, 0), (b"other", 1)], ids=["right", "wrong"]
)
def test_sie_corpora_serves_if_its_checksum_is_right(file, server, tmp_path, offered, downloads):
    put(tmp_path / "offered/public/train.conll", offered)
    collect([file], "out")
    assert (tmp_path / "out/train.conll").read_bytes() == DATA
    assert len(server.requests) == downloads


def test_only_the_named_member_leaves_an_archive(file, server, tmp_path):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, data in [("README", b"no"), ("my.train.conll", b"no"), ("./train.conll", DATA)]:
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    url = File(*server.offer("all.tar.gz", packed.getvalue())).url
    collect([file._replace(url=url, archive_member="train.conll")], "out")
    assert written(tmp_path) == ["out/train.conll", "resources/public/train.conll"]
    assert (tmp_path / "out/train.conll").read_bytes() == DATA


def test_a_member_of_a_zip_archive_is_downloaded(file, server, tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("all/my.train.conll", b"no")
        archive.writestr("all/train.conll", DATA)
    zipped = file._replace(url=File(*server.offer("all.zip", packed.getvalue())).url)
    with pytest.raises(SieError, match="download of train.conll failed"):
        collect([zipped._replace(archive_member="all/test.conll")], "out")
    collect([zipped._replace(archive_member="all/train.conll")], "out")
    assert (tmp_path / "out/train.conll").read_bytes() == DATA


@pytest.mark.parametrize("fault", ["cut short", "altered", "gone", "no archive"])
def test_a_bad_download_leaves_nothing_and_says_where_to_put_the_file(
    file, server, tmp_path, fault
):
    server.cut = fault == "cut short"
    server.files["train.conll"] = {"altered": DATA.lower(), "gone": b""}.get(fault, DATA)
    with pytest.raises(SieError, match=f"put it at {tmp_path}/resources/public/train.conll"):
        collect([file._replace(archive_member="x" * (fault == "no archive"))], "out")
    assert written(tmp_path) == []


def test_without_a_network_the_error_says_which_file_to_put_where(file):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/train.conll"
        with pytest.raises(SieError, match=f"get {url} yourself.*resources/public/train.conll"):
            collect([file._replace(url=url)], "out")


def test_a_wrong_copy_of_the_users_is_refused_and_kept(file, tmp_path):
    put(tmp_path / "resources/public/train.conll", b"mine")
    with pytest.raises(SieError, match="SHA-256"):
        collect([file], "out")
    assert (tmp_path / "resources/public/train.conll").read_bytes() == b"mine"


def test_the_catalogue_splits_wikiwars_by_article():
    splits = [file.split for file in catalogue.files("wikiwars")]
    assert [splits.count(split) for split in ("train", "dev", "test")] == [14, 3, 5]
