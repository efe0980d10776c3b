"""The labels found elsewhere in its document that bear on a span: its sources of context."""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.features import Reading
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.span_features import next_definition
from sie.features.abbreviations import BRACKET, SHORT_END
from sie.features.document import MENTIONS, NEXT, PREVIOUS, REACH, chain
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, float_kernel, inline

SOURCES = 10
(
    HEAD_IN_ANY_CASE,  # other mentions of its last word
    HEAD_AS_WRITTEN,
    SAME_PHRASE,  # other spans with the same words
    LONG_FORM,  # what it abbreviates
    SHORT_FORM,  # its abbreviation
    SECOND_BEFORE,  # the tokens beside it
    FIRST_BEFORE,
    FIRST_AFTER,
    SECOND_AFTER,
    TOPIC,  # the spans nearby
) = range(SOURCES)
NEARBY = 150
"""Tokens on each side whose entities give a span's topic."""
_SIDES = (PREVIOUS, NEXT)
_MOST_VOTERS = 3 * len(_SIDES) * MENTIONS + SOURCES  # The first three sources have many each.
_FIRST_SPAN = 1  # Row 0 of the votes is for the tokens that no span covers.


class Context(NamedTuple):
    """`votes` are float32 rows of label probabilities.

    With `at = span * SOURCES + source`, that source's vote on that span is the sum of the rows
    `voters[offsets[at]:offsets[at + 1]]`.
    """

    votes: Array
    offsets: Array
    voters: Array


class _Links(NamedTuple):
    """`mentions` link tokens, and `phrases` spans, to the one before and after that is alike."""

    mentions: Array
    phrases: Array
    defined: Array


def context_of(reading: Reading, spans: Proposals, phrase_keys: Array) -> Context:
    tokens = reading.tokens
    documents, count = tokens.sentences[tokens.documents], len(phrase_keys)
    phrases = chain(KeyIndex(room=count).add(phrase_keys), spans.start, documents, count, REACH)
    links = _Links(reading.linked, phrases, reading.defined)
    return Context(*_context(spans, tokens.words.ids, tokens.sentences, documents, links))


@float_kernel
def _context(
    spans: Proposals, ids: Array, sentences: Array, documents: Array, links: _Links
) -> tuple[Array, Array, Array]:
    votes, token_rows = _votes(spans, documents)
    offsets, voters = _voters(spans, ids, sentences, links, token_rows)
    return votes, offsets, voters


@inline
def _votes(spans: Proposals, documents: Array) -> tuple[Array, Array]:
    """Rows of label probabilities, and each token's row.

    After a row of zeros come a row a span, a row for the topic of each span, and a row for each
    token that spans cover.
    """
    start, end, chances = spans
    count, labels = chances.shape
    token_rows, used = np.zeros(documents[-1], np.int32), _FIRST_SPAN + 2 * count
    for span in range(count):
        for token in range(start[span], end[span]):
            if token_rows[token] == 0:
                token_rows[token] = used
                used += 1
    votes, nearby = np.zeros((used, labels), np.float32), np.zeros(labels)
    document, low, high = -1, 0, 0
    for span in range(count):
        if document < 0 or documents[document + 1] <= start[span]:
            while documents[document + 1] <= start[span]:
                document += 1
            low = high = span
            for label in range(labels):
                nearby[label] = 0
        while high < count and start[high] < min(start[span] + NEARBY, documents[document + 1]):
            for label in range(labels):
                nearby[label] += chances[high, label]
            high += 1
        while start[low] < start[span] - NEARBY:
            for label in range(labels):
                nearby[label] -= chances[low, label]
            low += 1
        for label in range(labels):
            chance = chances[span, label]
            votes[_FIRST_SPAN + span, label] = chance
            votes[_FIRST_SPAN + count + span, label] = max(nearby[label] - chance, 0.0)
            for token in range(start[span], end[span]):
                votes[token_rows[token], label] += chance
    return votes, token_rows


@inline
def _add_mentions(
    head: int, as_written: bool, ids: Array, linked: Array, rows: Array, voters: Array, count: int
) -> int:
    """Appends the `rows` of the other mentions of a token to `voters[:count]`."""
    for side in _SIDES:
        other = linked[head, side]
        for _ in range(MENTIONS):
            if other < 0:
                break
            voters[count] = rows[other]
            count += not as_written or ids[other] == ids[head]
            other = linked[other, side]
    return count


@inline
def _add_phrases(span: int, phrases: Array, voters: Array, count: int) -> int:
    """Appends the rows of the other spans with the same words to `voters[:count]`."""
    for side in _SIDES:
        other = phrases[span, side]
        for _ in range(MENTIONS):
            if other < 0:
                break
            voters[count] = _FIRST_SPAN + other
            count += 1
            other = phrases[other, side]
    return count


@inline
def _voters(
    spans: Proposals, ids: Array, sentences: Array, links: _Links, rows: Array
) -> tuple[Array, Array]:
    """The `offsets` and `voters` of a `Context`. `rows` gives each token's row of the votes."""
    mentions, phrases, defined = links
    starts, ends, _ = spans
    offsets = np.empty(len(starts) * SOURCES + 1, np.int64)
    voters = np.empty(len(starts) * _MOST_VOTERS + 1, np.int32)
    long_form = np.empty(len(starts), np.int64)  # its last token, which later mentions inherit
    offsets[0] = sentence = cursor = count = 0
    for span in range(len(starts)):
        start, end, earlier = starts[span], ends[span], phrases[span, PREVIOUS]
        while sentences[sentence + 1] <= start:
            sentence += 1
        long_form[span], short_form = long_form[earlier] if earlier >= 0 else -1, -1
        cursor = next_definition(defined, cursor, start)
        if cursor < len(defined):
            bracket = defined[cursor, BRACKET]
            if bracket + 1 == start and defined[cursor, SHORT_END] == end:
                long_form[span] = bracket - 1
            if bracket == end:
                short_form = bracket + 1
        for source in range(SOURCES):
            token = -1
            if source <= HEAD_AS_WRITTEN:
                as_written = source == HEAD_AS_WRITTEN
                count = _add_mentions(end - 1, as_written, ids, mentions, rows, voters, count)
            elif source == SAME_PHRASE:
                count = _add_phrases(span, phrases, voters, count)
            elif source == LONG_FORM:
                token = long_form[span]
            elif source == SHORT_FORM:
                token = short_form
            elif source == TOPIC:
                voters[count] = _FIRST_SPAN + len(starts) + span
                count += 1
            else:
                beside = (start if source < FIRST_AFTER else end) + source - FIRST_AFTER
                token = beside if sentences[sentence] <= beside < sentences[sentence + 1] else -1
            if token >= 0:
                voters[count] = rows[token]
                count += 1
            offsets[span * SOURCES + source + 1] = count
    return offsets, voters[:count]
