import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sie
from sie.model import from_bytes, to_bytes
from sie.support import store

STORED = Path(__file__).parents[1] / "stored"
GONE = object()


def members_of(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def sealed(members):
    """A file of these members, with a right checksum."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        archive.comment = bytes(64)
    body = buffer.getvalue()[:-64]
    return body + hashlib.sha256(body).hexdigest().encode()


def alterations(node):
    """Alters one field at a time, in place. Of a list, only the first item is altered."""
    names = list(node) if isinstance(node, dict) else range(min(len(node), 1))
    for name in names:
        kept = node[name]
        for other in (None, "x", -1, [[]], {}, GONE):
            if other is not GONE:
                node[name] = other
            elif isinstance(node, dict):
                del node[name]
            yield
        node[name] = kept
        if isinstance(kept, dict | list) and "$array" not in kept:
            yield from alterations(kept)


@pytest.mark.parametrize("error", [MemoryError, ImportError, OSError, KeyError, TypeError])
def test_a_failure_of_ours_is_not_blamed_on_the_file(error):
    def restore(state):
        raise error

    with pytest.raises(error):
        store.loads(store.dumps({}, "model"), "model", restore, "file")


def test_a_lack_of_memory_for_an_array_is_not_blamed_on_the_file(monkeypatch):
    def read_array(*args, **options):
        raise MemoryError

    monkeypatch.setattr(np.lib.format, "read_array", read_array)
    with pytest.raises(MemoryError):
        store.loads(store.dumps({"a": np.zeros(3)}, "model"), "model", dict, "file")


def test_an_array_that_claims_terabytes_is_damage():
    members = members_of(store.dumps({"a": np.zeros(3)}, "model"))
    members["0.npy"] = members["0.npy"].replace(b"(3,), }" + b" " * 13, b"(30000000000000,), }")
    with pytest.raises(sie.SieError, match="altered"):
        store.loads(sealed(members), "model", dict, "file")


@pytest.mark.parametrize("engine", ["baseline", "svm", "adaboost", "joint"])
@pytest.mark.parametrize("current", [False, True])
def test_any_wrong_field_under_a_right_checksum_is_harmless_or_refused(engine, current):
    data = (STORED / f"1-{engine}.sie").read_bytes()
    members = members_of(to_bytes(from_bytes(data, "file")) if current else data)
    manifest, refusals = json.loads(members["manifest.json"]), set()
    for _ in alterations(manifest):
        try:
            from_bytes(sealed(members | {"manifest.json": json.dumps(manifest)}), "file")
        except sie.SieError as error:
            refusals.add(str(error).split(".")[0])
    assert refusals == {"file: is not a sie model file, or is truncated or altered"}


def test_a_cache_of_an_older_version_is_refused(monkeypatch):
    with monkeypatch.context() as past:
        past.setattr(store, "FORMAT_VERSION", 1)
        data = store.dumps({}, "corpus")
    with pytest.raises(sie.SieError, match="older sie"):
        store.loads(data, "corpus", dict, "file")
