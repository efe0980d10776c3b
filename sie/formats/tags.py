"""Checks a column of tags and turns it into spans, for every format that has a tag a token."""

from collections.abc import Callable

import numpy as np

from sie import schemes
from sie.formats.layout import is_tag
from sie.formats.source import Source
from sie.jit import Array
from sie.spans import Spans
from sie.vocabulary import Column


def spans_of(
    source: Source, tags: Column, sentences: Array, line_of: Callable[[int], int]
) -> Spans:
    """Token spans. Integer tags index `source.labels`. `line_of` gives a token's line."""
    known = {str(number): name for number, name in enumerate(source.labels or ())}
    names = [known.get(tag, tag) for tag in tags.vocabulary.strings]
    for number, name in enumerate(names):
        if is_tag(name):
            continue
        if name in known.values():
            problem = f"{name!r} in --labels is not an entity tag. List tags, such as O,B-PER,I-PER."
        elif name.removeprefix("-").isdecimal():
            problem = (
                f"The tag {name} is a number with no name. "
                "Name all the tags in order with --labels, such as --labels O,B-PER,I-PER."
            )
        else:
            problem = f"{name[:60]!r} is not an entity tag. Use O, or a tag such as B-PER or I-PER."
        raise source.error(line_of(int(np.argmax(tags.ids == number))), problem)
    named = Column.from_strings(names)
    return schemes.decode(Column(named.ids[tags.ids], named.vocabulary), sentences)
