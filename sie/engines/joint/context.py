"""The labels found elsewhere in its document that bear on a span: its sources of context."""

from typing import NamedTuple

import numpy as np

from sie.engines.joint.features import LOWER, Reading
from sie.engines.joint.lattice import Proposals
from sie.features.abbreviations import BRACKET, SHORT_END
from sie.features.document import MENTIONS, NEXT, PREVIOUS, REACH, chain
from sie.kernels.hashing import START, mix, numbered
from sie.kernels.jit import Array, inline
from sie.kernels.simd import LANES, greater, load, save, spread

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
_FIRST_SPAN = 1  # Row 0 of the votes is for the tokens that no span covers.
SENTENCE, DOCUMENT, DEFINITION, _LONG_FORM, _SHORT_FORM = _PLACES = (0, 1, 2, 3, 4)
"""A span's sentence, its document, the first definition of an abbreviation that closes after its
start, the last token of what it abbreviates, and its own abbreviation. The last two may be -1."""


class Context(NamedTuple):
    """`votes` are float32 rows of label probabilities, padded.

    After a row of zeros come a row a span, a row for the topic of each span, and a row for each
    token that spans cover, which `token_rows` gives. `phrases` link spans with the same words.
    """

    spans: Proposals
    places: Array
    phrases: Array
    votes: Array
    token_rows: Array


@inline
def phrase_key(reading: Reading, start: int, end: int) -> np.uint64:
    key = START
    for token in range(start, end):
        key = mix(key, reading.table[reading.text.ids[token], LOWER])
    return key


@inline
def context_of(reading: Reading, spans: Proposals, width: int) -> Context:
    count = len(spans.start)
    keys = np.empty(count, np.uint64)
    for span in range(count):
        keys[span] = phrase_key(reading, spans.start[span], spans.end[span])
    phrases = chain(numbered(keys), spans.start, reading.documents, count, REACH)
    places = _places(reading, spans, phrases)
    votes, token_rows = _votes(spans, places, len(reading.text.ids), width)
    return Context(spans, places, phrases, votes, token_rows)


@inline
def _places(reading: Reading, spans: Proposals, phrases: Array) -> Array:
    sentences, documents, defined = reading.text.sentences, reading.documents, reading.defined
    places = np.empty((len(spans.start), len(_PLACES)), np.int32)
    sentence = document = cursor = 0
    for span in range(len(places)):
        start, end, earlier = spans.start[span], spans.end[span], phrases[span, PREVIOUS]
        while sentences[sentence + 1] <= start:
            sentence += 1
        while documents[document + 1] <= start:
            document += 1
        while cursor < len(defined) and defined[cursor, SHORT_END] <= start:
            cursor += 1
        places[span, SENTENCE], places[span, DOCUMENT] = sentence, document
        places[span, DEFINITION], places[span, _SHORT_FORM] = cursor, -1
        places[span, _LONG_FORM] = places[earlier, _LONG_FORM] if earlier >= 0 else -1
        if cursor < len(defined):
            bracket = defined[cursor, BRACKET]
            if bracket + 1 == start and defined[cursor, SHORT_END] == end:
                places[span, _LONG_FORM] = bracket - 1
            if bracket == end:
                places[span, _SHORT_FORM] = bracket + 1
    return places


@inline
def _votes(spans: Proposals, places: Array, tokens: int, width: int) -> tuple[Array, Array]:
    start, end, chances = spans
    count, labels = chances.shape
    token_rows, used = (
        np.zeros(tokens + 1, np.int32),
        _FIRST_SPAN + 2 * count,
    )  # The last is for -1.
    for span in range(count):
        for token in range(start[span], end[span]):
            is_new = token_rows[token] == 0
            token_rows[token] += is_new * used
            used += is_new
    votes, nearby = np.zeros((used, width), np.float32), np.empty(width, np.float32)
    for span in range(count):
        for label in range(labels):
            votes[_FIRST_SPAN + span, label] = chances[span, label]
    low = high = 0
    for span in range(count):
        own, document = _FIRST_SPAN + span, places[span, DOCUMENT]
        if places[low, DOCUMENT] != document or not span:
            low = high = span
            for lane in range(0, width, LANES):
                save(nearby, lane, spread(0.0))
        while (
            high < count
            and start[high] < start[span] + NEARBY
            and places[high, DOCUMENT] == document
        ):
            _add_vote(votes, _FIRST_SPAN + high, 1.0, nearby, 0)
            high += 1
        while start[low] < start[span] - NEARBY:
            _add_vote(votes, _FIRST_SPAN + low, -1.0, nearby, 0)
            low += 1
        for lane in range(0, width, LANES):
            others = load(nearby, lane) - load(votes, own * width + lane)
            save(votes, (own + count) * width + lane, greater(others, spread(0.0)))
        for token in range(start[span], end[span]):
            _add_vote(votes, own, 1.0, votes, token_rows[token] * width)
    return votes, token_rows


@inline
def _add_vote(votes: Array, row: int, factor: float, out: Array, at: int) -> None:
    width = votes.shape[1]
    for lane in range(0, width, LANES):
        vote = load(votes, row * width + lane) * spread(factor)
        save(out, at + lane, load(out, at + lane) + vote)


@inline
def write_votes(reading: Reading, context: Context, span: int, out: Array, voters: Array) -> None:
    """Fills float32 [SOURCES, labels padded] with each source's summed vote on a span, and
    `voters` with how many took part."""
    spans, places, phrases, votes, rows = context
    ids, linked, sentences = reading.text.ids, reading.mentions.linked, reading.text.sentences
    start, end, width = spans.start[span], spans.end[span], votes.shape[1]
    first, last = sentences[places[span, SENTENCE]], sentences[places[span, SENTENCE] + 1]
    for lane in range(0, SOURCES * width, LANES):
        save(out, lane, spread(0.0))
    mentions = as_written = alike = 0
    for side in _SIDES:
        other = linked[end - 1, side]
        for _ in range(MENTIONS):
            if other < 0:
                break
            is_same = ids[other] == ids[end - 1]
            _add_vote(votes, rows[other], 1.0, out, HEAD_IN_ANY_CASE * width)
            _add_vote(votes, rows[other], np.float32(is_same), out, HEAD_AS_WRITTEN * width)
            mentions, as_written, other = mentions + 1, as_written + is_same, linked[other, side]
        other = phrases[span, side]
        for _ in range(MENTIONS):
            if other < 0:
                break
            _add_vote(votes, _FIRST_SPAN + other, 1.0, out, SAME_PHRASE * width)
            alike, other = alike + 1, phrases[other, side]
    voters[HEAD_IN_ANY_CASE], voters[HEAD_AS_WRITTEN] = mentions, as_written
    voters[SAME_PHRASE], voters[TOPIC] = alike, 1
    for source in range(LONG_FORM, TOPIC):
        if source <= SHORT_FORM:
            token = places[span, _LONG_FORM + source - LONG_FORM]
        else:
            token = (start if source < FIRST_AFTER else end) + source - FIRST_AFTER
            token = token if first <= token < last else -1
        _add_vote(votes, rows[token], 1.0, out, source * width)
        voters[source] = token >= 0
    _add_vote(votes, _FIRST_SPAN + len(places) + span, 1.0, out, TOPIC * width)
