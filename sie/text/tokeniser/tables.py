"""The rules as kernels read them and as a model file holds them: arrays and hashes, no words."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sie.kernels.characters import UNCASED
from sie.kernels.jit import Array
from sie.support import store
from sie.text.tokeniser.lexicon import Lexicon
from sie.text.tokeniser.rules import BLOCKS, ROWS, SIDES, Rules

ABBREVIATION, OPENER, STARTER, HEADING = 1, 2, 4, 8
"""A word's roles, as bits of its value in `Tables.words`."""


class Tables(NamedTuple):
    """`Rules` explains the fields. `words` has the roles of all its listed words."""

    inside: Array
    parted: Array
    alone: Array
    beginnings: Lexicon
    endings: Lexicon
    words: Lexicon
    keep_dots: bool
    lower_case: bool
    literal: bool

    @classmethod
    def of(cls, rules: Rules) -> "Tables":
        return cls(
            rules.inside,
            rules.parted,
            rules.alone,
            Lexicon.of(rules.beginnings),
            Lexicon.of(rules.endings, backwards=True),
            word_roles(rules.abbreviations, rules.openers, rules.starters, rules.headings),
            rules.keep_dots,
            rules.lower_case,
            rules.literal,
        )

    def state(self) -> store.State:
        return {
            name: value.state() if isinstance(value, Lexicon) else value
            for name, value in self._asdict().items()
        }

    @classmethod
    def restore(cls, state: store.State) -> "Tables":
        store.expect(state, beginnings=dict, endings=dict, words=dict)
        store.expect(state, keep_dots=bool, lower_case=bool)
        return cls(
            store.array(state["inside"], bool, ROWS, SIDES, SIDES),
            store.array(state["parted"], bool, UNCASED + 1, UNCASED + 1),
            store.array(state["alone"], bool, BLOCKS),
            Lexicon.restore(state["beginnings"]),
            Lexicon.restore(state["endings"]),
            Lexicon.restore(state["words"]),
            state["keep_dots"],
            state["lower_case"],
            bool(state.get("literal")),
        )


def word_roles(
    abbreviations: Iterable[str],
    openers: Iterable[str],
    starters: Iterable[str],
    headings: Iterable[str],
) -> Lexicon:
    roles: defaultdict[str, int] = defaultdict(int)
    for role, words in (
        (ABBREVIATION, abbreviations),
        (OPENER, openers),
        (STARTER, starters),
        (HEADING, headings),
    ):
        for word in words:
            roles[word] |= role
    return Lexicon.of(roles)
