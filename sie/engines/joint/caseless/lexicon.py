"""How the training data writes each word, inside names and outside them."""

from dataclasses import dataclass

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Vocabulary
from sie.engines.joint.caseless.capitals import ALL_CAPITALS, INITIAL, NO_CAPITAL, Words, openers
from sie.kernels.hashing import KeyIndex, probe
from sie.kernels.jit import Array, kernel
from sie.support import store

PLACES = 3
OUTSIDE, FIRST, LATER = range(PLACES)
"""A token's place: outside any name, or in one."""
UNKNOWN = ALL_CAPITALS
"""The hint of a word that training lacks. Others have INITIAL or NO_CAPITAL, as they mostly do."""
_LONG = 6  # Unknown words with this many characters or more are all written alike.
_FOLDS = 8
_OPENER_WEIGHT = 0.01


@dataclass(eq=False)
class Lexicon:
    """`index` numbers the words' `hints`, and their `patterns` [words, PLACES].

    Both end with rows for unknown words, one for each length up to _LONG. `opens_capitalised`
    says whether sentences mostly begin with a capital, names apart.
    """

    index: KeyIndex
    hints: Array
    patterns: Array
    opens_capitalised: bool

    def rows(self, vocabulary: Vocabulary, words: Words) -> Array:
        """Each word's row. That of an unknown word is negative."""
        return _rows(self.index.slots, words.keys, vocabulary.offsets)

    def state(self) -> store.State:
        return {**vars(self), "index": self.index.keys}

    @classmethod
    def restore(cls, state: store.State) -> "Lexicon":
        index = KeyIndex(store.array(state["index"], np.uint64, None))
        hints = store.array(state["hints"], np.uint16, len(index) + _LONG)
        patterns = store.array(state["patterns"], np.uint16, len(hints), PLACES)
        store.expect(state, opens_capitalised=bool)
        return cls(index, hints, patterns, state["opens_capitalised"])


@kernel
def _rows(slots: Array, keys: Array, offsets: Array) -> Array:
    rows = np.empty(len(keys), np.int64)
    for word in range(len(keys)):
        _, row = probe(slots, keys[word])
        length = min(max(offsets[word + 1] - offsets[word], 1), _LONG)
        rows[word] = row if row >= 0 else length - 1 - _LONG
    return rows


def places(spans: TokenSpans, size: int) -> Array:
    return _places(spans.start, spans.end, size)


@kernel
def _places(start: Array, end: Array, size: int) -> Array:
    place = np.zeros(size, np.int8)
    for span in range(len(start)):
        for token in range(start[span], end[span]):
            place[token] = FIRST if token == start[span] else LATER
    return place


def learn(
    tokens: Tokens, words: Words, spans: TokenSpans, ordinary: Array
) -> tuple[Lexicon, Array]:
    """From the tokens of the mask `ordinary`. Also returns a hint for each token.

    That comes from the other folds, so that words are unknown as often as they are in new text.
    """
    ids = tokens.words.ids
    place, index = places(spans, len(tokens)), KeyIndex()
    row = index.add(words.keys)
    # An opening capital counts as none outside a name, and hardly counts in one.
    opens = openers(ids, tokens.sentences, words.cased)
    unsure = opens & (words.patterns == INITIAL)[ids]
    plain = (words.patterns == NO_CAPITAL)[ids] | (unsure & (place == OUTSIDE))
    cell, size = row[ids] * np.int64(_FOLDS), len(index) * _FOLDS
    cell += tokens.per_token(tokens.blocks(_FOLDS))
    # A word in lower case outside a name is a common one, whatever its sentence.
    small, capital = (
        np.bincount(cell[own], minlength=size).reshape(-1, _FOLDS)
        for own in (plain & (ordinary | (place == OUTSIDE)), ~plain & ordinary)
    )
    hints = _hints(small.sum(axis=1), capital.sum(axis=1))
    held_out = _hints(*(own.sum(axis=1, keepdims=True) - own for own in (small, capital)))

    counted = ordinary & words.cased[ids] & ~(unsure & (place == OUTSIDE))
    weights = np.where(unsure[counted], _OPENER_WEIGHT, 1)
    counts = np.bincount((ids * np.int64(PLACES) + place)[counted], weights, len(row) * PLACES)
    counts = counts.reshape(-1, PLACES)
    unknown = _unknown_patterns(tokens, words, counts * ((small + capital).sum(1) == 1)[row, None])
    patterns = _known_patterns(row, words.patterns, counts, unknown[-1])
    known = hints != UNKNOWN
    hints = np.append(hints[known], np.full(_LONG, UNKNOWN, np.uint16))
    opening = unsure[opens & ordinary & (place == OUTSIDE)]
    patterns, opens_capitalised = (
        np.vstack([patterns[known], unknown]),
        2 * opening.sum() >= len(opening),
    )
    lexicon = Lexicon(KeyIndex(index.keys[known]), hints, patterns, bool(opens_capitalised))
    return lexicon, held_out.ravel()[cell]


def _hints(small: Array, capital: Array) -> Array:
    hints = np.where(capital > small, np.uint16(INITIAL), np.uint16(NO_CAPITAL))
    hints[small + capital == 0] = UNKNOWN
    return hints


def _unknown_patterns(tokens: Tokens, words: Words, counts: Array) -> Array:
    """[_LONG, PLACES]: the commonest of the plain patterns, by the `counts` of the rarest words."""
    plain = np.array([NO_CAPITAL, INITIAL, ALL_CAPITALS], np.uint16)
    lengths = np.diff(tokens.words.vocabulary.offsets).clip(1, _LONG)
    votes = np.zeros((len(plain), _LONG, PLACES))
    for own, pattern in zip(votes, plain, strict=True):
        np.add.at(own, lengths[words.patterns == pattern] - 1, counts[words.patterns == pattern])
    return plain[(votes + votes.mean(axis=1, keepdims=True) / len(counts)).argmax(axis=0)]


def _known_patterns(row: Array, patterns: Array, counts: Array, unknown: Array) -> Array:
    """[rows, PLACES]: the commonest of a row's words in each place, by `counts` [words, PLACES].

    In a place where it was never seen, a word keeps any capitals that it has elsewhere.
    """
    found = np.empty((row.max() + 1, PLACES), np.uint16)
    elsewhere = counts.sum(axis=1) * (patterns != NO_CAPITAL) / (counts.sum() + 1) * _OPENER_WEIGHT
    for place in range(PLACES):
        votes = counts[:, place] + elsewhere
        order = np.lexsort((-votes, row))
        best = order[np.diff(row[order], prepend=-1) > 0]
        found[:, place] = np.where(votes[best] > 0, patterns[best], unknown[place])
    return found
