"""Keeps kernels' machine code on disk, in place of Numba's own cache.

Numba's watches only the date of a kernel's own file, trusts whatever it reads, and ignores a folder
that it cannot write. Here an entry is one file, named by its fingerprint and checked by a checksum.
There is no index, so processes need no lock and a failed write leaves nothing to be found.
"""

import hashlib
import os
import pickle
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from sie.kernels.fingerprint import fingerprint
from sie.support import progress
from sie.support.files import writing

SIZE_LIMIT = 200 << 20
"""Bytes in a folder, past which the oldest entries go. It holds many versions and processors."""

_BESIDE_THE_PACKAGE = Path(__file__).parent / "__pycache__" / "compiled"
_SUFFIX = ".kernel"
_CHECKSUM_SIZE = hashlib.sha256().digest_size

failed_writes: list[OSError] = []
"""Why entries were saved nowhere. That is an error only to one who asked to fill the cache."""


def folders() -> Iterator[Path]:
    """Entries are read from all of these, and written to the first that takes them."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "sie")
        return
    yield _BESIDE_THE_PACKAGE
    from platformdirs import user_cache_path

    yield user_cache_path("sie") / "kernels"


class KernelCache:
    """What Numba's dispatcher asks of its cache."""

    cache_path = None

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def load_overload(self, arguments: Any, context: Any) -> CompileResult | None:
        name = self._name(arguments, context)
        for folder in folders():
            if payload := _read(folder / name):
                # Numba would first import its whole compiler, which adds half to a small job.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(payload))
        progress.report("Compiling, on the first run only", 0)
        return None

    def save_overload(self, arguments: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(
                f"{self._kernel.__name__} holds an address, so it cannot be cached. "
                "Pass it large arrays as arguments."
            )
        name = self._name(arguments, compiled.target_context)
        payload = serialize.dumps(compiled._reduce())
        for folder in folders():
            try:
                _trim(folder)
                with writing(folder / name) as file:
                    file.write(_checksum(name, payload) + payload)
                return
            except OSError as error:
                failure = error
        failed_writes.append(failure.with_traceback(None))

    def _name(self, arguments: Any, context: Any) -> str:
        digest = fingerprint(self._kernel, tuple(arguments), context.codegen().magic_tuple())
        return f"{self._kernel.__name__}-{digest}{_SUFFIX}"


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()


def _read(path: Path) -> bytes | None:
    """The payload, unless the entry is missing or damaged."""
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    checksum, payload = entry[:_CHECKSUM_SIZE], entry[_CHECKSUM_SIZE:]
    return payload if checksum == _checksum(path.name, payload) else None


@cache  # Once a process is enough.
def _trim(folder: Path) -> None:
    entries: list[tuple[os.stat_result, Path]] = []
    for path in [*folder.glob(f"*{_SUFFIX}"), *folder.glob(".*.partial")]:
        with suppress(OSError):  # Another process may be at the same work.
            entries.append((path.stat(), path))
    size = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        size += status.st_size
        if size > SIZE_LIMIT:
            with suppress(OSError):
                path.unlink()
