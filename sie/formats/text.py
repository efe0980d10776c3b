"""Plain text: a file is one document, kept exactly."""

from collections.abc import Iterator

from sie.corpus import Corpus
from sie.formats.source import LONGEST, Source


def read(source: Source) -> Iterator[Corpus]:
    parts, size = [], 0
    for chunk in source.chunks():
        parts.append(chunk)
        size += len(chunk)
        if size > LONGEST:
            raise source.error(
                None,
                f"Plain text is one document, of at most {LONGEST:,} characters. "
                "Use --from lines to make each line a document.",
            )
    name = source.document_id(1) if source.is_stdin else source.name
    yield Corpus.from_texts(["".join(parts)], [name])
