"""Knows annotated files that no reader takes, so that none passes for plain text."""

import re
from typing import NamedTuple

from sie.formats.common.source import Source

_TO_JSONL = "Convert it to JSONL with text and entities"
_USUAL = "(?:PER|PERS|PERSON|LOC|LOCATION|GPE|ORG|ORGANIZATION|MISC)"
_SAMPLE = 5000


class _Kind(NamedTuple):
    """`pattern` is sought only in a text that has `clue`, and must be met `times` times."""

    clue: str
    pattern: str
    name: str
    remedy: str = _TO_JSONL
    times: int = 1


_KINDS = (
    _Kind("intent:", r"^(?:## |\s*- )intent:[\s\S]*\][({]", "Rasa training data"),
    _Kind("](", rf"\]\({_USUAL}\)", "text with entities in brackets", times=2),
    _Kind("[", rf"\[{_USUAL}:? [^\]\n]+\]", "text with entities in brackets", times=2),
    _Kind("<START", r"<START(?::\S+)?> .*? <END>", "OpenNLP's training data"),
    _Kind("#begin document", r"^#begin document", "OntoNotes", "Convert it to B- and I- tags"),
    _Kind("*)", rf"\s\({_USUAL}\*", "OntoNotes", "Convert it to B- and I- tags"),
    _Kind("</", rf"""<(?:span|mark) [^<>]*=["']{_USUAL}["']""", "HTML with entities marked in it"),
    _Kind("||t=", r'^c=".*" \d+:\d+ \d+:\d+\|\|t=', "a list of i2b2 concepts"),
    _Kind("T1\t", r"^T1\t\S+ \d+ \d+", "brat annotations", "Name it x.ann, beside its text x.txt"),
    _Kind("xmi:", r"<xmi:XMI\b", "UIMA XMI", "Export it as WebAnno TSV 3 or CoNLL"),
    _Kind(
        "</",
        r"<(?:GateDocument|FoLiA|NAF|KAF|D-Spin)\b|<span>\d+,\d+<"
        r"""|<(?!ol)[\w:]+ [^<>]*\b(?:charOffset|start|begin)=["']\d[^<>]*\b(?:end|type)=""",
        "XML with annotations apart from its text",
    ),
    _Kind(
        "entities",
        r"""\A[\s\w=]*[\[({][\s\S]*["']entities["']\s*:\s*\[""",
        "annotations in Python's syntax",
        "Save them with json.dump, or pass them to sie.train",
    ),
    _Kind(
        "end",
        r"\A(?=[^\n ]*(?:start|begin))[^\n ]*[,;\t]\W?end(?:_\w+)?\W?[,;\t\r\n]",
        "a table with an entity a row",
    ),
    _Kind(
        "O O",
        r"\A\s*(?:(?:O|[BI]-\S+)\s+){8}",
        "tags without their words",
        "Put each line after its words and a tab",
    ),
    _Kind(
        "/B-",
        r"\A(?>[\s\S]{0,200}?\w/[BI]-[A-Z]{2,}\b){3}",
        "text in which only some words have a tag",
        "Give every word one, as in Ada/B-PER left/O",
    ),
    _Kind(
        "B-",
        rf"\A(?>[\s\S]{{0,500}}?\b[BI]-{_USUAL}\b){{3}}",
        "tagged tokens in an unknown layout",
        "Give each a row with its word and its tag",
    ),
)

_NOT_TEXT = {
    **dict.fromkeys((".pdf", ".doc", ".docx", ".odt"), "Save its text as a .txt file."),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "Save it as CSV."),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z"), "Unpack it."),
}


def refuse_by_name(source: Source) -> None:
    if remedy := _NOT_TEXT.get(source.suffix):
        raise source.error(None, f"A {source.suffix} file cannot be read. {remedy}")


def refuse_by_content(source: Source) -> None:
    sample = source.head[:_SAMPLE]
    for clue, pattern, name, remedy, times in _KINDS:
        if clue in sample and _count(pattern, sample) >= times:
            raise source.error(
                None,
                f"This looks like {name}, which cannot be read. {remedy}, "
                "or use --from text if it is plain text.",
            )


def _count(pattern: str, sample: str) -> int:
    if pattern.startswith(r"\A"):  # A search would still try it at every character.
        return re.match(pattern, sample) is not None
    return len(re.findall(pattern, sample, re.MULTILINE))
