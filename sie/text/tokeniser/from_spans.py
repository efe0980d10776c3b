"""Adds to the default rules the cuts that the spans of raw text need."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.kernels.characters import LOWER, MARK, SPACE, UPPER
from sie.kernels.codes import HYPHEN
from sie.kernels.jit import Array
from sie.text.tokeniser.affixes import generalise
from sie.text.tokeniser.kinds import ALONE
from sie.text.tokeniser.layout import asides_of
from sie.text.tokeniser.lexicon import BACKWARDS, FORWARDS
from sie.text.tokeniser.respelling import Respelt, respelt
from sie.text.tokeniser.rules import EDGE, FEW_CAPITALS, Rules
from sie.text.tokeniser.words import row_of_mark, side_of_kind

SHARE = 0.1
"""A cut that a word needs less often than this is taken for a slip of the annotator's."""
_INNER_DOT = re.compile(r"\b([^\W\d_]{2,5})\.\s")


def rules_from_spans(
    typed: Corpus, splitter: Callable[[Rules], Callable[[Corpus], Corpus]]
) -> Rules:
    """`splitter` gives the function that splits a corpus by some rules."""
    rules = Rules(marks_lines=True)
    text = respelt(typed.text, rules.alone)
    corpus, chars, kinds = _moved(typed, text), text.chars, text.kinds
    spans = corpus.spans
    rules.lower_case = bool(np.sum(kinds == UPPER) < FEW_CAPITALS * np.sum(kinds == LOWER))
    names = "\0".join(corpus.text[start:end] for start, end, _ in spans)
    rules.abbreviations = sorted({*rules.abbreviations, *_INNER_DOT.findall(names)})
    rules.first_parts, rules.last_parts = _parts_of_compounds(corpus.text, chars, kinds)
    if (asides := asides_of(text)) is not None:  # Some entities may be just those.
        count = np.isin(spans.start, asides[0]).sum() + np.isin(spans.end, asides[1]).sum()
        rules.hides = bool(count < SHARE * min(len(spans), asides.shape[1]))

    edges = np.concatenate([spans.start, spans.end])
    _, edges = _within_tokens(splitter(rules)(corpus), edges)
    if not len(edges):
        return rules
    for at in edges.tolist():
        _cut_by_kind(rules, chars, kinds, at)
    tokenised = splitter(rules)(corpus)
    rules.beginnings |= _affixes(tokenised, spans.start, FORWARDS)
    rules.endings |= _affixes(tokenised, spans.end, BACKWARDS)
    return rules


def _moved(corpus: Corpus, text: Respelt) -> Corpus:
    if (edits := text.edits) is None:
        return replace(corpus, text=text.text)
    spans = CharSpans.at(
        edits.moved(corpus.spans.start), edits.moved(corpus.spans.end), corpus.spans
    )
    return Corpus(
        text.text, edits.moved(corpus.offsets), corpus.ids, spans.take(spans.start < spans.end)
    )


def _parts_of_compounds(text: str, chars: Array, kinds: Array) -> tuple[list[str], list[str]]:
    """The words before and after a hyphen that stands between small letters."""
    at = np.flatnonzero(chars == HYPHEN)
    at, others = (
        at[(kinds[at - 1] == LOWER) & (kinds[at + 1] == LOWER)],
        np.flatnonzero(kinds > MARK),
    )
    row = np.searchsorted(others, at)
    first = np.where(row > 0, others[row - 1] + 1, 0)
    firsts, lasts = (
        sorted({text[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True)})
        for start, end in ((first, at), (at + 1, others[row + 1]))
    )
    return firsts, lasts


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
    """Beginnings to cut or, with the `step` BACKWARDS, endings."""
    token, edges = _within_tokens(corpus, edges)
    if not len(edges):
        return {}
    column = corpus.tokenised.words
    words = [f"{word[::step]} " for word in column.vocabulary.strings]
    cuts = abs(edges - (corpus.token_start if step == FORWARDS else corpus.token_end)[token])
    needs = Counter(zip([words[i] for i in column.ids[token]], cuts.tolist(), strict=True))
    frequency = dict(zip(words, np.bincount(column.ids).tolist(), strict=True))
    return {affix[::step]: cut for affix, cut in generalise(needs, frequency, SHARE).items()}
