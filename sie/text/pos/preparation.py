"""Gives training data POS tags that are no better than those a model will meet."""

import logging
from dataclasses import replace

import numpy as np

from sie.data.tokens import NO_TAG, Tokens
from sie.data.vocabulary import Column
from sie.kernels.arrays import offsets_of, ranges
from sie.kernels.hashing import KeyIndex, slice_keys
from sie.kernels.jit import Array
from sie.support.parallel import thread_map
from sie.text.pos.tagger import MAX_TAGS, PosTagger, numbered, train

log = logging.getLogger(__name__)

FOLDS = 2


def tag_for_training(
    tokens: Tokens, tagger: PosTagger, source: Tokens, seed: int = 0, threads: int = 1
) -> Column:
    """Tags that are no better than those of new text. `tagger` has learnt from `source`.

    A tagger is too often right on text that it has seen. So where documents share text with
    `source`, each fold of them is tagged by a tagger that has learnt without that fold.
    """
    twin = _twins(source, tokens)
    if np.diff(source.sentences)[twin >= 0].sum() < 0.01 * len(tokens):
        return tagger.tag(tokens)
    folds = tokens.folds(FOLDS, seed)
    # A sentence without a twin may be cut or spelt otherwise, so it goes with the one before it.
    last_twin = np.maximum.accumulate(np.where(twin >= 0, np.arange(len(twin)), -1))
    near = (last_twin >= 0) & (np.arange(len(twin)) - last_twin < 10)
    source_folds = np.where(near, folds[twin[last_twin]], -1)

    def held_out(fold: int) -> Array:
        rest = source.take_sentences(np.flatnonzero(source_folds != fold))
        other = train(rest, seed) if len(rest) else tagger
        own = tokens.take_sentences(np.flatnonzero(folds == fold))
        return numbered(other.names, tagger.tags)[other.numbers(own)]

    numbers, token_folds = np.empty(len(tokens), np.int32), tokens.per_token(folds)
    for fold, found in enumerate(thread_map(held_out, range(FOLDS), threads)):
        numbers[token_folds == fold] = found
    return tagger.names.take(numbers)


def prepare(
    tokens: Tokens,
    source: Tokens | None = None,
    seed: int = 0,
    threads: int = 1,
    tagger: PosTagger | None = None,
) -> tuple[Tokens, PosTagger | None]:
    """The tokens with the POS tags to learn from, and the tagger for the model to hold.

    The tagger learns from `source`, unless it is given because it already has. Without a source
    it learns from the tokens' own POS column, if they have one. That column stays as "given_pos",
    for an engine that will never meet raw text.
    """
    native = source is None
    if source is None:
        if "pos" not in tokens.columns:
            return tokens, None
        if len(tokens.columns["pos"].vocabulary) > MAX_TAGS:
            log.warning(f"Ignored the POS column, as it has over {MAX_TAGS} different values.")
            return with_tags(tokens, None), None
        source = _tagged_sentences(tokens)
    if tagger is None:
        tagger = replace(train(source, seed), native=native)
    tagged = with_tags(tokens, tag_for_training(tokens, tagger, source, seed, threads))
    if native:
        given = tokens.columns["pos"]
        if source is not tokens:
            both = Column.concatenate([given, tagged.columns["pos"]])
            given = both.take(np.arange(len(tokens)) + len(tokens) * _is_untagged(given))
        tagged.columns["given_pos"] = given
    return tagged, tagger


def _is_untagged(tags: Column) -> Array:
    return np.array([tag == NO_TAG for tag in tags.vocabulary.strings], bool)[tags.ids]


def _tagged_sentences(tokens: Tokens) -> Tokens:
    """Less the sentences of files that had no tags, unless those are all."""
    tagged = np.diff(offsets_of(~_is_untagged(tokens.columns["pos"]))[tokens.sentences]) > 0
    lacking = ~tagged & (np.diff(tokens.sentences) > 0)
    return (
        tokens.take_sentences(np.flatnonzero(tagged)) if tagged.any() and lacking.any() else tokens
    )


def with_tags(tokens: Tokens, tags: Column | None) -> Tokens:
    """The tokens with `tags` as their POS column, or without one."""
    others = {name: column for name, column in tokens.columns.items() if name != "pos"}
    return replace(tokens, columns=others if tags is None else {**others, "pos": tags})


def _twins(source: Tokens, tokens: Tokens) -> Array:
    """For each sentence of `source`, one of `tokens` with the same characters, or -1."""
    if source is tokens:
        return np.arange(len(tokens.sentences) - 1)
    index = KeyIndex()
    first = np.unique(index.add(_sentence_keys(tokens)), return_index=True)[1]
    return np.append(first, -1)[index.find(_sentence_keys(source))]


def _sentence_keys(tokens: Tokens) -> Array:
    ids, vocabulary = tokens.words.ids, tokens.words.vocabulary
    start, end = vocabulary.offsets[ids], vocabulary.offsets[ids + 1]
    edges = offsets_of(end - start)[tokens.sentences]
    return slice_keys(vocabulary.chars[ranges(start, end)], edges[:-1], edges[1:])
