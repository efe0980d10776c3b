"""The rules as kernels read them and as a model file holds them: arrays and hashes, no words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from sie.kernels.characters import UNCASED
from sie.kernels.jit import Array
from sie.support import store
from sie.text.tokeniser.lexicon import Lexicon
from sie.text.tokeniser.rules import BLOCKS, DOMAINS, GAPS, ROWS, SIDES, Rules

ABBREVIATION, OPENER, STARTER, HEADING, TRAILING, FOLLOWER = 1, 2, 4, 8, 16, 32
FIRST_PART, LAST_PART, DOMAIN, RECASED = 64, 128, 256, 512
"""A word's roles, as bits of its value in `Tables.words`. RECASED is for "dr" and "DR"."""
_FLAGS = ("keep_dots", "lower_case", "marks_lines", "hides", "literal", "bare_affixes")
_SIEVE_SLOTS, _SIEVE_SIZES = 1024, 16


def sieve_slot(first: int, size: int) -> int:
    """For a word of that `size` and `first` character."""
    return (first * _SIEVE_SIZES + size) & (_SIEVE_SLOTS - 1)


class Tables(NamedTuple):
    """`Rules` explains the fields. `words` has the roles of all its listed words.

    `bare_affixes` says that some affix has no mark, so that any word may have to be cut. `sieve` is
    true at the `sieve_slot` of each starter and heading, which spares most words a look-up.
    """

    inside: Array
    parted: Array
    alone: Array
    crossed: Array
    sieve: Array
    beginnings: Lexicon
    endings: Lexicon
    words: Lexicon
    keep_dots: bool
    lower_case: bool
    marks_lines: bool
    hides: bool
    literal: bool
    bare_affixes: bool

    @classmethod
    def of(cls, rules: Rules) -> "Tables":
        beginnings, endings = (
            affixes if rules.literal else _in_any_case(affixes)
            for affixes in (rules.beginnings, rules.endings)
        )
        sieve = np.zeros(_SIEVE_SLOTS, bool)
        for word in filter(None, rules.starters + rules.headings):
            sieve[sieve_slot(ord(word[0]), len(word))] = True
        return cls(
            rules.inside,
            rules.parted,
            rules.alone,
            rules.crossed,
            sieve,
            Lexicon.of(beginnings),
            Lexicon.of(endings, backwards=True),
            _word_roles(rules),
            rules.keep_dots,
            rules.lower_case,
            rules.marks_lines,
            rules.hides,
            rules.literal,
            not all(map(_has_mark, [*beginnings, *endings])),
        )

    def for_words(self) -> tuple:
        """What `scan` needs. Numba types a plain tuple in C, and a named one in microseconds."""
        lexicons = map(tuple, (self.beginnings, self.endings, self.words))
        return self.inside, self.parted, *lexicons, self.bare_affixes, self.literal

    def for_sentences(self) -> tuple:
        return tuple(self.words), self.sieve, self.keep_dots, self.lower_case, self.literal

    def state(self) -> store.State:
        return {
            name: value.state() if isinstance(value, Lexicon) else value
            for name, value in self._asdict().items()
        }

    @classmethod
    def restore(cls, state: store.State) -> "Tables":
        store.expect(state, beginnings=dict, endings=dict, words=dict)
        store.expect(state, **dict.fromkeys(_FLAGS, bool))
        return cls(
            store.array(state["inside"], bool, ROWS, SIDES, SIDES),
            store.array(state["parted"], bool, UNCASED + 1, UNCASED + 1),
            store.array(state["alone"], bool, BLOCKS),
            store.array(state["crossed"], bool, *GAPS),
            store.array(state["sieve"], bool, _SIEVE_SLOTS),
            Lexicon.restore(state["beginnings"]),
            Lexicon.restore(state["endings"]),
            Lexicon.restore(state["words"]),
            *(state[name] for name in _FLAGS),
        )


def _word_roles(rules: Rules) -> Lexicon:
    roles: defaultdict[str, int] = defaultdict(int)
    for role, words in (
        (ABBREVIATION, rules.abbreviations),
        (RECASED, (other for word in rules.abbreviations for other in _cases(word))),
        (OPENER, rules.openers),
        (STARTER, rules.starters),
        (HEADING, rules.headings),
        (TRAILING, rules.trailing),
        (FOLLOWER, rules.followers),
        (FIRST_PART, rules.first_parts),
        (LAST_PART, rules.last_parts),
        (DOMAIN, DOMAINS),
    ):
        for word in words:
            roles[word] |= role
    return Lexicon.of(roles)


def _in_any_case(affixes: Mapping[str, int]) -> dict[str, int]:
    """Adds 'S to 's. Other cases of a bare ending would cut unrelated words."""
    recased = {
        other: cut
        for affix, cut in affixes.items()
        if _has_mark(affix)
        for other in _cases(affix)
        if len(other) == len(affix)
    }
    return {**recased, **affixes}


def _cases(word: str) -> Iterable[str]:
    as_ending = f"a{word}".title()[1:]
    return word.lower(), word.upper(), word.title(), word.capitalize(), as_ending


def _has_mark(affix: str) -> bool:
    return "'" in affix or "-" in affix
