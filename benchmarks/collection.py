"""Tags a large collection in shards, beside one `sie tag`.

python benchmarks/collection.py [--megabytes 1000]
"""

import argparse
import filecmp
import json
import sys
import tempfile
from itertools import islice
from pathlib import Path

from common import SIE, publish, run
from raw_text import model_of, varied_texts

from sie.data.corpus import Corpus

TARGET = "results/collections/texts.jsonl"
DOCUMENTS_A_FILE = 40_000


def write_collection(folder: Path, megabytes: int) -> float:
    """Writes JSONL files. Gives their tokens, estimated from those of the first documents."""
    folder.mkdir()
    texts, characters = varied_texts(megabytes * 10**6), megabytes * 10**6
    for number, some in enumerate(iter(lambda: list(islice(texts, DOCUMENTS_A_FILE)), [])):
        lines = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in some)
        (folder / f"{number:03}.jsonl").write_text(lines, encoding="utf-8")
    sample = model_of("jnlpba").tokeniser.split(Corpus.from_texts(list(varied_texts(2 * 10**6))))
    return characters * len(sample.tokenised) / len(sample.text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    megabytes = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model_of("jnlpba").save(folder / "m.sie")
        tokens = write_collection(folder / "texts", megabytes)
        config = {"collections": {"texts": {"model": "m.sie", "input": "texts"}}}
        (folder / "config.yaml").write_text(json.dumps(config))
        workflow = [*SIE, "run", TARGET, "--quiet", "all"]
        run(*SIE, "tag", "m.sie", "config.yaml", "--from", "text", cwd=folder)  # compiles kernels
        runs = {"One `sie tag`": run(*SIE, "tag", "m.sie", "texts", "-o", "one.jsonl", cwd=folder)}
        runs["The workflow"] = run(*workflow, cwd=folder)
        if not filecmp.cmp(folder / "one.jsonl", folder / TARGET, shallow=False):
            sys.exit("The workflow's output differs from that of sie tag.")
        (folder / "texts" / "000 new.txt").write_text("IL-2 binds its receptor on T cells.")
        runs["Again, with one more file"] = run(*workflow, cwd=folder)
    rows = [[name, f"{r.seconds:.0f} s", f"{r.peak_mib:.0f} MiB"] for name, r in runs.items()]
    size = f"{megabytes:,} MB, {tokens / 1e6:,.0f} million tokens"
    publish("collection", [size, "Time", "Largest process"], rows)


if __name__ == "__main__":
    main()
