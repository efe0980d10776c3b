"""Infers from a corpus's tokens the rules by which it was split."""

import re
from collections import Counter

import numpy as np

from sie.data.tokens import Tokens
from sie.kernels.arrays import row_numbers
from sie.kernels.characters import (
    DIGIT,
    LOWER,
    MARK,
    SPACE,
    UNCASED,
    UPPER,
    to_text,
)
from sie.kernels.codes import APOSTROPHE, DOT, HYPHEN, NEWLINE, SLASH
from sie.kernels.hashing import KeyIndex, slice_keys
from sie.kernels.jit import Array
from sie.text.tokeniser.endings import hyphenated_endings
from sie.text.tokeniser.kinds import ALONE, kinds_of
from sie.text.tokeniser.rules import (
    BLOCK_BITS,
    BLOCKS,
    EDGE,
    FEW_CAPITALS,
    LETTER,
    LETTERS,
    ROWS,
    SIDES,
    Rules,
)
from sie.text.tokeniser.words import OTHER_MARKS, row_of_mark, side_of_kind

ENOUGH = 20
"""Occurrences after which something that never happened is taken for a rule."""
_INNER_ODDS, _HYPHEN_ODDS = 0.02, 0.2
"""A mark stays in words if it is there this often for each time that it stands apart."""
_CLITIC_CANDIDATES = 50
_SINGLE_SHARE = 0.95
"""A script is split by character if this share of its tokens are one character."""
_LONGEST_ABBREVIATION = 5
_LEAST_LEAD, _LEAD_SHARE, _REFUTING_LEAD = 2, 0.3, -3
"""A word's lead is by how much its dots inside sentences outnumber those that end one."""
_OPENER_COUNT, _OPENER_SHARE, _MOST_OPENERS = 3, 0.8, 100
_FEW_STOPLESS, _MOST_STOPLESS = 0.02, 0.5
"""Between these shares of sentences without a stop, those are taken to be headings."""
_STARTER_COUNT, _STARTER_SHARE, _FIRST_SHARE = 2, 0.9, 0.7
"""How often a starter begins a sentence: at all, of its uses after a word, and of all its uses."""
_HEADING_SHARE = 0.95
_SIDES = np.array([side_of_kind(kind) for kind in range(ALONE + 1)])


class _Counts:
    """The vocabulary's characters, each with its kind, its word and that word's frequency."""

    def __init__(self, tokens: Tokens, rules: Rules) -> None:
        self.vocabulary, self.ids = tokens.words.vocabulary, tokens.words.ids
        self.chars = np.append(self.vocabulary.chars, np.uint32(NEWLINE))
        self.text = to_text(self.chars)
        self.kinds, _ = kinds_of(self.chars, rules.alone)
        self.first, self.end = self.vocabulary.offsets[:-1], self.vocabulary.offsets[1:]
        self.word = row_numbers(self.vocabulary.offsets)
        self.frequency = self.count(self.ids)
        self.opens = np.zeros(len(tokens) + 1, bool)
        self.opens[tokens.sentences] = True

    def count(self, ids: Array) -> Array:
        return np.bincount(ids, minlength=len(self.vocabulary))

    def words(self, which: Array) -> dict[str, int]:
        """The words with these ids, and how often each occurs."""
        return dict(zip(self.strings(which), self.frequency[which].tolist(), strict=True))

    def strings(self, which: Array) -> list[str]:
        edges = zip(self.first[which].tolist(), self.end[which].tolist(), strict=True)
        return [self.text[first:end] for first, end in edges]

    def rows(self, positions: Array) -> Array:
        marks, which = np.unique(self.chars[positions], return_inverse=True)
        return np.array([row_of_mark(mark) for mark in marks.tolist()], np.int64)[which]


def rules_from_tokens(tokens: Tokens) -> Rules:
    rules = Rules()
    if len(tokens.words.vocabulary.chars):
        counts = _Counts(tokens, rules)
        _punctuation(counts, rules)
        _clitics(counts, rules)
        if rules.inside[HYPHEN, LETTER, LETTER]:
            rules.endings |= {end: len(end) for end in hyphenated_endings(tokens.words)[0]}
        else:
            _compounds(counts, rules)
        _kinds(counts, rules)
        _unspaced_words(counts, rules)
        _sentence_edges(counts, rules)
        _followers(counts, rules)
        _headings(counts, rules)
    return rules


def _tally(marks: Array, left: Array, right: Array, weights: Array | None = None) -> Array:
    """Counts in the shape of `Rules.inside`."""
    cells = (marks * SIDES + left) * SIDES + right
    return np.bincount(cells, weights, ROWS * SIDES**2).reshape(ROWS, SIDES, SIDES)


