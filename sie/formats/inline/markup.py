"""Entities as elements of XML or SGML: TimeML, TERN, MUC, TEI, i2b2, or `<PER>Ada</PER>`.

XML parsers refuse SGML, so tags are found by a pattern. It follows no DTD, opens
no other file, and expands only the standard character entities.
"""

import html
import re
from collections.abc import Iterator

from sie.data.corpus import Corpus
from sie.formats.common.offsets import (
    ANY_UNIT,
    Document,
    Mention,
    batches,
    corpus_of,
    in_code_points,
)
from sie.formats.common.source import Source
from sie.formats.inline.marks import CARRIERS, LAYOUT, NAMED

_MARKUP = re.compile(
    r"""<(?:(/?)([A-Za-z][\w:.-]*+)(?=[\s/>=])((?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+)>"""
    r"|!\[CDATA\[(.*?)(?:\]\]>|\Z)|!--.*?(?:-->|\Z)|(!ENTITY)|[!?][^<>]*+>)",
    re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_ATTRIBUTE = re.compile(r"""([\w:-]*+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")
_LABEL_ATTRIBUTES = ("type", "label", "class", "category", "categ", "sem", "tag", "")
_TEMPORAL = frozenset({"TIMEX2", "TIMEX3"})
_BEFORE_WORDS = re.compile(r"</([\w.:-]++)>(?=[ \t]*+[^\s<])")
_AFTER_WORDS = re.compile(r"<(?:(?<=[^\s>]<)|(?<=[^\s>] <))([\w.:-]++)[\s>]")
_IEER = re.compile(r"<(?:b|(e))_(?=(?:ena|nu|ti)mex\b)")
_KNOWN_SCHEME = re.compile(r"<(?:TEI|ENAMEX|TIMEX[23]|cons)\s", re.IGNORECASE)
_DOCUMENTS = ("DOC", "TIMEML")
_IDS = ("DOCID", "DOCNO")
_HEADINGS = (*_IDS, "DCT", "DATE_TIME", "DATETIME", "DOCTYPE", "EXTRAINFO")


def read(source: Source) -> Iterator[Corpus]:
    documents = _documents(source)
    return batches(source, documents) if source.to_tag else iter([corpus_of(source, [*documents])])


class _Part:
    """Text and its spans, as they are met."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.size = 0
        self.mentions: list[Mention] = []

    def add(self, text: str) -> None:
        self.pieces.append(text)
        self.size += len(text)


def _documents(source: Source) -> Iterator[Document]:
    """A document's text is that of its TEXT elements or, without any, all but its headings."""
    markup, at, count = source.text().replace("\r\n", "\n").replace("\r", "\n"), 0, 0
    if "<b_" in markup:  # IEER writes <b_enamex> and <e_enamex> for a start and an end tag.
        markup = _IEER.sub(lambda tag: "</" if tag[1] else "<", markup)
    entities = _TEMPORAL if source.format in ("timeml", "timex2") else _entity_elements(markup)
    parts = {"": _Part()}
    part = parts[""]
    opened: list[tuple[_Part, int, str, int]] = []
    listed: list[Mention] = []
    found, in_list = source.to_tag or entities is _TEMPORAL or "<DOC" in markup, False

    def error(position: int, message: str) -> Exception:
        return source.error(markup.count("\n", 0, position) + 1, message)

    for tag in _MARKUP.finditer(markup + "</DOC>"):
        text, at = markup[at : tag.start()], tag.end()
        part.add(_ENTITY.sub(lambda m: html.unescape(m[0]), text) if "&" in text else text)
        closes, name, attributes, literal, declaration = tag.groups("")
        name = name.upper()
        if declaration:
            raise error(tag.start(), "Entities declared in a DTD are not read. Write them out.")
        if literal:
            part.add(literal)
        if name == "TAGS":
            in_list, found = not closes, True
        elif in_list:
            listed += _listed(_attributes(attributes), tag[2])
        elif attributes.endswith("/"):
            continue
        elif name in entities and not closes:
            opened.append((part, part.size, _label(tag[2], attributes), tag.start()))
            found = True
        elif name in entities:
            if not opened or opened[-1][0] is not part:
                raise error(tag.start(), f"This </{name}> closes nothing. Add its <{name}>.")
            _, start, label, _ = opened.pop()
            if start < part.size:
                part.mentions.append((start, part.size, label, None, None, None))
        elif name == "TEXT" or (name in _HEADINGS and part is not parts.get("TEXT")):
            if name in parts and not closes:
                parts[name].add("\n")
            part = parts[""] if closes else parts.setdefault(name, _Part())
        elif name in _DOCUMENTS and closes:
            if opened:
                raise error(opened[0][3], "This entity is never closed. Add its end tag.")
            if part is not parts[""] and part is parts.get("TEXT"):
                raise error(tag.start(), "<TEXT> is never closed. Is the file cut short?")
            body = parts.get("TEXT", parts[""])
            if "TEXT" in parts or "".join(body.pieces).strip():
                count += 1
                ids = ["".join(parts[key].pieces).strip() for key in _IDS if key in parts]
                fallback = source.name if count == 1 else f"{source.name}:{count}"
                text = "".join(body.pieces)
                document = Document(next(filter(None, ids), fallback), text, listed)
                if listed and not source.to_tag:
                    [document] = in_code_points(source, [document], ANY_UNIT)
                yield document._replace(mentions=body.mentions + document.mentions)
            listed = []
            parts = {"": _Part()}
            part = parts[""]
    if tag[0] != "</DOC>":
        raise error(tag.start(), "This comment or CDATA is never closed. Is the file cut short?")
    if not found:
        raise source.error(
            None,
            "This looks like XML with no entity marked in its text. Mark each as in "
            "<PER>Ada</PER>, convert the file to JSONL, or use --from text if it has none.",
        )


def _entity_elements(markup: str) -> frozenset[str]:
    """The names, in upper case, of the elements that mark entities in this file."""
    own: set[str] = set()
    if "<TEI" in markup:
        own = {"name", "date"}
    elif not _KNOWN_SCHEME.search(markup):
        # An element with words beside it is in the text, as a field of a record is not.
        own = {*_BEFORE_WORDS.findall(markup), *_AFTER_WORDS.findall(markup)}
        own = {name.lower() for name in own & {*re.findall(r"</([\w.:-]+)>", markup)}}
    return frozenset(map(str.upper, (own - LAYOUT) | CARRIERS | NAMED)).difference(_HEADINGS)


def _attributes(text: str) -> dict[str, str]:
    found = _ATTRIBUTE.findall(text)
    return {name.lower(): html.unescape("".join(value)).strip() for name, *value in found}


def _label(name: str, attributes: str) -> str:
    name = name.upper() if name.upper() in _TEMPORAL else name
    if name == "TIMEX2" or name.lower() in NAMED or not attributes:
        return name
    return next(filter(None, map(_attributes(attributes).get, _LABEL_ATTRIBUTES)), name)


def _listed(given: dict[str, str], name: str) -> Iterator[Mention]:
    """The spans of an element under TAGS, where i2b2 and MAE list them by their offsets."""
    places = given.get("spans") or f"{given.get('start')}~{given.get('end')}"
    edges = re.findall(r"(?<!-)\b(\d{1,18})~(\d{1,18})", places)
    for start, end in edges:
        quote = given.get("text") if len(edges) == 1 else None
        yield int(start), int(end), given.get("type") or name, quote, None, None
