"""Stores nested state in one file: a zip of arrays and a JSON manifest, never a pickle.

The zip's comment, the file's last 64 bytes, is the SHA-256 of every byte before it.
"""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sie.errors import SieError
from sie.support.files import PathLike, writing

FORMAT_VERSION = 1
_DIGEST_SIZE = 64

State = dict[str, Any]
"""JSON values and numeric arrays, nested in dicts and lists."""
T = TypeVar("T")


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


def loads(data: bytes, kind: str, restore: Callable[[State], T], source: str) -> T:
    """Rebuilds an object with `restore`, which checks the state with `array` and `require`."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        require(sum(member.file_size for member in archive.filelist) <= len(data))
        text = archive.read("manifest.json")
        manifest = json.loads(text)
        if manifest["format_version"] > FORMAT_VERSION:
            raise SieError(
                f"{source}: has format version {manifest['format_version']}, newer than the "
                f"{FORMAT_VERSION} that this sie reads. Upgrade sie."
            )
        digest = hashlib.sha256(memoryview(data)[:-_DIGEST_SIZE]).hexdigest()
        require(digest.encode() == data[-_DIGEST_SIZE:] and manifest["kind"] == kind)

        def read_array(value: State) -> Any:
            if not isinstance(value.get("$array"), list):
                return value
            with archive.open(value["$array"][0]) as member:
                return np.lib.format.read_array(member, allow_pickle=False)

        return restore(json.loads(text, object_hook=read_array)["state"])
    except SieError:
        raise
    except Exception as error:  # Altered bytes can break any step, in any way.
        raise SieError(
            f"{source}: is not a sie {kind} file, or is truncated or altered. "
            "Copy it again, or make it anew."
        ) from error


def save(path: PathLike, state: State, kind: str) -> None:
    with writing(path) as file:
        file.write(dumps(state, kind))


def load(path: PathLike, kind: str, restore: Callable[[State], T]) -> T:
    return loads(Path(path).read_bytes(), kind, restore, str(path))


def require(condition: Any) -> None:
    if not condition:
        raise ValueError("the stored state is inconsistent")


def array(
    value: Any, dtype: DTypeLike, *shape: int | None, within: tuple[int, int] | None = None
) -> NDArray[Any]:
    """Checks a stored array before a kernel sees it.

    `None` in `shape` allows any length. With `within`, low <= each value < high. Floats are finite.
    """
    require(isinstance(value, np.ndarray) and value.dtype == dtype and value.flags.c_contiguous)
    require(all(want in (None, got) for want, got in zip(shape, value.shape, strict=True)))
    if value.size and (within or value.dtype.kind == "f"):
        low, high = float(value.min()), float(value.max())
        require(math.isfinite(low + high) and (not within or within[0] <= low <= high < within[1]))
    return value


def offsets(value: Any, total: int) -> NDArray[Any]:
    """Checks stored offsets: int64, rising from 0 to `total`."""
    array(value, np.int64, None)
    require(value[0] == 0 and value[-1] == total and (value[:-1] <= value[1:]).all())
    return value
