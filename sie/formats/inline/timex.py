"""Inline temporal expressions: TimeML's TIMEX3, and TIMEX2 as in TERN.

TERN is SGML, which XML parsers refuse, so tags are found by a pattern. It follows no DTD, opens
no other file, and expands only the standard character entities.
"""

import html
import re
from collections.abc import Iterator

from sie.data.corpus import Corpus
from sie.formats.common.offsets import Document, Mention, batches
from sie.formats.common.source import Source

_MARKUP = re.compile(
    r"""<(?:(/?)([A-Za-z][\w:.-]*+)(?=[\s/>])((?:[^<>"']++|"[^"<]*+"|'[^'<]*+'|["'])*+)>"""
    r"|!\[CDATA\[(.*?)(?:\]\]>|\Z)|!--.*?(?:-->|\Z)|(!ENTITY)|[!?][^<>]*+>)",
    re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_TYPE = re.compile(r"""\btype\s*=\s*["']?\s*([^\s"'/]+)""", re.IGNORECASE)
_DOCUMENTS = ("DOC", "TIMEML")
_IDS = ("DOCID", "DOCNO")
_HEADINGS = (*_IDS, "DCT", "DATE_TIME", "DATETIME", "DOCTYPE", "EXTRAINFO")


def read(source: Source) -> Iterator[Corpus]:
    return batches(source, _documents(source))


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
    parts = {"": _Part()}
    part = parts[""]
    opened: list[tuple[_Part, int, str, int]] = []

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
        if attributes.endswith("/"):
            continue
        if name in ("TIMEX2", "TIMEX3") and not closes:
            kind = _TYPE.search(attributes) if name == "TIMEX3" else None
            opened.append((part, part.size, kind[1] if kind else name, tag.start()))
        elif name in ("TIMEX2", "TIMEX3"):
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
                raise error(
                    opened[0][3], "This temporal expression is never closed. Add its end tag."
                )
            if part is not parts[""] and part is parts.get("TEXT"):
                raise error(tag.start(), "<TEXT> is never closed. Is the file cut short?")
            body = parts.get("TEXT", parts[""])
            if "TEXT" in parts or "".join(body.pieces).strip():
                count += 1
                ids = ["".join(parts[key].pieces).strip() for key in _IDS if key in parts]
                fallback = source.name if count == 1 else f"{source.name}:{count}"
                yield Document(
                    next(filter(None, ids), fallback), "".join(body.pieces), body.mentions
                )
            parts = {"": _Part()}
            part = parts[""]
    if tag[0] != "</DOC>":
        raise error(tag.start(), "This comment or CDATA is never closed. Is the file cut short?")
