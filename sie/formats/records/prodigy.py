"""Writes Prodigy's JSONL."""

import numpy as np

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes, Fields
from sie.formats.common.strings import array, column, listed, numbers, rows


def render(corpus: Corpus, changes: Changes) -> memoryview:
    """With tokens, since Prodigy refuses a span that its own tokens would not fit."""
    fields, spans = Fields(corpus), corpus.spans
    runs = corpus.tokenised.sentences[corpus.tokenised.documents]
    shift, first = (np.repeat(at[:-1], np.diff(runs)) for at in (corpus.offsets, runs))
    spaced = np.append(corpus.token_start[1:], 0)[: len(shift)] > corpus.token_end
    spaced[runs[1:][np.diff(runs) > 0] - 1] = False
    tokens = array(
        runs,
        *(b'{"text": "', column(corpus.tokenised.words), b'", "start": '),
        *(numbers(corpus.token_start - shift), b', "end": ', numbers(corpus.token_end - shift)),
        *(b', "id": ', numbers(np.arange(len(first)) - first), b', "ws": '),
        *(listed(["false", "true"]).take(spaced.astype(np.int64)), b"}"),
    )
    token_start = np.searchsorted(corpus.token_end, spans.start, "right") - fields.per_span(runs)
    token_end = np.searchsorted(corpus.token_start, spans.end) - 1 - fields.per_span(runs)
    entities = array(
        fields.runs,
        *(b"{", *fields.span(), b', "token_start": ', numbers(token_start)),
        *(b', "token_end": ', numbers(token_end), b', "label": "', fields.labels, b'"'),
        *(fields.confidence(b"score"), b"}"),
    )
    return rows(
        *(b'{"text": "', fields.texts, b'", "tokens": [', tokens, b"]"),
        *fields.if_known(b', "spans": [', entities, b"]"),
        *(b', "meta": {"id": "', fields.ids, b'"}}\n'),
    ).data.data
