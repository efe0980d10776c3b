"""Stores nested state in one file: a zip of arrays and a JSON manifest, never a pickle.

The zip's comment, the file's last 64 bytes, is the SHA-256 of every byte before it.
"""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from pathlib import Path
from types import UnionType
from typing import Any, NoReturn, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sie.errors import SieError
from sie.support.files import PathLike, writing

FORMAT_VERSION = 2
_DIGEST_SIZE = 64

State = dict[str, Any]
"""JSON values and numeric arrays, nested in dicts and lists."""
T = TypeVar("T")
Migrate = Callable[[State, int], None]
"""Brings a state from that older version to today's, in place."""


class DamagedError(ValueError):
    """The stored bytes or state are wrong. No other error is blamed on the file."""


class _Stored(dict[str, Any]):
    """A dict from a file, where a missing field is the file's fault."""

    def __missing__(self, name: str) -> NoReturn:
        raise DamagedError(f"the stored state has no {name!r}")


def dumps(state: State, kind: str) -> bytes:
    """The same state always gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add_array(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            name = f"{len(archive.filelist)}.npy"
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(value), allow_pickle=False)
            return {"$array": [name]}

        manifest = {"format_version": FORMAT_VERSION, "kind": kind, "state": state}
        text = json.dumps(manifest, default=add_array)
        archive.writestr(zipfile.ZipInfo("manifest.json"), text)
        archive.comment = bytes(_DIGEST_SIZE)
    with buffer.getbuffer() as view:
        view[-_DIGEST_SIZE:] = hashlib.sha256(view[:-_DIGEST_SIZE]).hexdigest().encode()
    return buffer.getvalue()


def loads(
    data: bytes,
    kind: str,
    restore: Callable[[State], T],
    source: str,
    migrate: Migrate | None = None,
) -> T:
    """Rebuilds an object with `restore`, which checks the state with the functions below.

    Without `migrate`, as for a cache, a file of an older version is refused.
    """
    try:
        version, state = _unpacked(data, kind, source)
        if version < FORMAT_VERSION:
            if migrate is None:
                raise SieError(f"{source}: was made by an older sie. Make it anew.")
            migrate(state, version)
        return restore(state)
    except DamagedError as error:
        raise SieError(
            f"{source}: is not a sie {kind} file, or is truncated or altered. "
            "Copy it again, or make it anew."
        ) from error


def _unpacked(data: bytes, kind: str, source: str) -> tuple[int, State]:
    """The file's format version and its state."""
    with _parsing():
        archive = zipfile.ZipFile(io.BytesIO(data))
        require(sum(member.file_size for member in archive.filelist) <= len(data))
        text = archive.read("manifest.json")
        version = json.loads(text)["format_version"]
    require(type(version) is int and version >= 1)
    if version > FORMAT_VERSION:
        raise SieError(
            f"{source}: has format version {version}, newer than the "
            f"{FORMAT_VERSION} that this sie reads. Upgrade sie."
        )
    digest = hashlib.sha256(memoryview(data)[:-_DIGEST_SIZE]).hexdigest()
    require(digest.encode() == data[-_DIGEST_SIZE:])

    def revived(value: State) -> Any:
        if isinstance(value.get("$array"), list):
            return _read_array(archive, value["$array"][0])
        return _Stored(value)

    with _parsing():
        manifest = json.loads(text, object_hook=revived)
    expect(manifest, kind=str, state=dict)
    require(manifest["kind"] == kind)
    return version, manifest["state"]


def _read_array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        # NumPy makes room before it reads, so a false shape would look like a lack of memory.
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        require(shape and math.prod(shape) * dtype.itemsize <= archive.getinfo(name).file_size)
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


@contextmanager
def _parsing() -> Iterator[None]:
    """Wraps the parsers of zip, JSON and arrays, which altered bytes can break in many ways."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        raise DamagedError("the stored bytes cannot be parsed") from error


def save(path: PathLike, state: State, kind: str) -> None:
    with writing(path) as file:
        file.write(dumps(state, kind))


def load(
    path: PathLike, kind: str, restore: Callable[[State], T], migrate: Migrate | None = None
) -> T:
    return loads(Path(path).read_bytes(), kind, restore, str(path), migrate)


def require(condition: Any) -> None:
    if not condition:
        raise DamagedError("the stored state is inconsistent")


def expect(state: State, /, **types: Any) -> None:
    """Checks the types of fields, as in `labels=list[str], lists=dict | None, margin=float`.

    Numbers are finite and fit 64 bits. A tuple type lists its items, as in `tuple[str, int]`.
    """
    require(all(_is_a(state[name], wanted) for name, wanted in types.items()))


def _is_a(value: Any, wanted: Any) -> bool:
    origin, parts = get_origin(wanted), get_args(wanted)
    if origin is UnionType:
        return any(_is_a(value, part) for part in parts)
    if origin is dict:
        return isinstance(value, dict) and all(_is_a(item, parts[1]) for item in value.values())
    if origin in (list, tuple):
        if not isinstance(value, list | tuple):  # JSON has only lists; a fresh state has both.
            return False
        parts = parts * len(value) if origin is list else parts
        return len(value) == len(parts) and all(map(_is_a, value, parts))
    if wanted in (int, float):
        is_number = issubclass(type(value), Integral if wanted is int else Real)
        return is_number and abs(value) < 2**63
    return isinstance(value, wanted)


def array(
    value: Any, dtype: DTypeLike, *shape: int | None, within: tuple[int, int] | None = None
) -> NDArray[Any]:
    """Checks a stored array before a kernel sees it.

    `None` in `shape` allows any length. With `within`, low <= each value < high. Floats are finite.
    """
    require(isinstance(value, np.ndarray) and value.dtype == dtype and value.flags.c_contiguous)
    require(value.ndim == len(shape))
    require(all(want in (None, got) for want, got in zip(shape, value.shape, strict=True)))
    if value.size and (within or value.dtype.kind == "f"):
        low, high = float(value.min()), float(value.max())
        require(math.isfinite(low + high) and (not within or within[0] <= low <= high < within[1]))
    return value


def offsets(value: Any, total: int) -> NDArray[Any]:
    """Checks stored offsets: int64, rising from 0 to `total`."""
    array(value, np.int64, None)
    require(len(value) and value[0] == 0 and value[-1] == total)
    require((value[:-1] <= value[1:]).all())
    return value
