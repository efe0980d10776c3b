"""CoNLL-U and CoNLL-U Plus, with entity tags in MISC or in a column of their own.

In MISC the tag may have any name, as in `NER=B-PER`, and a word without one is outside. Syntactic
words are the tokens, unless only their multiword token is tagged. Lemmas and UPOS are kept.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.formats.columns.layout import BLANKS, MARK, is_tag
from sie.formats.common.source import Source
from sie.formats.common.tags import tagged_corpus
from sie.kernels.arrays import offsets_of

_STANDARD = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_DECLARED = re.compile(r"# ?global\.columns ?= ?(.*)")
_ENTITY_KEY = re.compile(r"(?:\w+:)?(?:ner|ne|name)", re.IGNORECASE)
_BARE_LABEL = re.compile(r"[^\W\d]+(?:[-./][^\W\d]+)*")
_ITEMS = re.compile(r"\|(?![BI]-[^|=]*(?:\||$))|(?<=SpaceAfter=No)\|")

Row = list[str]


class _Sentence(NamedTuple):
    line: int
    rows: list[Row]


def read(source: Source) -> Iterator[Corpus]:
    declared = _DECLARED.match(source.head)
    names = declared[1].lower().split() if declared else _STANDARD
    if names[:1] != ["id"] or "form" not in names:
        raise source.error(1, "Its columns lack ID or FORM. Name them with --columns.")
    sentences, marks = _sentences(source, len(names))
    every = [row for sentence in sentences for row in sentence.rows]
    at, tags = (0, {}) if source.to_tag else _tag_column(source, names, every)
    kept = [list(_words(sentence.rows, at, tags)) for sentence in sentences]
    rows = [row for words in kept for row in words]
    columns = {
        name: Column.from_strings([row[names.index(heading)] for row in rows])
        for name, heading in (("word", "form"), ("lemma", "lemma"), ("pos", "upos"))
        if heading in names
    }
    words = columns.pop("word")
    columns = {name: c for name, c in columns.items() if c.vocabulary.strings != ["_"]}
    starts = {0: None} | marks
    ids = [name or source.document_id(n) for n, name in enumerate(starts.values(), 1)]
    documents = offsets_of([1] * len(kept))[[*starts, len(kept)]]
    tokens = Tokens(words, offsets_of(list(map(len, kept))), documents, columns, bool(marks))
    levels = [[tags.get(row[at], "O") for row in rows]]
    yield tagged_corpus(source, tokens, levels, [sentence.line for sentence in sentences], ids)


def _sentences(source: Source, width: int) -> tuple[list[_Sentence], dict[int, str | None]]:
    """The sentences, and the ids of the documents that some of them start."""
    sentences: list[_Sentence] = []
    marks, opens = {}, True
    for number, line in source.lines():
        line = line.removeprefix("\ufeff")
        if mark := MARK.match(line):
            marks[len(sentences)] = mark[2]
        elif not line.strip():
            opens = True
        elif line[0] != "#":
            row = line.rstrip().split("\t")
            if len(row) < width:
                problem = f"This row has {len(row)} columns, not {width}. Part them with tabs."
                raise source.error(number, problem)
            if opens:
                sentences.append(_Sentence(number, []))
            sentences[-1].rows.append(row)
            opens = False
    return sentences, marks


def _tag_column(source: Source, names: list[str], rows: list[Row]) -> tuple[int, dict[str, str]]:
    """The column with the entity tags, and the tag in each of its distinct cells that has one."""
    found: dict[tuple[int, str], dict[str, str]] = defaultdict(dict)
    for at, cells in enumerate(zip(*rows, strict=False)):
        name = names[at] if at < len(names) else ""
        if name not in ("id", "form", "lemma"):
            for cell in set(cells).difference(BLANKS):
                for item in _ITEMS.split(cell):
                    key, _, value = item.rpartition("=")
                    found[at, key or name][cell] = value
    for (at, key), tags in sorted(
        found.items(), key=lambda f: (not _ENTITY_KEY.fullmatch(f[0][1]), f[0])
    ):
        values = set(tags.values())
        if _ENTITY_KEY.fullmatch(key):
            if all(is_tag(value) or _BARE_LABEL.fullmatch(value) for value in values):
                return at, tags
        elif all(map(is_tag, values)) and max(map(len, values)) > 1 and "chunk" not in key.lower():
            return at, tags
    raise source.error(
        None,
        "This looks like CoNLL-U without entity tags. Put them in MISC, as in NER=B-PER, "
        "or in a column of their own.",
    )


def _words(rows: list[Row], at: int, tags: dict[str, str]) -> Iterator[Row]:
    """The syntactic words; but a token of several words stays whole if it alone has the tag."""
    skip = 0
    for number, row in enumerate(rows):
        first, _, last = row[0].partition("-")
        if first.isdecimal() and last.isdecimal():
            parts = rows[number + 1 : number + 2 + int(last[:9]) - int(first[:9])]
            if row[at] in tags and not any(part[at] in tags for part in parts):
                skip = len(parts)
                yield row
        elif skip:
            skip -= 1
        elif "." not in row[0]:  # An empty node is no part of the text.
            yield row
