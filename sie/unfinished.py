"""Decides from the data where annotation is unfinished, for files that cannot say so.

Text without a label's entities is either a true negative, or was never annotated for it. Counts of
words and shapes in the rest of the data tell the two apart. They find "hits", likely entities:
seldom in true negatives, and in unfinished text as often as in annotated text. No model that is
being scored has a say.
"""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.data.unknown import ANY, covered
from sie.features.attributes import SPELLING, spelling
from sie.kernels.arrays import offsets_of, ranges, row_of
from sie.kernels.jit import Array
from sie.text.tokeniser import Tokeniser

log = logging.getLogger(__name__)

FEWEST, LEAST_SHARE = 10, 0.03
"""Text is looked at only if it may lack so many entities, and this share of those marked."""
ODDS = 8.0
"""The log likelihood ratio at which text is found unfinished."""
SPARE_FALSE, SPARE_TRUE = 1.6, 0.05
"""Rows without entities are an odd lot: headings, tables, slips. They are allowed so many times
the false hits of the others, and this share of their true hits."""
_FEWEST_WORDS = 10  # With fewer outside entities, as in a list of names, any word is a hit.
_POSSIBLE = 0.02  # A scattered row with less chance of hiding an entity is a true negative.
_SAMPLE, _SAMPLED_ROWS = 150_000, 10  # Characters at a first glance, and rows taken together.
_SURPRISE, _ODD_SHARE = 30.0, 0.2  # A run's log improbability, and its rows for each other one.
_LABEL_SURPRISE, _ODD_LACK = 15.0, 0.4  # As above, and the share of the text that lacks a label.
_PLACE = 300  # Within this many characters a label's entities are one piece of evidence.
_PROBABLY = 0.85  # Between LIKELY and SURE.
_FOLDS = 4
_PICKED, _SURE = 0.25, 0.9  # Hits are the likeliest tokens, this share of those in entities.
_BURST = 50  # Within this many tokens a word is one hit, however often it comes.
_SHAPE, _SUFFIX = SPELLING.index("shape"), SPELLING.index("suffix3")
_PRIORS = (1.0, 4.0, 0.5)  # The weight of the coarser estimate for a shape, a suffix and a word.
_EM_STEPS, _MOST_SHARE, _MOST_ODDS = 20, 0.9, 30.0
_OVERRULE = " The text seems to hold such entities; if it does not, use --missing negative."


class Evidence(NamedTuple):
    """Each row's `hits`, the `false` ones expected of it, and the `true` ones if unfinished."""

    hits: Array
    false: Array
    true: Array

    def of_runs(self, first: Array, last: Array) -> "Evidence":
        """The sums over runs of rows. Each run is allowed one stray hit."""
        sums = (np.append(0, column.cumsum()) for column in self)
        hits, false, true = (before[last] - before[first] for before in sums)
        return Evidence(hits, false + 1, (true - 1).clip(0))

    def log_odds(self) -> Array:
        """For unfinished against true negative, if hits are Poisson."""
        return self.hits * np.log1p(self.true / self.false.clip(1e-9)) - self.true


