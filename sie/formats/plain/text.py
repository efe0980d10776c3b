"""Plain text: a file is one document, kept exactly."""

from collections.abc import Iterator

from sie.data.corpus import Corpus
from sie.formats.common.source import LONGEST, Source


def read(source: Source) -> Iterator[Corpus]:
    name, text = document(source)
    yield Corpus.from_texts([text], [name])


def document(source: Source) -> tuple[str, str]:
    """Its id and text."""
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
    return source.document_id(1) if source.is_stdin else source.name, "".join(parts)
