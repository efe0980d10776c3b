"""Hugging Face datasets as JSONL: a sentence a line, with a list of tokens and a list of tags."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.formats.common.fields import Changes
from sie.formats.common.strings import array, column, listed, numbers, rows
from sie.formats.common.tags import spans_of, tags_of
from sie.formats.records.parsing import TOKEN_KEYS, Records, missing
from sie.kernels.arrays import row_numbers, row_of

TAG_KEYS = ("ner_tags", "tags", "labels", "ner", "label")


def read(records: Records) -> Iterator[Corpus]:
    source, token_key = records.source, records.key(*TOKEN_KEYS) or "tokens"
    tag_key = None if source.to_tag else records.key(*TAG_KEYS)
    if tag_key is None:
        missing(records, "ner_tags")
    places, ids, sentences, tags = [], [], [], []
    for place, name, record in records:
        words = record.get(token_key)
        if not isinstance(words, list) or set(map(type, words)) - {str}:
            raise source.error(place, f'This record needs a list of strings under "{token_key}".')
        if tag_key:
            given = record.get(tag_key)
            if not isinstance(given, list) or len(given) != len(words):
                count = len(given) if isinstance(given, list) else "no"
                problem = f"This record has {len(words)} tokens and {count} tags."
                raise source.error(place, f"{problem} Give each token one tag.")
            tags.append(given)
        places.append(place)
        ids.append(name)
        sentences.append(words)
    tokens, spans = replace(Tokens.from_lists(sentences), marked=False), None
    if tag_key:
        spans = spans_of(
            source,
            Column.from_strings(list(map(str, chain.from_iterable(tags)))),
            tokens.sentences,
            lambda token: places[row_of(tokens.sentences, np.array(token))],
        )
    yield Corpus.from_tokens(tokens, spans, ids)


def render(corpus: Corpus, changes: Changes) -> bytes:
    """Tags are IOB2 strings. A document of several sentences numbers them after its id."""
    tokens = corpus.split
    names, tags = tags_of(corpus, "iob2", changes)
    document = row_numbers(tokens.documents)
    part = rows(b"-", numbers(np.arange(len(document)) - tokens.documents[document] + 1))
    several = np.diff(tokens.documents)[document] > 1
    part = part._replace(end=np.where(several, part.end, part.start))
    return rows(
        *(b'{"id": "', listed(corpus.ids).take(document), part, b'", "tokens": ['),
        *(array(tokens.sentences, b'"', column(tokens.words), b'"'), b'], "ner_tags": ['),
        *(array(tokens.sentences, b'"', listed(names).take(tags), b'"'), b"]}\n"),
    ).tobytes()
