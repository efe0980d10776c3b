"""Tags to spans and back, for every format that has a tag a token."""

from collections.abc import Callable

import numpy as np

from sie.data import schemes
from sie.data.corpus import Corpus
from sie.data.spans import TokenSpans
from sie.data.vocabulary import Column
from sie.formats.columns.layout import is_tag
from sie.formats.common.fields import Changes
from sie.formats.common.source import Place, Source
from sie.kernels.jit import Array

_DROPPED = "Left out {} spans that overlap a longer one: tags cannot hold both, but JSONL can."
_MOVED = "Changed {} spans to fit the edges of tokens and sentences. JSONL holds them as they are."


def spans_of(
    source: Source, tags: Column, sentences: Array, place_of: Callable[[int], Place]
) -> TokenSpans:
    """Token spans. Integer tags index `source.labels`. `place_of` gives a token's place."""
    known = {str(number): name for number, name in enumerate(source.labels or ())}
    names = [known.get(tag, tag) for tag in tags.vocabulary.strings]
    every = {*names, *known.values()}
    if "O" in every and not any(map(is_tag, every - {"O"})):  # Bare labels, the IO scheme.
        names = [f"I-{name}" if name != "O" and name[:1].isalpha() else name for name in names]
    for number, name in enumerate(names):
        if is_tag(name):
            continue
        if name in known.values():
            problem = (
                f"{name!r} in --labels is not an entity tag. List tags, such as O,B-PER,I-PER."
            )
        elif name.removeprefix("-").isdecimal():
            problem = (
                f"The tag {name} is a number with no name. "
                "Name all the tags in order with --labels, such as --labels O,B-PER,I-PER."
            )
        elif not name:
            problem = "This token has no tag. Each needs one, such as O or B-PER."
        else:
            problem = f"{name[:60]!r} is not an entity tag. Use O, or a tag such as B-PER or I-PER."
        raise source.error(place_of(int(np.argmax(tags.ids == number))), problem)
    named = Column.from_strings(names)
    return schemes.decode(Column(named.ids[tags.ids], named.vocabulary), sentences)


def tags_of(corpus: Corpus, scheme: str, changes: Changes) -> tuple[list[str], Array]:
    """The tags' names, and each token's number among them. Counts the spans that do not fit."""
    spans, given = corpus.token_spans(), corpus.spans
    start, end = corpus.token_start[spans.start], corpus.token_end[spans.end - 1]
    if not (np.array_equal(start, given.start) and np.array_equal(end, given.end)):
        changes[_DROPPED] += len(given) - len(spans)
        changes[_MOVED] += len(set(corpus.with_token_spans(spans).spans) - set(given))
    names = schemes.tag_names(spans.labels, scheme)
    return names, schemes.encode(spans, corpus.split.sentences, scheme)