def _punctuation(c: _Counts, rules: Rules) -> None:
    """Weighs each mark's occurrences within words against those as a token, context by context."""
    at = np.flatnonzero((c.kinds > SPACE) & (c.kinds < ALONE))
    word = c.word[at]
    opens_run = (np.diff(at, prepend=-2) > 1) | (at == c.first[word])
    run = np.cumsum(opens_run) - 1
    before, after = at[opens_run][run] - 1, at[np.roll(opens_run, -1)][run] + 1
    left = np.where(before >= c.first[word], _SIDES[c.kinds[before]], EDGE)
    right = np.where(after < c.end[word], _SIDES[c.kinds[after]], EDGE)
    marks, single = c.rows(at), (c.end - c.first)[word] == 1
    within = _tally(marks, left, right, c.frequency[word] * ~single)

    mark_of = np.zeros(len(c.vocabulary), np.uint8)
    mark_of[word[single]] = marks[single]
    token = np.flatnonzero(mark_of[c.ids])
    marks = mark_of[c.ids[token]].astype(np.int64)
    previous, following = c.ids[token - 1], c.ids[(token + 1) % len(c.ids)]
    left = np.where(c.opens[token], EDGE, _SIDES[c.kinds[c.end[previous] - 1]])
    right = np.where(c.opens[token + 1], EDGE, _SIDES[c.kinds[c.first[following]]])
    apart = _tally(marks, left, right)
    mid_sentence_dots = apart[DOT, LETTER, LETTER:].sum()
    apart[:, :, EDGE], apart[:, EDGE, :] = apart.sum(2), apart.sum(1)
    apart[:, EDGE, EDGE] = np.bincount(marks[following == c.ids[token]], minlength=ROWS)

    # Most marks that stand apart had a space beside them, so a few within words settle it.
    odds = np.ones((ROWS, SIDES, SIDES))
    odds[:, LETTER:, LETTER:] = _INNER_ODDS
    odds[[HYPHEN, SLASH]] = _HYPHEN_ODDS
    inner = np.s_[:, LETTER:, LETTER:]
    rules.inside[inner] |= (within[inner].sum((1, 2)) > apart[inner].sum((1, 2)))[:, None, None]
    if not within.any() and apart[inner].sum() >= ENOUGH:
        rules.inside[:] = False
    rules.inside = np.where(within + apart > 0, within > odds * apart, rules.inside)
    rules.inside[OTHER_MARKS] = rules.inside[DOT, LETTER:, EDGE] = False
    rules.keep_dots = bool(within[DOT, LETTER, EDGE] > mid_sentence_dots)


def _clitics(c: _Counts, rules: Rules) -> None:
    """Finds 's, n't and l': pieces with an apostrophe that are more often tokens than in one."""
    at = np.flatnonzero(c.chars == APOSTROPHE)
    words = Counter(c.words(np.unique(c.word[at])))
    if not words:
        return
    rules.endings, commonest = {}, dict(words.most_common(_CLITIC_CANDIDATES))
    for affixes, pattern, has in (
        (rules.endings, r"'[a-z]{1,3}|n't", str.endswith),
        (rules.beginnings, r"[^\W\d]{1,6}'", str.startswith),
    ):
        for clitic in [word for word in commonest if re.fullmatch(pattern, word)]:
            if 2 * words[clitic] > sum(n for word, n in words.items() if has(word, clitic)):
                affixes[clitic] = len(clitic)
    if "'s" in rules.endings:  # English treebanks cut these too, though a small sample lacks some.
        for clitic in ("n't", "'re", "'ve", "'ll", "'d", "'m"):
            if not any(word.endswith(clitic) for word in words):
                rules.endings[clitic] = len(clitic)
    if rules.beginnings or "n't" in rules.endings:
        rules.inside[APOSTROPHE, LETTER, LETTER] = True


def _compounds(c: _Counts, rules: Rules) -> None:
    """Where hyphens are tokens, lists the words on either side of one."""
    at = np.flatnonzero(((c.chars[c.first] == HYPHEN) & (c.end - c.first == 1))[c.ids[1:-1]])
    rules.first_parts, rules.last_parts = (c.strings(np.unique(c.ids[at + i])) for i in (0, 2))


def _kinds(c: _Counts, rules: Rules) -> None:
    """Parts letters from digits, or from each other, where the corpus never has them together."""
    size = ALONE + 1
    pairs = size * c.kinds[:-2] + c.kinds[1:-1]
    weights = c.frequency[c.word[1:]] * (c.word[1:] == c.word[:-1])
    within = np.bincount(pairs, weights, size * size).reshape(size, size)
    total = np.bincount(c.kinds[:-1], c.frequency[c.word], size)
    for group in ([DIGIT], [UPPER, LOWER]):
        if total[group].sum() >= ENOUGH and not within[np.ix_(group, group)].any():
            rules.parted[np.ix_(group, group)] = True
    mixed = within[DIGIT, LETTERS].sum() + within[LETTERS, DIGIT].sum()
    if total[DIGIT] >= 10 * ENOUGH and not mixed:
        rules.part_digits_from_letters()
    rules.lower_case = bool(total[UPPER] < FEW_CAPITALS * total[LOWER])