class _Rows:
    """A corpus as what an annotator opens: documents or, where those are unmarked, sentences."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self.edges, self.unit = corpus, corpus.offsets, "documents"
        if corpus.tokens is not None and not corpus.tokens.marked:
            within = np.delete(corpus.sentence_offsets(), corpus.tokens.documents)
            self.edges, self.unit = np.union1d(corpus.offsets, within), "sentences"
        self.sizes = np.diff(self.edges)

    def counts(self, spans: CharSpans) -> Array:
        return np.diff(np.searchsorted(spans.start, self.edges))

    def touched(self, spans: CharSpans) -> Array:
        return unknown.touched(spans, self.edges)

    def sample(self, chosen: Array) -> tuple["_Rows", Array]:
        """The rows of a mask on their own, and their numbers here."""
        if self.unit == "documents":
            return _Rows(self._corpus.take_documents(np.flatnonzero(chosen))), chosen.nonzero()[0]
        row = row_of(self.edges[:-1], self._corpus.sentence_offsets()[:-1])
        numbers = np.flatnonzero(chosen[row] & (np.diff(self._corpus.tokenised.sentences) > 0))
        return _Rows(self._corpus.take_sentences(numbers)), row[numbers]

    def marked(self, corpus: Corpus, chances: Array, label: str) -> Corpus:
        """The corpus with that label unknown in the rows whose chance is not 0."""
        at = np.flatnonzero(chances)
        return unknown.marked(corpus, self.edges[at], self.edges[at + 1] - 1, label, chances[at])

    def evidence(
        self, label: str, teaches: Array, apart: bool = True, burst: int = _BURST
    ) -> Evidence:
        """Counts come from the rows of the mask `teaches`, in folds that judge each other.

        Names recur nearby, so folds are blocks if the rows in question lie `apart` from those.
        """
        corpus, size = self._split, len(self._split.tokenised)
        spans, offsets = corpus.in_tokens(corpus.spans), corpus.token_start.searchsorted(self.edges)
        own, lengths = spans if label == ANY else unknown.of_label(spans, label), np.diff(offsets)
        positive, known = covered(own, size), np.repeat(teaches, lengths)
        free, rank = positive | ~covered(spans, size), offsets_of(teaches)[:-1]
        fold = rank * _FOLDS // (rank[-1] + 1) if apart else rank % _FOLDS
        start, end = self._hits(positive, known & free, free, np.repeat(fold, lengths))
        firsts = np.unique(start // burst + size * self._types[0][start], return_index=True)[1]
        start, end = start[firsts], end[firsts]
        inside, row = offsets_of(positive), row_of(offsets, start)
        right, taught = inside[end] > inside[start], teaches[row]
        open_ = unknown.count_in(free & ~positive, offsets)
        false = (np.count_nonzero(taught & ~right) + 1) / (open_[teaches].sum() + 1)
        true = np.count_nonzero(taught & right) / max(lengths[teaches].sum(), 1)
        return Evidence(np.bincount(row, minlength=len(lengths)), false * open_, true * lengths)

    def plain_words(self, chosen: Array) -> int:
        """How many different words lie outside entities in the rows of a mask."""
        corpus = self._split
        within = np.repeat(chosen, np.diff(corpus.token_start.searchsorted(self.edges)))
        outside = ~covered(corpus.in_tokens(corpus.spans), len(corpus.tokenised))
        return len(np.unique(corpus.tokenised.words.ids[within & outside]))

    @cached_property
    def _split(self) -> Corpus:
        return self._corpus if self._corpus.tokens is not None else Tokeniser().split(self._corpus)

    @cached_property
    def _types(self) -> tuple[Array, list[Array]]:
        """Each token's type: its word, and whether it opens a sentence. Each type's classes."""
        tokens = self._split.tokenised
        keys, types = spelling(tokens.words.vocabulary), 2 * tokens.words.ids.astype(np.int64)
        types[tokens.sentences[:-1][np.diff(tokens.sentences) > 0]] += 1
        word, opens = np.divmod(np.arange(2 * len(keys)), 2)
        kinds = keys[:, _SHAPE], keys[:, _SHAPE] ^ keys[:, _SUFFIX]
        classes = [2 * np.unique(kind, return_inverse=True)[1][word] + opens for kind in kinds]
        return types, [*classes, word]

    def _hits(
        self, positive: Array, teaches: Array, free: Array, fold: Array
    ) -> tuple[Array, Array]:
        """The starts and ends of runs of `free` tokens that are likely to be `positive`."""
        types, classes = self._types
        size = len(classes[0])
        cell = fold * size + types
        inside, seen = (
            np.bincount(cell[at], minlength=_FOLDS * size).reshape(_FOLDS, size)
            for at in (teaches & positive, teaches)
        )
        chance = np.zeros((_FOLDS, size))
        for own, *others in zip(chance, inside.sum(0) - inside, seen.sum(0) - seen, strict=True):
            for numbers, prior in zip(classes, _PRIORS, strict=True):
                part, whole = (np.bincount(numbers, counts) for counts in others)
                own[:] = (part[numbers] + prior * own) / (whole[numbers] + prior)
        met = np.flatnonzero(seen)
        best = met[np.argsort(-chance.ravel()[met])]
        enough = seen.ravel()[best].cumsum().searchsorted(_PICKED * inside.sum())
        least = chance.ravel()[best[: enough + 1]].min(initial=_SURE)
        return _runs(free & (chance >= least).ravel()[cell])


def decided(corpus: Corpus, starts: Array, names: Sequence[str], assume: bool) -> Corpus:
    """The corpus with what seems unfinished marked as unknown.

    Its files, which have `names`, begin at the characters `starts`. With `assume` there is no
    test: every row without entities is unknown, and so is every label in a file that lacks it.
    """
    if not len(corpus.spans):
        return corpus
    rows = _Rows(corpus)
    if len(starts) > 1:
        corpus = _lacking_labels(corpus, rows, row_of(starts, rows.edges[:-1]), names, assume)
    return _empty_rows(corpus, rows, assume)


def _lacking_labels(
    corpus: Corpus, rows: _Rows, file: Array, names: Sequence[str], assume: bool
) -> Corpus:
    """Files that follow each other are judged together, since small ones show little alone."""
    spans, stated = corpus.spans, corpus.unknown
    annotated = np.bincount(file, rows.counts(spans))[file] > 0
    found: dict[tuple[int, ...], list[str]] = {}
    for label in spans.labels:
        counts = rows.counts(own := unknown.of_label(spans, label))
        has, is_open = (
            np.bincount(file, counts)[file] > 0,
            ~rows.touched(unknown.of_label(stated, label)),
        )
        lacks = annotated & is_open & ~has
        if not has.any() or not lacks.any():
            continue
        chances = lacks * 1.0
        if not assume:
            chances *= _unmarked(rows, label, own, has, annotated & is_open)
        if chances.any():
            corpus = rows.marked(corpus, chances, label)
            found.setdefault(tuple(np.unique(file[chances > 0]).tolist()), []).append(label)
    for numbers, labels in found.items():
        more = f" and {len(numbers) - 1:,} more" * (len(numbers) > 1)
        log.warning(
            f"Took {names[numbers[0]]}{more} as not annotated for {', '.join(labels)}."
            + _OVERRULE * (not assume)
        )
    return corpus


def _unmarked(rows: _Rows, label: str, spans: CharSpans, has: Array, usable: Array) -> Array:
    """Each row's chance of not being annotated for a label that only the files of `has` have."""
    chances, (first, last), lacks = np.zeros(len(has)), _runs(~has), usable & ~has
    before, total = offsets_of(rows.sizes * lacks), rows.sizes[usable | has].sum()
    sizes = before[last] - before[first]
    if not (long := _matters(sizes * len(spans) / rows.sizes[has].sum(), len(spans))).any():
        return chances
    first, last, teaches = first[long], last[long], usable.copy()
    teaches[ranges(first, last)] = False
    evidence = Evidence(*(column * lacks for column in rows.evidence(label, teaches)))
    odds = evidence.of_runs(first, last).log_odds()
    # A few examples of a label say little about its words. But if most of the text lacks it,
    # the chance that they all fell in the rest is evidence too.
    share, places = sizes[long] / total, len(np.unique(spans.start // _PLACE))
    is_odd = (share >= _ODD_LACK) & (-places * np.log1p(-share) >= _LABEL_SURPRISE)
    found = np.select([odds >= ODDS, is_odd], [1, _PROBABLY])
    chances[ranges(first, last)] = np.repeat(found, last - first)
    return chances


def _empty_rows(corpus: Corpus, rows: _Rows, assume: bool) -> Corpus:
    """Rows in which the same labels are unknown are judged together, and by each other."""
    counts, stated = rows.counts(corpus.spans), corpus.unknown
    is_open = ~rows.touched(unknown.of_label(stated, ANY))
    empty = is_open & (counts == 0) & (rows.sizes > 1)
    if not empty.any():
        return corpus
    chances, group = empty.astype(np.float32), np.zeros(len(empty), np.int64)
    for label in () if assume else stated.labels:
        touched = rows.touched(unknown.of_label(stated, label))
        group = np.unique(2 * group + touched, return_inverse=True)[1]
    for number in () if assume else np.unique(group[empty]):
        own = is_open & (group == number)
        chances[own] = _unopened(rows, counts, own & (counts > 0), own & empty)[own]
    if not chances.any():
        return corpus
    taken, sure = np.count_nonzero(chances), np.count_nonzero(chances >= unknown.SURE)
    log.warning(
        f"Took {taken:,} of the {empty.sum():,} {rows.unit} without entities as not annotated."
        + f" That is sure of {sure:,}, and scores leave out only those." * int(sure < taken)
        + _OVERRULE * (not assume)
    )
    return rows.marked(corpus, chances, ANY)


def _unopened(rows: _Rows, counts: Array, full: Array, empty: Array) -> Array:
    """Each row's chance of being unopened, or 0 if it counts as a true negative."""
    entities, size = counts[full].sum(), rows.sizes[full].sum()
    if not entities or not _matters(rows.sizes[empty].sum() * entities / size, entities):
        return np.zeros(len(empty))
    chances = _unopened_runs(rows, counts, full, empty)
    left = empty & (chances == 0)
    if (step := int(rows.edges[-1] // _SAMPLE)) > 1:  # Finished data is spared the whole test.
        sample, at = rows.sample(np.arange(len(left)) // _SAMPLED_ROWS % step == 0)
        if not _excess(sample.evidence(ANY, full[at], apart=False), full[at], left[at]):
            return chances
    if _excess(rows.evidence(ANY, full, apart=False), full, left) < ODDS:
        return chances
    if rows.plain_words(full) < _FEWEST_WORDS:
        return chances
    evidence = rows.evidence(ANY, full, apart=False, burst=1)  # Each row answers for itself.
    scattered = Evidence(*(column[left] for column in evidence))
    odds, share = np.exp(scattered.log_odds().clip(-_MOST_ODDS, _MOST_ODDS)), 0.5
    # A row that hides entities has at least one, so it is without a hit less often than by chance.
    silent = np.count_nonzero(evidence.hits[full] == 0) + 1
    odds[scattered.hits == 0] *= min(1, silent / (np.exp(-evidence.true[full]).sum() + 1))
    for _ in range(_EM_STEPS):
        chance = share * odds / (share * odds + 1 - share)
        share = min(chance.mean(), _MOST_SHARE)
    chances[left] = np.where(chance >= _POSSIBLE, chance, 0)
    return chances


def _unopened_runs(rows: _Rows, counts: Array, full: Array, empty: Array) -> Array:
    """As `_unopened`, for long runs that are like the other text, true negatives included."""
    chances, (first, last) = np.zeros(len(empty)), _runs(empty)
    sizes = rows.edges[last] - rows.edges[first]
    entities = counts[full].sum()
    long = _matters(sizes * entities / (rows.sizes[full | empty].sum() - sizes), entities)
    if not long.any():
        return chances
    first, last, others = first[long], last[long], full | empty
    others[ranges(first, last)] = False
    runs = rows.evidence(ANY, others).of_runs(first, last)
    odds = runs.log_odds()
    # Where words tell little, a run that chance cannot explain is taken as unopened
    # unless they speak against it.
    surprise = (last - first) * np.log((others.sum() + 2) / ((others & empty).sum() + 1))
    is_odd = (surprise >= _SURPRISE) & (last - first >= _ODD_SHARE * others.sum())
    found = np.select(
        [odds >= ODDS, is_odd & (odds > -ODDS) & (runs.hits > runs.false / 2)], [1, _PROBABLY]
    )
    chances[ranges(first, last)] = np.repeat(found, last - first)
    return chances


def _excess(evidence: Evidence, full: Array, empty: Array) -> float:
    """The log odds that the empty rows have more hits than true negatives may; or 0."""
    hits = evidence.hits[empty].sum()
    allowed = SPARE_FALSE * evidence.false[empty].sum() + SPARE_TRUE * evidence.true[full].sum()
    return float(Evidence(hits, allowed, hits - allowed).log_odds()) if hits > allowed else 0.0


def _matters(missing: Array, marked: int) -> Array:
    return missing >= max(FEWEST, LEAST_SHARE * marked)


def _runs(mask: Array) -> tuple[Array, Array]:
    """The first row of each run in the mask, and the one after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]
