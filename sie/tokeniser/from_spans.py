"""Adds to the default rules the cuts that the spans of raw text need."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import accumulate

import numpy as np

from sie.characters import KINDS, LOWER, MARK, SPACE, UPPER, code_points, describe
from sie.corpus import Corpus
from sie.jit import Array
from sie.tokeniser.rules import EDGE, Rules
from sie.tokeniser.words import ALONE, kinds_of, row_of_mark, side_of_kind

_INNER_DOT = re.compile(r"\b([^\W\d_]{2,5})\.\s")


def rules_from_spans(corpus: Corpus, split: Callable[[Rules], Corpus]) -> Rules:
    """`split` gives the corpus as some rules split it."""
    rules, chars, spans = Rules(), code_points(corpus.text), corpus.spans
    describe(chars)
    kinds = kinds_of(chars, KINDS, rules.alone)
    rules.lower_case = bool(np.sum(kinds == UPPER) < 0.002 * np.sum(kinds == LOWER))
    names = "\0".join(corpus.text[start:end] for start, end, _ in spans)
    rules.abbreviations = sorted({*rules.abbreviations, *_INNER_DOT.findall(names)})

    edges = np.concatenate([spans.start, spans.end])
    _, edges = _within_tokens(split(rules), edges)
    if not len(edges):
        return rules
    for at in edges.tolist():
        _cut_by_kind(rules, chars, kinds, at)
    tokenised = split(rules)
    rules.beginnings |= _affixes(tokenised, spans.start, 1)
    rules.endings |= _affixes(tokenised, spans.end, -1)
    return rules


def _within_tokens(corpus: Corpus, edges: Array) -> tuple[Array, Array]:
    """The tokens that have one of the edges inside them, and those edges."""
    token = np.searchsorted(corpus.token_start, edges) - 1
    within = edges < np.append(corpus.token_end, 0)[token]
    return token[within], edges[within]


def _cut_by_kind(rules: Rules, chars: Array, kinds: Array, at: int) -> None:
    """Cuts everywhere at such punctuation, or between such kinds of character, as 250|mg."""
    before, after = kinds[at - 1], kinds[at]
    for mark in (at - 1, at):
        if SPACE < kinds[mark] < ALONE:
            left, right = (side_of_kind(kinds[i]) for i in (mark - 1, mark + 1))
            context = np.s_[:, :] if EDGE in (left, right) else (left, right)
            rules.inside[row_of_mark(chars[mark])][context] = False
    if before != after and max(before, after) < MARK and (before, after) != (UPPER, LOWER):
        rules.parted[before, after] = True
        if side_of_kind(before) != side_of_kind(after):
            rules.part_digits_from_letters()


def _affixes(corpus: Corpus, edges: Array, step: int) -> dict[str, int]:
    """Beginnings to cut or, with `step` -1, endings, which are found in words read backwards."""
    token, edges = _within_tokens(corpus, edges)
    if not len(edges):
        return {}
    column = corpus.split.words
    words = [f"{word[::step]} " for word in column.vocabulary.strings]
    cuts = abs(edges - (corpus.token_start if step == 1 else corpus.token_end)[token])
    needs = Counter(zip([words[i] for i in column.ids[token]], cuts.tolist(), strict=True))
    frequency = dict(zip(words, np.bincount(column.ids).tolist(), strict=True))
    return {affix[::step]: cut for affix, cut in _generalise(needs, frequency).items()}


def _generalise(needs: Mapping[tuple[str, int], int], words: Mapping[str, int]) -> dict[str, int]:
    """For each (word, cut), the shortest start of the word that foretells the cut well enough.

    Anything short of the whole word, which ends in a space, must be borne out by two words. A cut
    that is seldom needed even in its own word is taken for a slip of the annotator's.
    """
    ordered = sorted(words)
    running = [0, *accumulate(words[word] for word in ordered)]

    def starts(word: str, cut: int) -> list[str]:
        return [*(word[:size] for size in range(cut, min(cut + 4, len(word)))), word]

    needed: Counter[tuple[str, int]] = Counter()
    distinct: Counter[tuple[str, int]] = Counter()
    for (word, cut), count in needs.items():
        for start in starts(word, cut):
            needed[start, cut] += count
            distinct[start, cut] += 1
    found = {}
    for word, cut in sorted(needs, key=needs.__getitem__):
        for start in starts(word, cut):
            first, end = bisect_left(ordered, start), bisect_left(ordered, start + "\U0010ffff")
            # A few letters of an alphabet begin many unrelated words.
            share = 0.7 if len(start) < 4 and start.lower() != start.upper() else 0.1
            borne_out = start == word or distinct[start, cut] > 1
            if borne_out and needed[start, cut] >= share * (running[end] - running[first]):
                found[start] = cut
                break
    return found
