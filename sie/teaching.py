"""Has a teacher label the plain text that is most worth it, for a fast model to learn from."""

import heapq
import logging
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple, cast

import numpy as np

from sie.data import levels
from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.spans import Spans, TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.nesting import Nested
from sie.engines.joint.nesting_learner import taken_as_right
from sie.errors import SieError
from sie.kernels.arrays import row_of
from sie.kernels.jit import Array
from sie.model import Model
from sie.settings import Settings
from sie.tagging import tag_stream
from sie.uncertainty import FLOOR, mistakes_of

log = logging.getLogger(__name__)

PASSAGE = 400
"""A long document is chosen from in passages of whole sentences with about so many tokens."""
DATA_WEIGHT = 2.0
"""How much more an annotated sentence counts than one that the teacher labelled."""
SOFT_FLOOR = 0.05
"""The least confidence of a span that is taught."""
_BOLDNESS = np.float32(0.8)
"""The power to which the teacher's confidences are raised, since a student finds fewer than it."""
_BASE_DOUBT = 0.003  # mistakes a token: what a model is sure of may still be wrong
Weigh = Callable[[Spans], Array]


class _Passage(NamedTuple):
    """Passages compare by `worth`. `place` is the order in which they were read."""

    worth: float
    place: int
    size: int
    text: str


def taught(
    data: Examples, pupil: Model, teacher: Model, text: Iterable[Corpus], settings: Settings
) -> Examples:
    """`data`, and after it as much of `text` as the budget allows, with the teacher's soft spans.

    `pupil` has learnt from `data` alone. Each of the two supplies the labels that the other lacks.
    """
    raw = Corpus.from_texts(chosen_passages(pupil, text, settings))
    teacher, passages = teacher.using(threads=settings.threads), pupil.tokeniser.read(raw)
    log.info(f"The teacher is labelling {len(passages.tokenised):,} tokens.")
    given = [data.spans.with_confidence()]
    labelled = replace(passages, spans=teacher.annotate(raw, SOFT_FLOOR).spans)
    outer = levels.parted(levels.nested_spans(labelled))[0].with_confidence()
    found = [replace(outer, confidence=cast(Array, outer.confidence) ** _BOLDNESS)]
    if lacking := sorted(set(pupil.labels) - set(teacher.labels)):
        log.warning(f"The teacher lacks {', '.join(lacking)}, so only the annotations teach that.")
        found.append(_only(_outermost(pupil, passages.tokenised), lacking))
    if extra := sorted(set(teacher.labels) - set(pupil.labels)):
        log.warning(f"The annotations lack {', '.join(extra)}, so only the teacher teaches that.")
        given.append(_only(_outermost(teacher, data.tokens), extra))
    spans = TokenSpans.concatenate([*map(TokenSpans.surest, (given, found))], (0, len(data.tokens)))
    sizes = [len(tokens.sentences) - 1 for tokens in (data.tokens, passages.tokenised)]
    weights = np.repeat(np.array([DATA_WEIGHT, 1], np.float32), sizes)
    tokens = Tokens.concatenate([data.tokens, pupil.tokeniser.normalised(passages.tokenised)])
    both = data._replace(tokens=tokens, spans=spans, weights=weights)
    if pupil.nests or teacher.nests:
        return _with_inner(both, len(data.tokens), pupil, teacher)
    return both


def _outermost(model: Model, tokens: Tokens) -> TokenSpans:
    return levels.parted(model.find(tokens, SOFT_FLOOR))[0]


def _with_inner(both: Examples, annotated: int, pupil: Model, teacher: Model) -> Examples:
    """Adds what the spans hold. The first `annotated` tokens are the data's.

    Where only one of the two sources nests, it speaks for the other's text too.
    """

    def inside(model: Model, outer: TokenSpans, other: Model | None) -> TokenSpans | None:
        """The model's inner spans, less the labels that the `other` has given there."""
        labels = set(model.engine.labels) - set(other.labels if other and other.nests else ())
        if not model.nests or not labels:
            return None
        found = cast(Nested, model.engine).within(both.tokens, taken_as_right(outer), SOFT_FLOOR)
        return _only(found, sorted(labels))

    own, new = (both.spans.take((both.spans.start < annotated) == side) for side in (True, False))
    given = both.inner and both.inner.with_confidence()
    found = inside(teacher, own, pupil), inside(teacher, new, None), inside(pupil, new, teacher)
    spans, inner = levels.parted(levels.together(both.spans, given, *found))
    return both._replace(spans=spans, inner=inner)


def chosen_passages(
    pupil: Model, text: Iterable[Corpus], settings: Settings, weigh: Weigh = mistakes_of
) -> list[str]:
    """A sample in flat memory: each passage once, and the likelier the more the pupil doubts it.

    Taking only the most doubtful would fill the budget with tables and other noise. The sampling is
    that of Efraimidis and Spirakis (2006), with each passage's random number drawn from its text.
    `weigh` can make something other than doubt count.
    """
    kept: list[_Passage] = []
    texts: set[str] = set()
    size, place, least = 0, 0, -math.inf

    def consider(passages: list[tuple[str, int, float]]) -> None:
        nonlocal size, place, least
        for passage, tokens, doubt in passages:
            place += 1
            worth = math.log(_uniform(passage, settings.seed)) / (doubt + _BASE_DOUBT)
            if worth > least and tokens <= settings.budget and passage not in texts:
                heapq.heappush(kept, _Passage(worth, place, tokens, passage))
                texts.add(passage)
                size += tokens
            while size > settings.budget:
                dropped = heapq.heappop(kept)
                texts.remove(dropped.text)
                size, least = size - dropped.size, dropped.worth

    def weighed(tagged: Corpus) -> list[tuple[str, int, float]]:
        return _passages(tagged, min(PASSAGE, settings.budget // 2 + 1), weigh)

    tag_stream(pupil, text, weighed, consider, threads=settings.threads, min_confidence=FLOOR)
    if not kept:
        raise SieError(
            "The unlabelled text has no sentence that fits the budget. "
            "Give some plain text, or a larger budget."
        )
    return [passage.text for passage in sorted(kept, key=lambda passage: passage.place)]


def _passages(tagged: Corpus, size: int, weigh: Weigh) -> list[tuple[str, int, float]]:
    """Each passage's text, its tokens, and the mistakes a token that are expected in it."""
    tokens = tagged.tokenised
    starts, documents = tokens.sentences[:-1], tokens.sentences[tokens.documents]
    starts = starts[starts < len(tokens)]
    home = documents[row_of(documents, starts)]
    bins = home + (starts - home) // size
    edges = np.append(starts[np.unique(bins, return_index=True)[1]], len(tokens))
    first, last = tagged.token_start[edges[:-1]], tagged.token_end[edges[1:] - 1]
    mistakes = np.bincount(row_of(first, tagged.spans.start), weigh(tagged.spans), len(first))
    texts = [tagged.text[a:b] for a, b in zip(first.tolist(), last.tolist(), strict=True)]
    sizes = np.diff(edges)
    return list(zip(texts, sizes.tolist(), (mistakes / sizes).tolist(), strict=True))


def _uniform(text: str, seed: int) -> float:
    digest = blake2b(f"{seed} {text}".encode(errors="surrogatepass"), digest_size=6).digest()
    return (int.from_bytes(digest) + 1) / (2**48 + 1)


def _only(spans: TokenSpans, labels: Sequence[str]) -> TokenSpans:
    return spans.take(np.isin(spans.labels, labels)[spans.label])
