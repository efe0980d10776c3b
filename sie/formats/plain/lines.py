"""Plain text: each line is a document, numbered as the line is."""

from collections.abc import Iterator

from sie.data.corpus import Corpus
from sie.formats.common.source import Source


def read(source: Source) -> Iterator[Corpus]:
    for first, block in source.blocks():
        lines = block.split("\n")[:-1]
        yield Corpus.from_texts(lines, source.document_ids(range(first, first + len(lines))))
