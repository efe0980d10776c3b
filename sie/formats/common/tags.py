"""Tags to spans and back, for every format that has a tag a token."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest

import numpy as np

from sie.data import schemes
from sie.data.corpus import Corpus
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.formats.columns.layout import BLANKS, is_tag
from sie.formats.common.fields import Changes
from sie.formats.common.source import Place, Source
from sie.kernels.arrays import ranges, row_of
from sie.kernels.jit import Array

_STACKED = re.compile(r"[|+;,](?=[BIESLU]-|O(?:$|[|+;,]))")
"""Parts the levels in one cell, as in I-ORG|B-LOC."""
_OPENS = re.compile(r"^[BIbi](?:$|[-_])|[-_][BI]$")

_BARE = " If every cell is a bare label, say so with --columns word,tag."
_DROPPED = "Left out {} spans that overlap a longer one: tags cannot hold both, but JSONL can."
_MOVED = "Changed {} spans to fit the edges of tokens and sentences. JSONL holds them as they are."


def spans_of(
    source: Source, levels: Sequence[Column], sentences: Array, place_of: Callable[[int], Place]
) -> TokenSpans:
    """Token spans from a column of tags for each level of nesting.

    Integer tags index `source.labels`. `place_of` gives a token's place.
    """
    columns = [_decoded(source, tags, sentences, place_of) for tags in levels]
    first, *others = [spans for spans in columns if len(spans)] or columns[:1]
    nested = [spans for spans in others if source.columns or not _is_rival(first, spans)]
    if len(nested) < len(others):
        source.warn(
            "Its tag columns tag the same entities, as gold and predicted tags do, so only the "
            "first is read. To read another, name it with --columns, as in --columns word,_,tag."
        )
    return _united([first, *nested])


def tagged_corpus(
    source: Source,
    tokens: Tokens,
    levels: Sequence[Iterable[str]],
    places: Sequence[Place],
    ids: Sequence[str],
) -> Corpus:
    """Each of `levels` has a tag a token. `places` are the sentences', and `ids` the documents'."""
    if source.to_tag or not levels:
        return Corpus.from_tokens(tokens, None, ids)
    spans = spans_of(
        source,
        [Column.from_strings(list(tags)) for tags in levels],
        tokens.sentences,
        lambda token: places[int(row_of(tokens.sentences, np.array(token)))],
    )
    return Corpus.from_tokens(tokens, spans, ids)


def _decoded(
    source: Source, tags: Column, sentences: Array, place_of: Callable[[int], Place]
) -> TokenSpans:
    names = _names(source, tags.vocabulary.strings)
    stacks = [_STACKED.split(name) for name in names]
    for number, name in enumerate(names):
        if not all(map(is_tag, stacks[number])):
            raise source.error(place_of(int(np.argmax(tags.ids == number))), _fault(source, name))
    levels = map(Column.from_strings, zip_longest(*stacks, fillvalue="O") if names else [()])
    return _united(
        [
            schemes.decode(Column(named.ids[tags.ids], named.vocabulary), sentences)
            for named in levels
        ]
    )


def _names(source: Source, cells: list[str]) -> list[str]:
    """The tag that each distinct cell stands for."""
    known = {str(number): name for number, name in enumerate(source.labels or ())}
    # A data frame turns integers into floats.
    names = [known.get(cell.removesuffix(".0"), cell) for cell in cells]
    every = {*names, *known.values()}
    if "O" not in every:
        names = ["O" if name in BLANKS else name for name in names]
    labels = every - {"O", *BLANKS}
    prefixed = set(filter(is_tag, labels))
    # A bare label may look like a tag, as E-MAIL does.
    bare = 2 * len(prefixed) <= len(labels) and not any(map(_OPENS.search, prefixed))
    if bare and (labels != every or source.columns):
        return [f"I-{name}" if name != "O" and name[:1].isalpha() else name for name in names]
    return names


def _fault(source: Source, name: str) -> str:
    if name in (source.labels or ()):
        return f"{name!r} in --labels is not an entity tag. List tags, such as O,B-PER,I-PER."
    if name.removeprefix("-").removesuffix(".0").isdecimal():
        return (
            f"The tag {name} is a number with no name. "
            "Name all the tags in order with --labels, such as --labels O,B-PER,I-PER."
        )
    if not name:
        return "This token has no tag. Each needs one, such as O or B-PER."
    return f"{name[:60]!r} is not an entity tag. Use O, or a tag such as B-PER or I-PER." + _BARE


def _is_rival(first: TokenSpans, other: TokenSpans) -> bool:
    """Whether two columns are two opinions on the same entities, and not two levels.

    A level seldom repeats a span of another, and lies within it or has labels of its own.
    """
    fewer, more = sorted((first, other), key=len)
    repeated = len(set(fewer) & set(more))
    same_edges = len({span[:2] for span in fewer} & {span[:2] for span in more})
    if repeated >= max(len(fewer) / 4, len(more) / 10) or same_edges > max(len(more) / 2, 2):
        return True
    covered = np.zeros(max(fewer.end.max(), more.end.max()), bool)
    covered[ranges(more.start, more.end)] = True
    touching = covered[fewer.start] | covered[fewer.end - 1]
    return bool(set(fewer.labels) & set(more.labels)) and touching.mean() < 0.5


def _united(levels: list[TokenSpans]) -> TokenSpans:
    return levels[0] if len(levels) == 1 else TokenSpans.of(set(chain.from_iterable(levels)))


def tags_of(corpus: Corpus, scheme: str, changes: Changes) -> tuple[list[str], Array]:
    """The tags' names, and each token's number among them. Counts the spans that do not fit."""
    spans, given = corpus.token_spans(), corpus.spans
    start, end = corpus.token_start[spans.start], corpus.token_end[spans.end - 1]
    if not (np.array_equal(start, given.start) and np.array_equal(end, given.end)):
        changes[_DROPPED] += len(given) - len(spans)
        changes[_MOVED] += len(set(corpus.with_token_spans(spans).spans) - set(given))
    names = schemes.tag_names(spans.labels, scheme)
    return names, schemes.encode(spans, corpus.tokenised.sentences, scheme)
