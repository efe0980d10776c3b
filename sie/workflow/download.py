"""Fetches the catalogue's files, and checks each against its SHA-256."""

import hashlib
import logging
import os
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sie.errors import SieError
from sie.support.files import PathLike, writing
from sie.workflow.catalogue import File

log = logging.getLogger(__name__)

TIMEOUT = (4, 30)
"""Seconds to wait for a connection, and for more data."""


def collect(files: Sequence[File], folder: PathLike, store: PathLike = "resources") -> None:
    """Puts a checked copy of each file in `folder`.

    It comes from `SIE_CORPORA` or `store`, and is downloaded into `store` if neither has it.
    """
    for file in files:
        with writing(Path(folder) / file.file) as copy:
            copy.write(_obtain(file, Path(store) / file.corpus / file.file))


def _obtain(file: File, kept: Path) -> bytes:
    if corpora := os.environ.get("SIE_CORPORA"):
        offered = Path(corpora) / file.corpus / file.file
        if offered.is_file():
            if _matches(data := offered.read_bytes(), file):
                return data
            log.warning(f"{offered}: has the wrong checksum, so it is not used.")
    if kept.is_file():  # It may be the user's only copy, so it is never replaced.
        if _matches(data := kept.read_bytes(), file):
            return data
        raise SieError(f"{kept}: its SHA-256 is not {file.sha256}. Move it away to download it.")
    data = _download(file, kept)
    with writing(kept) as copy:
        copy.write(data)
    return data


def _download(file: File, kept: Path) -> bytes:
    import pooch
    from requests import RequestException

    source = f"{file.archive_member} from {file.url}" if file.archive_member else file.url
    remedy = f"Try again, or get {source} yourself and put it at {kept.absolute()}."
    with tempfile.TemporaryFile() as received:
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT, chunk_size=1 << 16)(file.url, received, None)
            received.seek(0)
            if file.archive_member:
                with tarfile.open(fileobj=received) as archive:
                    data = _member(archive, file.archive_member)
            else:
                data = received.read()
        except (RequestException, tarfile.TarError, EOFError) as error:
            cause = type(error).__name__
            raise SieError(f"The download of {file.file} failed ({cause}). {remedy}") from error
    if not _matches(data, file):
        raise SieError(f"The download of {file.file} has the wrong checksum. {remedy}")
    return data


def _member(archive: tarfile.TarFile, name: str) -> bytes:
    """Reads one member into memory, so no name in the archive decides where anything is written."""
    for member in archive:
        if member.isfile() and f"/{member.name}".endswith(f"/{name}"):
            return archive.extractfile(member).read()  # type: ignore[union-attr]
    raise tarfile.ReadError(name)


def _matches(data: bytes, file: File) -> bool:
    return hashlib.sha256(data).hexdigest() == file.sha256