def _unspaced_words(c: _Counts, rules: Rules) -> None:
    """Lists the words of scripts without spaces, and notes other scripts split by character."""
    lengths = c.end - c.first
    unspaced = np.bincount(c.word, np.isin(c.kinds[:-1], (ALONE, MARK)), len(lengths))
    words = np.flatnonzero((unspaced == lengths) & (lengths > 1) & (c.kinds[c.first] == ALONE))
    rules.beginnings |= {word: len(word) for word in c.words(words)}
    uncased = np.flatnonzero(c.kinds[c.first] == UNCASED)
    single = c.frequency[uncased] @ (lengths[uncased] == 1)
    if single >= 10 * ENOUGH and single > _SINGLE_SHARE * c.frequency[uncased].sum():
        blocks = c.chars[c.first[uncased]] >> BLOCK_BITS
        rules.alone |= np.bincount(blocks, minlength=BLOCKS) > 0
        rules.alone[:2] = False  # Latin-1's only uncased letters are º and ª.


def _sentence_edges(c: _Counts, rules: Rules) -> None:
    """Finds the words whose dot seldom ends a sentence, and those that mostly open one."""
    lengths, dotted = c.end - c.first, c.chars[c.end - 1] == DOT
    dots = np.flatnonzero((dotted & (lengths == 1))[c.ids[1:]])
    final = c.count(c.ids[dots[c.opens[dots + 2]]])
    inner = c.count(c.ids[dots]) - final
    closing = c.count(c.ids[np.flatnonzero(c.opens[1:])])
    lead = np.where(dotted, c.frequency - 2 * closing, inner - final)
    stem = KeyIndex(room=len(lengths)).add(slice_keys(c.chars, c.first, c.end - dotted))
    lead, total = (np.bincount(stem, counts)[stem] for counts in (lead, c.frequency))
    short = lengths - dotted <= _LONGEST_ABBREVIATION
    is_capital = c.kinds[c.first] == UPPER
    least = np.where(is_capital & rules.keep_dots, 1, _LEAST_LEAD)  # Somebody chose to keep it.
    before_capital = c.ids[:-1][is_capital[c.ids[1:]] & ~c.opens[1:-1]]
    trails = np.where(dotted, closing - c.count(before_capital), final)
    trails = np.bincount(stem, trails)[stem] >= _LEAST_LEAD
    found, refuted, trailing = (
        {word.removesuffix(".") for word in c.words(np.flatnonzero(short & which))}
        for which in (
            lead >= np.maximum(least, _LEAD_SHARE * total),
            lead <= _REFUTING_LEAD,
            trails,
        )
    )
    rules.abbreviations = sorted({*rules.abbreviations, *filter(str.isalpha, found)} - refuted)
    rules.trailing = sorted(trailing.intersection(rules.abbreviations)) if rules.keep_dots else []

    opening = c.count(c.ids[c.opens[:-1]])
    usual = (opening >= _OPENER_COUNT) & (opening >= _OPENER_SHARE * c.frequency)
    usual &= c.kinds[c.first] == UPPER
    openers = np.flatnonzero(usual)[np.argsort(-opening[usual], kind="stable")[:_MOST_OPENERS]]
    rules.openers = sorted({*rules.openers, *filter(str.isalpha, c.words(openers))})


def _followers(c: _Counts, rules: Rules) -> None:
    """Finds what goes on after the dot of a word too long to be listed: "Pharma. Labs"."""
    is_unlisted = (c.chars[c.end - 1] == DOT) & (c.end - c.first > _LONGEST_ABBREVIATION + 1)
    is_unlisted &= c.kinds[c.first] == UPPER
    following = c.count(c.ids[1:][is_unlisted[c.ids[:-1]] & ~c.opens[1:-1]])
    usual = np.flatnonzero(following > c.count(c.ids[c.opens[:-1]]))
    rules.followers += filter(str.isalpha, c.strings(usual))


def _headings(c: _Counts, rules: Rules) -> None:
    """Where many sentences lack a stop, finds the words that tell their edges all the same."""
    is_word = c.kinds[c.end - 1] <= MARK
    first = np.flatnonzero(c.opens[1:-1]) + 1
    stopless = first[is_word[c.ids[first - 1]]]
    if not _FEW_STOPLESS * len(first) < len(stopless) < _MOST_STOPLESS * len(first):
        return
    starting, after_word = c.count(c.ids[stopless]), c.count(c.ids[1:][is_word[c.ids[:-1]]])
    usual = (starting >= _STARTER_COUNT) & (starting >= _STARTER_SHARE * after_word)
    usual &= c.kinds[c.first] == UPPER
    mostly_first = c.count(c.ids[first]) >= _FIRST_SHARE * c.frequency
    rules.starters = c.strings(np.flatnonzero(usual & mostly_first))
    alone = c.count(c.ids[first[c.opens[first + 1]]])
    usual = (alone >= ENOUGH) & (alone >= _HEADING_SHARE * c.frequency) & is_word
    rules.headings = c.strings(np.flatnonzero(usual))
