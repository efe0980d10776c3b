"""Keeps what is dear to make in a private folder, by content and under a cap on its size."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from sie.errors import SieError
from sie.features.pretrained import cache_folder
from sie.support.files import writing

CAP_VARIABLE, DEFAULT_CAP_GB = "SIE_CACHE_GB", 4
_CHECK_SIZE = 4
_KEY = "[0-9a-f]" * 64  # Nothing else in the folder is ever removed.


class Cache:
    """A file an entry, so that processes and machines can share it. A key is a SHA-256 in hex.

    Write inside `with`, which ends by removing the entries that were used longest ago.
    """

    def __init__(self, folder: Path, cap: float = float("inf")) -> None:
        self.folder, self.cap, self._used, self._grown = folder, cap, 0, False

    @classmethod
    def of_user(cls) -> "Cache":
        text = os.environ.get(CAP_VARIABLE) or str(DEFAULT_CAP_GB)
        if not text.replace(".", "", 1).isdecimal():
            raise SieError(f"{CAP_VARIABLE} is {text!r}. Give gigabytes, as 10, or 0 for no cache.")
        return cls(cache_folder("encodings"), float(text) * 1e9)

    def get(self, key: str) -> bytes | None:
        try:
            with (self.folder / key).open("rb") as file:
                check, data = file.read(_CHECK_SIZE), file.read()
        except OSError:
            return None
        if check != _check(key, data):
            return None
        self._used += _CHECK_SIZE + len(data)
        with suppress(OSError):
            os.utime(self.folder / key)
        return data

    def put(self, key: str, data: bytes) -> None:
        """A run that is larger than the cap keeps its first entries, and does not evict them."""
        self._grown = self.cap > 0  # Turned off for one run, it keeps what the others left.
        if self._used + _CHECK_SIZE + len(data) <= self.cap:
            self._used += _CHECK_SIZE + len(data)
            with suppress(OSError):
                self.write(key, data)

    def write(self, key: str, data: bytes) -> None:
        """Like `put`, but it must succeed."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with writing(self.folder / key) as file:
            file.writelines((_check(key, data), data))

    def __enter__(self) -> "Cache":
        return self

    def __exit__(self, *_: object) -> None:
        entries = []
        for path in self.folder.glob(_KEY) if self._grown else ():
            with suppress(OSError):  # Another process may be removing it.
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size, path))
        kept = 0
        for _mtime, size, path in sorted(entries, reverse=True):
            kept += size
            if kept > self.cap:
                with suppress(OSError):
                    path.unlink()


def _check(key: str, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(_CHECK_SIZE)
