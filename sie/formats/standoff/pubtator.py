"""PubTator: a title, an abstract and their mentions. The text joins the two with a space."""

import re
from collections.abc import Iterator

from sie.data.corpus import Corpus
from sie.formats.common.offsets import ANY_UNIT, Document, batches
from sie.formats.common.source import Source

_PASSAGE = re.compile(r"([^\t|]+)\|([ta])\|")


def read(source: Source) -> Iterator[Corpus]:
    return batches(source, _documents(source), ANY_UNIT)


def _documents(source: Source) -> Iterator[Document]:
    document, title = None, ""
    for number, line in source.lines():
        cells = line.split("\t")
        if passage := "|" in cells[0] and _PASSAGE.match(line):
            name, text = passage[1].strip(), line[passage.end() :]
            if passage[2] == "t":
                if document:
                    yield _settled(document, title)
                document, title = Document(name, text, []), text
                continue
        elif not line.strip():
            continue
        else:
            name = cells[0].strip()
        if document is None or name != document.id or (not passage and len(cells) < 4):
            raise source.error(
                number,
                f"{line[:40]!r} is out of place. A document starts with ID|t|title, "
                "and its mentions have the same ID, then start, end, text and type after tabs.",
            )
        if passage:
            document = document._replace(text=f"{document.text} {text}" if text else document.text)
        elif cells[1].strip().isdecimal():  # Or else it is a relation.
            if len(cells) < 5 or not cells[2].strip().isdecimal() or not cells[4].strip():
                raise source.error(number, "A mention needs an ID, start, end, text and type.")
            start, end, label = int(cells[1][:18]), int(cells[2][:18]), cells[4].strip()
            document.mentions.append((start, end, label, cells[3], number, None))
    if document:
        yield _settled(document, title)


def _settled(document: Document, title: str) -> Document:
    """Spaces after the title are part of the text, unless the mentions show that they are not."""
    if title == title.rstrip():
        return document
    texts = document.text, title.rstrip() + document.text[len(title) :]
    fits = [sum(text[m[0] : m[1]] == m[3] for m in document.mentions) for text in texts]
    return document._replace(text=texts[fits[1] > fits[0]])
