"""The steps from rules and plain text to examples. Matches are known, and the rest is guessed."""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.spans import TokenSpans, partners
from sie.data.tokens import Tokens
from sie.engines import Engine, joint
from sie.engines.joint.engine import decide
from sie.engines.joint.filling import filled
from sie.engines.joint.lattice import Proposals
from sie.engines.joint.training import fit, hard
from sie.errors import SieError
from sie.kernels.jit import Array
from sie.model import Model
from sie.rules import Rules
from sie.settings import Settings
from sie.teaching import DATA_WEIGHT, SOFT_FLOOR, chosen_passages
from sie.weak.detection import FEWEST, detected, with_abbreviations
from sie.weak.labelling import labelled
from sie.weak.phrases import Phrases, Runs

log = logging.getLogger(__name__)

MARGIN = 0.06
"""The F1 by which guesses must beat a model of half the annotations: what the other half adds."""
_LIKELY = 0.3
_GUESS = 0.7  # the confidence of a guess, beside a model's own spans
_Name = tuple[bytes, str]


def sample(matcher: Model, rules: Rules, text: Iterable[Corpus], settings: Settings) -> Corpus:
    """As much of the text as the budget allows, with its matches. Passages with many come first."""
    passages = chosen_passages(matcher, text, settings, lambda spans: np.ones(len(spans)))
    corpus = Corpus.from_texts(passages)
    spans = rules.found(corpus)
    # A token has one label, so of two matches that share one, the second is left unknown.
    token_end = matcher.tokeniser.split(corpus).token_end
    first, last = (np.searchsorted(token_end, at, "right") for at in (spans.start, spans.end - 1))
    return corpus.with_spans(spans.take(first > np.append(-1, last)[:-1]))


def check_matches(corpus: Corpus, rules: Rules) -> None:
    if not len(corpus.spans):
        raise SieError(
            "The rules match nothing in the unlabelled text, so there is nothing to learn. "
            "List names that occur in it, or leave the text out."
        )
    distinct = [label for _, label in {(corpus.text[a:b], label) for a, b, label in corpus.spans}]
    if scarce := [label for label in rules.labels if distinct.count(label) < FEWEST]:
        log.warning(
            f"The text has fewer than {FEWEST} different matches of {', '.join(scarce)}, which is "
            "too few to learn from. List more names that occur in it."
        )


def guessed(matches: Examples, rules: Rules, settings: Settings) -> TokenSpans:
    """The matches, and what else is probably an entity."""
    tokens, known = matches.tokens, matches.spans
    phrases, vectors = Phrases(tokens), _vectors(tokens, settings)
    groups = [known.take(np.isin(known.label, group)) for group in _groups(known.labels, rules)]
    groups = list(filter(len, groups))

    def completed(found: Iterable[tuple[TokenSpans, Runs]]) -> TokenSpans:
        parts = [labelled(phrases, own, runs, vectors) for own, runs in found]
        corpus = Corpus.from_tokens(tokens, _together(parts, known.labels))
        return _beside(known, rules.allowed(corpus).token_spans())

    def first_guess(own: TokenSpans) -> Runs:
        found = detected(phrases, Runs.of(own), settings.seed)
        return with_abbreviations(phrases, found, Runs.of(own))

    with threadpool_limits(1):  # BLAS rounds differently at other thread counts.
        spans = completed((own, first_guess(own)) for own in groups)
        # A tagger of each half of the text finds better edges in the other.
        if halves := fit(Examples(tokens, spans), settings).halves:
            held = decide(Proposals.joined(halves), known.labels, _LIKELY)
            spans = completed(
                (own, Runs.of(held.take(np.isin(held.label, own.label)))) for own in groups
            )
    return spans


def with_text(
    data: Examples, text: Examples, pupil: Engine, rules: Rules, settings: Settings
) -> Examples | None:
    """The data and then the text, or None where the text would only teach mistakes.

    `pupil` has learnt from `data` alone. Its labels are the only ones learnt, because nothing says
    how another differs from them.
    """
    labels, size = data.spans.labels, len(data.tokens)
    matches = text.spans.relabelled(labels)
    if data.inner or (matches.label >= 0).sum() <= len(data.spans):
        return None
    data = filled(data, settings)
    own = rules.applied(Corpus.from_tokens(data.tokens)).token_spans()
    known = TokenSpans.concatenate([own, text.spans], (0, size)).relabelled(labels)
    known, tokens = known.take(known.label >= 0), Tokens.concatenate([data.tokens, text.tokens])
    guesses = guessed(Examples(tokens, known), rules, settings)
    gold, own_guesses = _names(data.tokens, hard(data.spans)), guesses.take(guesses.start < size)
    to_beat = _f1(gold, _held_out(data, rules, settings)) + MARGIN
    if _f1(gold, _names(data.tokens, own_guesses)) < to_beat:
        return None
    guesses = replace(guesses, confidence=np.full(len(guesses), _GUESS, np.float32))
    soft = TokenSpans.concatenate([pupil.find(text.tokens, SOFT_FLOOR)], [size])
    found = _beside(known.with_confidence(), TokenSpans.surest([soft, guesses]))
    spans = _together([data.spans.with_confidence(), found.take(found.start >= size)], labels)
    sizes = [len(part.tokens.sentences) - 1 for part in (data, text)]
    return Examples(tokens, spans, np.repeat(np.array([DATA_WEIGHT, 1], np.float32), sizes))


def _held_out(data: Examples, rules: Rules, settings: Settings) -> set[_Name]:
    """What the rules find with a model of each half of the data, in the other half."""
    half, names = data.tokens.blocks(2) == 0, set()
    for seen, held in (map(data.of_sentences, (mask, ~mask)) for mask in (half, ~half)):
        found = joint.train(seen, settings).find(held.tokens) if len(seen.spans) else None
        corpus = rules.applied(Corpus.from_tokens(held.tokens, found))
        names |= _names(held.tokens, corpus.token_spans())
    return {name for name in names if name[1] in data.spans.labels}


def _names(tokens: Tokens, spans: TokenSpans) -> set[_Name]:
    """Each counts once. In a few documents, one that recurs would decide the score."""
    keys = tokens.words.keys()
    return {(keys[start:end].tobytes(), label) for start, end, label in spans}


def _f1(gold: set[_Name], found: set[_Name]) -> float:
    return 2 * len(gold & found) / (len(gold) + len(found))


def _groups(labels: tuple[str, ...], rules: Rules) -> list[list[int]]:
    """The labels whose entities are sought together. A pattern finds far more of its own than a
    list does, so those that have only patterns stand alone."""
    counts = rules.counts()
    ruled = [number for number, label in enumerate(labels) if label in rules.labels]
    listed = [number for number in ruled if counts[labels[number]]["names"]]
    return [listed] + [[number] for number in ruled if number not in listed]


def _vectors(tokens: Tokens, settings: Settings) -> Array | None:
    """The engine will find them in the cache."""
    if not settings.encoder:
        return None
    from sie.features.encoder.encoding import vectors_of
    from sie.features.encoder.loading import load_encoder

    return vectors_of(load_encoder(settings.encoder), tokens, settings.threads, settings.encodings)


def _together(parts: list[TokenSpans], labels: tuple[str, ...]) -> TokenSpans:
    return TokenSpans.concatenate(parts, [0] * len(parts)).relabelled(labels).sorted()


def _beside(known: TokenSpans, others: TokenSpans) -> TokenSpans:
    """The known spans, and the others that touch none."""
    apart = others.take(partners(others, known, same_label=False) < 0)
    return _together([known, apart], known.labels)
