"""brat standoff: `x.txt` has a document's text, and `x.ann` its annotations."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter

import numpy as np

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes
from sie.formats.common.offsets import ANY_UNIT, Document, Mention, corpus_of, in_code_points
from sie.formats.common.source import Source
from sie.formats.reading import partner

_UNITS = (*ANY_UNIT, *(unit._replace(counts_bom=True) for unit in ANY_UNIT[:4]))
_ENTITY = re.compile(
    r"T\S*\s+(\S++[^\t]*?) (\d{1,18} \d{1,18}(?: ?; ?\d{1,18} \d{1,18})*)(?:(?: *\t| +)(.*))?"
)
_OTHER = re.compile(r"[REAMN#*]\S*\t|[REAMN#]\d|\* |\s*$")
_LINE = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")
_RENAMED = "Changed the label of {} spans: brat's labels hold no spaces, so _ stands for them."


def read(source: Source) -> Iterator[Corpus]:
    path = partner(source.path)
    if path is None:
        raise source.error(
            None, "brat needs a .txt and an .ann file of the same name. Add the other."
        )
    other = replace(source, path=path)
    texts, notes = (other, source) if source.suffix == ".ann" else (source, other)
    name = re.sub(r"\.(ann|txt)(\.gz)?$", "", source.name, flags=re.IGNORECASE)
    document = Document(name, texts.text(), [] if source.to_tag else list(_fragments(notes)))
    [document] = in_code_points(notes, [document], _UNITS)
    yield corpus_of(notes, [document._replace(mentions=list(_joined(document)))])


def _fragments(source: Source) -> Iterator[Mention]:
    for number, line in source.lines():
        if not (entity := _ENTITY.fullmatch(line)):
            if _OTHER.match(line):
                continue
            raise source.error(
                number, f"{line[:40]!r} is not understood. Write T1<tab>Type start end<tab>text."
            )
        label, offsets, quote = entity.groups("")
        edges = list(map(int, offsets.replace(";", " ").split()))
        if len(edges) == 2:
            yield edges[0], edges[1], label, quote, number, None
            continue
        fragments, at = list(zip(edges[::2], edges[1::2], strict=True)), 0
        fits = sum(end - start + 1 for start, end in fragments) == len(quote) + 1
        for start, end in fragments:
            yield start, end, label, quote[at : at + end - start] if fits else None, number, None
            at += end - start + 1


def _joined(document: Document) -> Iterator[Mention]:
    """An entity's fragments become one span where only white space parts them."""
    for _, group in groupby(document.mentions, itemgetter(4)):
        held, *others = sorted(group, key=itemgetter(0))
        for fragment in others:
            if document.text[held[1] : fragment[0]].strip():
                yield held
                held = fragment
            else:
                held = (held[0], max(held[1], fragment[1]), *held[2:])
        yield held


def render(corpus: Corpus, changes: Changes) -> list[tuple[str, dict[str, bytes]]]:
    """Each document's id, and its files' contents by suffix."""
    labels = {label: re.sub(r"\s", "_", label) for label in corpus.spans.labels}
    # Spans are taken one by one: a list of them all would keep the garbage collector busy.
    documents, spans, counts = [], iter(corpus.spans), np.diff(corpus.span_offsets()).tolist()
    shifts = corpus.offsets[:-1].tolist()
    for name, text, shift, count in zip(corpus.ids, corpus.texts(), shifts, counts, strict=True):
        lines = []
        for number, (first, last, label) in enumerate(islice(spans, count), 1):
            start, end, quote = first - shift, last - shift, corpus.text[first:last]
            offsets = f"{start} {end}"
            if not quote.isprintable():  # A span over a line break is stored as fragments.
                parts = list(_LINE.finditer(quote))
                offsets = (
                    ";".join(f"{start + p.start()} {start + p.end()}" for p in parts) or offsets
                )
                quote = " ".join(part[0] for part in parts)
            if labels[label] != label:
                changes[_RENAMED] += 1
            lines.append(f"T{number}\t{labels[label]} {offsets}\t{quote}\n")
        contents = {".txt": text, ".ann": "".join(lines)}
        documents.append((name, {k: v.encode(errors="replace") for k, v in contents.items()}))
    return documents
