"""Writes column files: word, any lemma, POS and chunk, and the tag, parted by tabs."""

import re

import numpy as np

from sie.data.corpus import Corpus
from sie.formats.columns.layout import EXTRAS
from sie.formats.common.fields import Changes
from sie.formats.common.strings import Strings, listed, rows
from sie.formats.common.tags import tags_of
from sie.kernels.jit import Array

_BREAKS = re.compile("[\t\n\r\0]")
_CLEANED = "Changed {} tokens or tags that are empty or hold a tab or line break."


def render(corpus: Corpus, changes: Changes, scheme: str = "iob2") -> bytes:
    tokens = corpus.tokenised
    columns = [tokens.words, *(tokens.columns[name] for name in EXTRAS if name in tokens.columns)]
    parts: list[Strings | bytes] = []
    for column in columns:
        parts += [_cells(column.vocabulary.strings, column.ids, changes), b"\t"]
    lines = rows(*parts, _cells(*tags_of(corpus, scheme, changes), changes), b"\n")
    documents = rows(lines.grouped(tokens.sentences), b"\n").grouped(tokens.documents)
    if not tokens.marked:
        return documents.data.tobytes()
    plain = "-DOCSTART-" + "\t-X-" * (len(columns) - 1) + "\tO"
    marks = [f"###{name}" if re.fullmatch(r"MEDLINE:\d+", name) else plain for name in corpus.ids]
    return rows(listed(marks, json=False), b"\n\n", documents).tobytes()


def _cells(strings: list[str], ids: Array, changes: Changes) -> Strings:
    if _BREAKS.search("".join(strings)) or not all(map(str.strip, strings)):
        clean = [_BREAKS.sub(" ", string).strip(" ") or "_" for string in strings]
        changed = np.array([a != b for a, b in zip(strings, clean, strict=True)])
        changes[_CLEANED] += int(changed[ids].sum())
        strings = clean
    return listed(strings, json=False).take(ids)
