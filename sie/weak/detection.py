"""Finds the names that rules missed, from those that they matched.

That is learning from positive and unlabelled examples (Elkan and Noto, 2008). A classifier tells
matches from all other runs of tokens. It scores only phrases that it did not learn from, so a
missed name scores as a matched one does, and the matches show how many names lie above a score.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

from sie.data.spans import TokenSpans
from sie.features.abbreviations import BRACKET, SHORT_END, definitions
from sie.kernels.characters import KINDS, LOWER_CASE
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array, kernel
from sie.weak.phrases import Phrases, Runs, joined, keyed, matrix, totals

RECALL_POWER = 2.5
"""The cut maximises recall to this power, over the number of phrases taken. At 2 that is in
proportion to precision times recall (Lee and Liu, 2003). Development data asks for more recall."""
FEWEST = 5
"""Distinct matches. Fewer do not show what else is like them."""
_LONGEST, _USUAL = 10, 0.98
_FOLDS, _FOLD_BITS = 3, np.uint64(20)
_SAMPLE, _CHUNK = 30_000, 100_000  # runs
_TOKENS_A_CANDIDATE = 3
_STRENGTH, _MATCH_WEIGHT = 0.3, 3.0
_definitions = kernel(definitions)


def detected(phrases: Phrases, known: Runs, seed: int) -> Runs:
    """Runs that are probably names, in order and without overlaps. They may overlap the `known`."""
    if len(np.unique(phrases.keys(known))) < FEWEST:
        return known
    runs, is_known = _candidates(phrases, known, seed)
    phrase = phrases.keys(runs)
    count = totals(phrase)
    # A phrase's mentions mostly agree, so each gets half of its score from them all.
    score = _held_out_scores(phrases, runs, is_known, count)
    score += totals(phrase, score) / count
    numbered = TokenSpans(*runs, np.arange(len(score), dtype=np.int32), ()).sorted()
    best = numbered.without_overlaps(score[numbered.label]).label
    best = best[np.argsort(-score[best], kind="stable")]
    merit = (is_known / count)[best].cumsum() ** RECALL_POWER / (1 / count[best]).cumsum()
    best = best[: merit.argmax() + 1]
    return runs.take(best[runs.start[best].argsort()])


def with_abbreviations(phrases: Phrases, found: Runs, known: Runs) -> Runs:
    """`found`, in which an abbreviation is a name just if the words that it stands for end in one.

    By their look, those of genes and of diseases are alike.
    """
    tokens, words = phrases.tokens, phrases.tokens.words.vocabulary
    spelling = words.chars, words.offsets, KINDS, LOWER_CASE
    defined = _definitions(tokens.words.ids, tokens.sentences, *spelling)
    if not len(defined):
        return found
    short = Runs(defined[:, BRACKET] + 1, defined[:, SHORT_END])
    keys, is_name = (
        phrases.keys(short),
        np.isin(defined[:, BRACKET], np.append(found.end, known.end)),
    )
    names = keys[2 * totals(keys, is_name) >= totals(keys)]
    alike = (phrases.of_length(length) for length in np.unique(short.end - short.start))
    mentions = [runs.take(np.isin(phrases.keys(runs), names)) for runs in alike]
    return Runs.joined([found.take(~np.isin(phrases.keys(found), keys)), *mentions])


def _candidates(phrases: Phrases, known: Runs, seed: int) -> tuple[Runs, Array]:
    """The matches, and the other runs whose outline is most like theirs; and which are which."""
    longest = min(int(np.quantile(known.end - known.start, _USUAL)) + 1, _LONGEST)
    others = Runs.joined([phrases.of_length(length + 1) for length in range(longest)])
    size = len(phrases.tokens) + 1
    others = others.take(~np.isin(others.start * size + others.end, known.start * size + known.end))
    if not (count := len(others.start)):
        return known, np.ones(len(known.start), bool)
    sample = others.take(np.random.default_rng(seed).permutation(count)[:_SAMPLE])
    weights = np.append(_MATCH_WEIGHT / totals(phrases.keys(known)), np.ones(len(sample.start)))
    index, both = KeyIndex(), Runs.joined([known, sample])
    numbers = index.add(keyed(phrases.outline(both)))
    learnt = _learnt(numbers, len(index), np.arange(len(weights)) < len(known.start), weights)
    chunks = (others.take(slice(at, at + _CHUNK)) for at in range(0, count, _CHUNK))
    score = np.concatenate([learnt[index.find(keyed(phrases.outline(c)))].sum(1) for c in chunks])
    best = np.argsort(-score, kind="stable")[: size // _TOKENS_A_CANDIDATE + 1]
    runs = Runs.joined([known, others.take(best)])
    return runs, np.arange(len(runs.start)) < len(known.start)


def _held_out_scores(phrases: Phrases, runs: Runs, is_known: Array, count: Array) -> Array:
    """Each run's log odds of being a match, by a classifier of other phrases.

    People list common names sooner than rare ones. A last feature takes that up in learning, and
    is left out in scoring.
    """
    index, commonness = KeyIndex(), joined(np.log2(count).astype(np.int64), 0)
    numbers = index.add(keyed([*phrases.outline(runs), *phrases.words(runs), commonness]))
    fold, score = (phrases.keys(runs) >> _FOLD_BITS) % np.uint64(_FOLDS), np.zeros(len(count))
    for held in (fold == number for number in range(_FOLDS)):
        learnt = _learnt(numbers[~held], len(index), is_known[~held], 1 / count[~held])
        score[held] = learnt[numbers[held, :-1]].sum(axis=1)
        score[held] -= np.median(score[held]) if held.any() else 0  # Folds differ in their bias.
    return score


def _learnt(numbers: Array, width: int, is_known: Array, weights: Array) -> Array:
    """A weight a feature, and then a 0 for the number -1."""
    if is_known.all() or not is_known.any():
        return np.zeros(width + 1)
    learner = LogisticRegression(
        C=_STRENGTH, solver="liblinear", tol=1e-3, intercept_scaling=10, random_state=0
    )
    return np.append(learner.fit(matrix(numbers, width), is_known, weights).coef_[0], 0)
