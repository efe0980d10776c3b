"""Records with a list of tokens, and a tag a token (Hugging Face) or spans of tokens (GLiNER)."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.formats.common.source import Place
from sie.formats.common.tags import tagged_corpus
from sie.formats.records.values import TAG_KEYS, TOKEN_KEYS, Record, Records

_SPAN_KEYS = ("ner", "entities", "spans", "mentions", "entity_mentions")
_INNER_TAGS = "nested_ner_tags"


def read(records: Records) -> Iterator[Corpus]:
    source, token_key = records.source, records.key(*TOKEN_KEYS) or "tokens"
    places, ids, sentences = [], [], []
    for place, name, record in records:
        words = record.get(token_key)
        if not isinstance(words, list) or set(map(type, words)) - {str}:
            raise source.error(place, f'This record needs a list of strings under "{token_key}".')
        places.append(place)
        ids.append(name)
        sentences.append(words)
    tokens = replace(Tokens.from_lists(sentences), marked=False)
    key = None if source.to_tag else records.key(*TAG_KEYS, *_SPAN_KEYS)
    if key is None:
        for place, record in () if source.to_tag else zip(places, records.items, strict=True):
            records.refuse_unread(record, place)
        records.missing("ner_tags")
        corpus = Corpus.from_tokens(tokens, None, ids)
    elif key in _SPAN_KEYS and not isinstance(records.first(key), str | int | float):
        corpus = Corpus.from_tokens(tokens, _spans(records, key, tokens), ids)
    else:
        keys = [key, _INNER_TAGS] if _INNER_TAGS in records.items[0] else [key]
        levels = [
            map(str, chain.from_iterable(_tags(records, name, places, sentences))) for name in keys
        ]
        named = replace(source, labels=source.labels or records.names.get(key))
        corpus = tagged_corpus(named, tokens, levels, places, ids)
    if key and (blank := [n for n, record in enumerate(records.items) if record.get(key) is None]):
        corpus = unknown.in_documents(corpus, np.array(blank))
    yield corpus


def _tags(
    records: Records, key: str, places: list[Place], sentences: list[list[str]]
) -> Iterator[list[Record]]:
    for place, words, record in zip(places, sentences, records.items, strict=True):
        if (given := record.get(key)) is None:
            records.refuse_unread(record, place)
            given = ["O"] * len(words)
        if not isinstance(given, list) or len(given) != len(words):
            count = len(given) if isinstance(given, list) else "no"
            problem = f"This record has {len(words)} tokens and {count} tags."
            raise records.source.error(place, f"{problem} Give each token one tag.")
        yield given


def _spans(records: Records, key: str, tokens: Tokens) -> TokenSpans:
    """GLiNER's spans include their end. So do any others, if one starts where it ends."""
    given = [records.mentions(record.get(key), place, key) for place, _, record in records]
    last = key == "ner" or any(start == end for own in given for start, end, *_ in own)
    spans, edges = set(), tokens.sentences.tolist()
    for own, shift, limit in zip(given, edges, edges[1:], strict=False):
        for start, end, label, _, place, _ in own:
            if not 0 <= start < end + last <= limit - shift:
                raise records.source.error(
                    place,
                    f"The span {start}-{end} does not lie in its {limit - shift} tokens. Count "
                    f"tokens from 0, and {'include' if last else 'exclude'} the end.",
                )
            spans.add((shift + start, shift + end + last, label))
    return TokenSpans.of(spans)
