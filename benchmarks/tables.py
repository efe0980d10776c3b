"""The CPU time and peak memory of `sie tag` on one table in each format, and of `sie redact`."""

import argparse
import random
import resource
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from common import SIE, corpus_file, publish, run

import sie

CORPUS = "conll2002-nl"
FORMATS = {"jsonl": "JSONL", "csv": "CSV", "parquet": "Parquet"}


def write_tables(folder: Path, megabytes: int) -> None:
    """Rows of three random sentences, with an id and two other fields."""
    sentences = sie.read(corpus_file(CORPUS, "train")).text.splitlines()
    pick = random.Random(0)
    count = megabytes * 10**6 * len(sentences) // (3 * sum(map(len, sentences)))
    texts = [" ".join(pick.choices(sentences, k=3)) for _ in range(count)]
    table = pd.DataFrame({"id": [f"{row:08}" for row in range(count)], "text": texts})
    table = table.assign(channel=pick.choices(["mail", "chat"], k=count), rank=range(count))
    table.to_json(folder / "in.jsonl", orient="records", lines=True, force_ascii=False)
    table.to_csv(folder / "in.csv", index=False)
    table.to_parquet(folder / "in.parquet")


def cost(*arguments: object) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = run(*SIE, *arguments, "--threads", 1).peak_mib
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{seconds:.1f} s, {peak:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=20)
    with TemporaryDirectory() as name:
        write_tables(folder := Path(name), parser.parse_args().megabytes)
        sie.train(corpus_file(CORPUS, "train")).save(model := folder / "model.sie")
        rows = []
        for suffix, title in FORMATS.items():
            given = model, folder / f"in.{suffix}", "-o", folder / f"out.{suffix}"
            rows.append([title, cost("tag", *given, "--rows", "documents"), cost("redact", *given)])
    publish("tables", ["", "`sie tag`", "`sie redact`"], rows)


if __name__ == "__main__":
    main()
