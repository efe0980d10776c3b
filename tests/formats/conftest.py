import json

import pytest

import sie
from sie.data.entities import entities_of


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or a list of JSONL records to a file, and gives its path."""

    def save(content, name="input"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def found(save):
    """The label and text of each entity in such a file."""

    def found(content, name="input", **options):
        corpus = sie.read(save(content, name), **options)
        return [(e.label, e.text) for entities in entities_of(corpus) for e in entities]

    return found
