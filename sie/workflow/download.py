"""Fetches the catalogue's files, and checks each against its SHA-256."""

import hashlib
import logging
import os
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from sie.errors import SieError
from sie.support.files import PathLike, writing
from sie.workflow.catalogue import File

log = logging.getLogger(__name__)

TIMEOUT = (4, 30)
"""Seconds to wait for a connection, and for more data."""
_BAD_ARCHIVE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, KeyError)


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
            data = _member(received, file) if file.archive_member else received.read()
        except (RequestException, *_BAD_ARCHIVE) as error:
            cause = type(error).__name__
            raise SieError(f"The download of {file.file} failed ({cause}). {remedy}") from error
    if not _matches(data, file):
        raise SieError(f"The download of {file.file} has the wrong checksum. {remedy}")
    return data


def _member(received: IO[bytes], file: File) -> bytes:
    """Reads one member into memory, so no name in the archive decides where anything is written."""

    def is_wanted(name: str) -> bool:
        return f"/{name}".endswith(f"/{file.archive_member}")

    if file.url.lower().endswith(".zip"):
        with zipfile.ZipFile(received) as zipped:
            for name in filter(is_wanted, zipped.namelist()):
                return zipped.read(name)
    else:
        with tarfile.open(fileobj=received) as archive:
            for member in archive:
                if member.isfile() and is_wanted(member.name):
                    return archive.extractfile(member).read()  # type: ignore[union-attr]
    raise KeyError(file.archive_member)


def _matches(data: bytes, file: File) -> bool:
    return hashlib.sha256(data).hexdigest() == file.sha256
