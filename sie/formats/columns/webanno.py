"""WebAnno TSV 3, as WebAnno and INCEpTION export it: a file is a document.

Entities come from the named entity layer and every custom span layer, stacked and sub-token spans
included. The label is the feature called value, label, type or the like, or else the first. A span
without one gets its layer's name.
"""

import re
from collections.abc import Iterator

from sie.data.corpus import Corpus
from sie.formats.common.offsets import Document, Mention, corpus_of
from sie.formats.common.source import Source

_ROW = re.compile(r"(\d+)-\d+(\.\d+)?\t(\d{1,18})-(\d{1,18})\t")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_VALUE = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)\])?")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*])")
_BUILT_IN = ("de.tudarmstadt.", "org.dkpro.")
_LABEL_FEATURE = re.compile("value|label|type|entity|tag|class|category", re.IGNORECASE)
_FIRST_FEATURE = 3
_WIDEST_GAP = 1000


def read(source: Source) -> Iterator[Corpus]:
    """The text is the tokens at their offsets, with a line break before each sentence."""
    layers: dict[int, str] = {}
    width, count = _FIRST_FEATURE, 0
    pieces: list[str] = []
    spans: dict[tuple[int, int, str], Mention] = {}
    size = shift = given_end = 0
    sentence = ""
    for number, line in source.lines():
        if line.removeprefix("\ufeff").startswith("#FORMAT="):  # Exports may have been joined.
            layers, width, count = {}, _FIRST_FEATURE, count + 1
        elif line.startswith("#T_SP="):
            layer, *features = line.removeprefix("#T_SP=").strip().split("|")
            if layer.endswith("NamedEntity") or not layer.startswith(_BUILT_IN):
                layers[width + _label_feature(features)] = layer.rpartition(".")[2]
            width += max(len(features), 1)
        if not line.strip() or line.lstrip("\ufeff")[0] == "#":
            continue
        row, cells = _ROW.match(line), line.split("\t")
        if not row or len(cells) < width:
            problem = "This row lacks a position, offsets, a token or a cell for some feature."
            raise source.error(number, f"{problem} Export the file again as WebAnno TSV 3.")
        start, word = int(row[3]), _ESCAPE.sub(r"\1", cells[2])
        if not row[2]:  # Or else it is a part of the token before it.
            gap = start - given_end if 0 <= start - given_end <= _WIDEST_GAP else 1
            opens = sentence not in ("", f"{count}-{row[1]}")
            pieces += ["\n".ljust(gap) if opens else " " * gap, word]
            shift = size + len(pieces[-2]) - start
            size, given_end, sentence = start + shift + len(word), int(row[4]), f"{count}-{row[1]}"
        start += shift
        for at, layer in layers.items():
            for label, name in _values(cells[at]):
                # Tokens with one number in brackets are one span.
                key = count, at, name or f"{number} {label}"
                first = spans[key][0] if key in spans else start
                spans[key] = first, min(start + len(word), size), label or layer, None, number, None
    if not layers and not source.to_tag:
        raise source.error(None, "This WebAnno TSV has no layer of entities. Export one with it.")
    mentions = [] if source.to_tag else list(spans.values())
    yield corpus_of(source, [Document(source.name, "".join(pieces), mentions)])


def _label_feature(features: list[str]) -> int:
    """Which of a layer's features names the kind of entity."""
    ranks = [
        (not _LABEL_FEATURE.fullmatch(name), name == "identifier", not _LABEL_FEATURE.search(name))
        for name in features
    ]
    return ranks.index(min(ranks)) if ranks else 0


def _values(cell: str) -> Iterator[tuple[str, str | None]]:
    """The label, if it has one, and the number of each annotation in a cell."""
    for item in _STACKED.findall(cell.strip()) if cell != "_" else ():
        if (value := _VALUE.fullmatch(item)) and value[1] != "_":
            yield "" if value[1] == "*" else _ESCAPE.sub(r"\1", value[1]), value[2]
