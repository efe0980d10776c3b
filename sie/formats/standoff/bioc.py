"""BioC, as XML or JSON. A document's text is its passages, each at its offset."""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from sie.data.corpus import Corpus
from sie.formats.common.offsets import ANY_UNIT, Document, Mention, batches, in_code_points
from sie.formats.common.source import Source
from sie.formats.records import parsing
from sie.formats.records.values import Record, Records

_LABEL_INFONS = ("type", "class", "category", "label", "entity_type", "entitytype")
_LISTS = {"passage", "sentence", "annotation", "location"}
_WIDEST_GAP = 10


def read(source: Source) -> Iterator[Corpus]:
    if not source.head.lstrip().startswith("<"):
        return parsing.read(source)
    text = source.text().lstrip()
    if "<!ENTITY" in text:
        raise source.error(None, "Entities declared in a DTD are not read. Write them out.")
    try:
        documents = list(map(_record, ElementTree.fromstring(text).iter("document")))
    except ElementTree.ParseError as error:
        problem = f"This is not valid XML ({error}). Is the file cut short?"
        raise source.error(error.position[0], problem) from None
    return read_records(Records(source, documents, range(1, len(documents) + 1), True))


def _record(element: ElementTree.Element) -> Record:
    """An element as BioC JSON has it."""
    record: Record = {**element.attrib, "infons": {}}
    for child in element:
        if child.tag in _LISTS:
            record.setdefault(f"{child.tag}s", []).append(_record(child))
        elif child.tag == "infon":
            record["infons"][child.get("key", "")] = child.text
        else:
            record[child.tag] = child.text
    return record


def read_records(records: Records) -> Iterator[Corpus]:
    source, parted = records.source, []
    for place, name, record in records:
        try:
            parted.append((name, list(_passages(source, record, place))))
        except (TypeError, ValueError, KeyError, AttributeError, OverflowError):
            raise source.error(
                place,
                "This looks like BioC, but is not understood. A passage needs an offset and a "
                "text, and an annotation a location and an infon called type.",
            ) from None
    every = [passage for _, passages in parted for _, passage in passages]
    checked = iter(in_code_points(source, every, ANY_UNIT))
    documents = [
        _joined(name, [offset for offset, _ in passages], list(islice(checked, len(passages))))
        for name, passages in parted
    ]
    return batches(source, documents)


def _passages(source: Source, document: Record, place: Any) -> Iterator[tuple[int, Document]]:
    """Each passage or sentence that has text, after its offset. Mentions count from its start."""
    texts: list[tuple[int, Document]] = []
    loose = list(document.get("annotations") or ())
    for passage in document.get("passages") or ():
        sentences = [] if passage.get("text") else passage.get("sentences") or []
        inner = [] if sentences else passage.get("sentences") or []
        for part in (passage, *sentences):
            notes = [a for holder in (part, *inner) for a in holder.get("annotations") or ()]
            if not part.get("text"):
                loose += notes
                continue
            offset = int(part.get("offset") or 0)
            texts.append((offset, Document("", "" + part["text"], [])))
            for mention in () if source.to_tag else _mentions(notes, place):
                if offset <= mention[0] <= offset + len(part["text"].encode(errors="replace")):
                    texts[-1][1].mentions.append(_moved(mention, -offset))
                else:  # Some tools count from the passage's start; the quoted text will tell.
                    texts[-1][1].mentions.append(mention)
    for mention in () if source.to_tag else _mentions(loose, place):
        offset, text = max((t for t in texts if t[0] <= mention[0]), key=lambda t: t[0])
        text.mentions.append(_moved(mention, -offset))
    return iter(texts)


def _mentions(annotations: list[Record], place: Any) -> Iterator[Mention]:
    """A location is an entity. An annotation without any is about the whole document."""
    for note in annotations:
        locations = note.get("locations") or ([note] if "length" in note else [])
        infons = {key.lower(): value for key, value in (note.get("infons") or {}).items()}
        for location in locations:
            start, quote = (
                int(location["offset"]),
                note.get("text") if len(locations) == 1 else None,
            )
            label = next(filter(None, map(infons.get, _LABEL_INFONS)), None)
            yield start, start + int(location["length"]), str.strip(label), quote, place, None  # type: ignore[arg-type]


def _moved(mention: Mention, shift: int) -> Mention:
    return mention[0] + shift, mention[1] + shift, *mention[2:]


def _joined(name: str, offsets: list[int], passages: list[Document]) -> Document:
    """Line breaks fill the gaps, so that the file's offsets hold wherever they can."""
    pieces: list[str] = []
    mentions, size = [], 0
    for offset, (_, text, own) in zip(offsets, passages, strict=True):
        least = int(bool(pieces) and not pieces[-1][-1].isspace())
        gap = offset - size if least <= offset - size <= _WIDEST_GAP else least
        pieces += ["\n" * gap, text]
        mentions += [_moved(mention, size + gap) for mention in own]
        size += gap + len(text)
    return Document(name, "".join(pieces), mentions)
