"""Memory, size and speed as CoNLL-2002 Dutch's four labels are split at random by name.

SIE_CORPORA=FOLDER python benchmarks/labels.py
"""

import tempfile
import zlib
from pathlib import Path

from common import SIE, corpus_file, publish, run, seconds
from samples import sentences_of

import sie
from sie.data.spans import CharSpans

COUNTS = (4, 200, 500)
REPEATED = "北京大学" * 100_000


def split(corpus: sie.Corpus, count: int) -> sie.Corpus:
    parts = count // len(corpus.spans.labels)
    spans = [
        (start, end, f"{label}{zlib.crc32(corpus.text[start:end].encode()) % parts}")
        for start, end, label in corpus.spans
    ]
    return corpus.with_spans(CharSpans.of(spans))


def measure(count: int, folder: Path) -> list[object]:
    train, test = (sie.read(corpus_file("conll2002-nl", part)) for part in ("train", "test"))
    data, path, text = folder / f"{count}.conll", folder / "model.sie", folder / "repeated.txt"
    sie.write(split(train, count), data)
    text.write_text(REPEATED, "utf-8")
    training = run(*SIE, "train", data, "-o", path).peak_mib
    tagging = run(*SIE, "tag", path, text).peak_mib
    model, sentences = sie.load(path), sentences_of(test)
    rate = len(test.tokenised) / seconds(lambda: model.predict(sentences), 5)
    size = path.stat().st_size / 1e6
    return [count, f"{training:.0f}", f"{size:.0f}", f"{rate / 1000:,.0f}", f"{tagging:.0f}"]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        rows = [measure(count, Path(name)) for count in COUNTS]
    header = ["Labels", "MiB to train", "Model, MB", "Thousand tokens a second", "MiB for CJK"]
    publish("labels", header, rows)


if __name__ == "__main__":
    main()
