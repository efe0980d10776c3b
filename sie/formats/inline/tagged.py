"""A sentence a line, as `word/tag` or `word|POS|tag`, or as its words, a tab and their tags."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.formats.columns.layout import MARK
from sie.formats.common.source import Source
from sie.formats.common.tags import tagged_corpus
from sie.formats.inline.marks import Joint, joint_of


def read(source: Source) -> Iterator[Corpus]:
    if not (joint := joint_of(source.head)):
        raise source.error(1, "Its tokens have no tags. Write each as word|tag or word/tag.")
    sentences: list[list[list[str]]] = []
    places, opens = [], True
    for number, line in source.lines():
        if not line.strip() or MARK.match(line.replace(joint.sign, " ")):
            opens = True
            continue
        if opens or not joint.a_token_a_line:
            sentences.append([])
            places.append(number)
        sentences[-1] += _rows(source, number, line, joint)
        opens = False
    tokens = Tokens.from_lists([[row[0] for row in rows] for rows in sentences])
    rows = list(chain.from_iterable(sentences))
    columns = {"pos": Column.from_strings([row[1] for row in rows])} if joint.parts > 2 else {}
    tokens = replace(tokens, documents=np.array([0, len(sentences)]), columns=columns, marked=False)
    yield tagged_corpus(
        source, tokens, [[row[-1] for row in rows]], places, [source.document_id(1)]
    )


def _rows(source: Source, number: int, line: str, joint: Joint) -> list[list[str]]:
    if joint.sign == "\t":
        words, _, tags = (part.split() for part in line.strip().rpartition("\t"))
        if len(words) != len(tags):
            problem = f"This line has {len(words)} tokens and {len(tags)} tags."
            raise source.error(number, f"{problem} Give each token one tag.")
        return list(map(list, zip(words, tags, strict=True)))
    items = filter(None, line.replace("\t", " ").split(" "))
    rows = [item.rsplit(joint.sign, joint.parts - 1) for item in items]
    if short := next((row for row in rows if len(row) < joint.parts), None):
        form = joint.sign.join(["word", *["POS"] * (joint.parts - 2), "tag"])
        raise source.error(number, f"{joint.sign.join(short)[:60]!r} has no tag. Write it {form}.")
    return [row for row in rows if row[0]]
