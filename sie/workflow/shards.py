"""Tags a large collection in shards, and joins the results in the order of its files.

A shard is a folder of batches, named after what it holds and never changed. So files that were
split before keep their shards and their results, wherever new files fall in the order.
"""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from sie import formats
from sie.data.corpus import Corpus
from sie.data.rows import Rows
from sie.formats.common.source import BATCH
from sie.formats.tables import cells
from sie.support.files import PathLike, write_text, writing
from sie.workflow.digests import digest, file_digests

Run = tuple[str, int, int]
"""A shard, and the numbers of a file's first document in it and of the one after its last."""


def split(
    inputs: Sequence[str], reading: dict[str, Any], reader: str, size: int, folder: Path
) -> list[Run]:
    """Puts the files that are new into shards of about `size` characters. Gives all the runs.

    `reader` stands for the code that reads files: when it changes, every file is new.
    """
    sources = formats.sources(inputs, **reading)
    parts = [formats.input_files([source.path]) for source in sources]
    contents = iter(file_digests(path for paths in parts for path in paths))
    keys = [
        digest([source.name, source.alone, reading, reader, [next(contents) for _ in paths]])
        for source, paths in zip(sources, parts, strict=True)
    ]
    index, known = folder / "files.json", {}
    with suppress(FileNotFoundError):
        known = json.loads(index.read_bytes())
    runs = {
        key: known[key]
        for key in keys
        if key in known and all((folder / run[0]).is_dir() for run in known[key])
    }
    shard = _Shard(folder, runs)
    for key, source in zip(keys, sources, strict=True):
        if key not in runs:
            runs[key] = []
            for number, batch in enumerate(formats.batches(source, reading["format"])):
                shard.add(key, number, batch)
                if shard.size >= size:
                    shard.close()
                    shard = _Shard(folder, runs)
    shard.close()
    write_text(index, json.dumps(runs))
    return [run for key in keys for run in runs[key]]


class _Shard:
    """A shard being filled. Once closed, its documents are entered in their files' `runs`."""

    def __init__(self, folder: Path, runs: dict[str, list[Run]]) -> None:
        self.partial, self.runs = folder / ".partial", runs
        self.pieces: list[tuple[str, int, int]] = []
        self.held: list[Corpus] = []
        self.size = self.saved_size = self.saved = 0
        shutil.rmtree(self.partial, ignore_errors=True)

    def add(self, key: str, number: int, batch: Corpus) -> None:
        # Small texts share a batch. Tokens and tables cannot, for their columns may differ.
        is_apart = batch.tokens is not None or batch.rows is not None
        if is_apart:
            self._save()
        self.pieces.append((key, number, len(batch)))
        self.held.append(batch)
        self.size += len(batch.text)
        if is_apart or self.size - self.saved_size >= BATCH // 2:
            self._save()

    def _save(self) -> None:
        if self.held:
            _store(Corpus.concatenate(self.held), self.partial / f"{self.saved:06}")
            self.held, self.saved_size, self.saved = [], self.size, self.saved + 1

    def close(self) -> None:
        if not self.pieces:
            return
        self._save()
        name, first = digest(self.pieces), 0
        shutil.rmtree(self.partial.with_name(name), ignore_errors=True)
        self.partial.rename(self.partial.with_name(name))
        for key, _, count in self.pieces:
            self.runs[key].append((name, first, first := first + count))


def remove_unused(runs: Sequence[Run], shards: Path, results: Path) -> None:
    used = {run[0] for run in runs}
    for shard in shards.iterdir():
        if shard.is_dir() and shard.name not in used:
            shutil.rmtree(shard)
            (results / f"{shard.name}.jsonl").unlink(missing_ok=True)


def batches(shard: PathLike) -> Iterator[Corpus]:
    return (_stored(path) for path in sorted(Path(shard).iterdir()) if not path.suffix)


def _store(batch: Corpus, path: Path) -> None:
    """A table's rows go beside it as the JSON that they will be in the result."""
    batch.save(path)
    if rows := batch.rows:
        path.with_suffix(".json").write_bytes(cells.dumps([rows.ids, rows.fields, rows.missing]))


def _stored(path: Path) -> Corpus:
    batch = Corpus.load(path)
    with suppress(FileNotFoundError):
        batch.rows = Rows(*cells.loads(path.with_suffix(".json").read_bytes().decode()))
    return batch


def join(runs: Sequence[Run], results: Sequence[PathLike], output: PathLike) -> None:
    """`results` are the shards' JSONL files, which have a document a line."""
    paths = {Path(result).stem: Path(result) for result in results}
    places = dict.fromkeys(paths, (0, 0))  # Each shard's next line and its position.
    with writing(output) as joined:
        for shard, first, last in runs:
            line, position = places[shard] if places[shard][0] <= first else (0, 0)
            with paths[shard].open("rb", buffering=1 << 16) as result:
                result.seek(position)
                joined.writelines(islice(result, first - line, last - line))
                places[shard] = last, result.tell()
