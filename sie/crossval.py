"""Scores a model without a test set, and shows whether more annotation would pay."""

import logging
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np

from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.data.splits import Units
from sie.errors import SieError
from sie.gathering import Data, gather
from sie.kernels.arrays import offsets_of
from sie.kernels.jit import Array
from sie.scoring import Comparison, Scores, compare, score
from sie.support import progress
from sie.support.checks import Range, checked
from sie.support.files import PathLike, write_text
from sie.text.seen import Seen
from sie.text.tokeniser import Tokeniser
from sie.training import train

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
WORTHWHILE = 1.0
"""The gain in F1 for which doubling the annotation is said to pay."""
ENOUGH_ENTITIES = 200
"""With fewer, two models can agree on every entity by chance, which would pass for a flat curve."""
_SPEAKERS = ("sie.training", "sie.features.list_evidence", "sie.rules.applying")


class Point(NamedTuple):
    """Models that learnt from a `share` of their training folds, with `entities` on average."""

    share: float
    entities: int
    scores: Scores


@dataclass(repr=False)
class CrossValidation:
    """`fold_f1` is None for a fold without entities. `curve` ends with all the training data."""

    fold_f1: list[float | None]
    curve: list[Point]

    def __repr__(self) -> str:
        return repr(self.scores)

    @property
    def scores(self) -> Scores:
        """Of all the folds' predictions together."""
        return self.curve[-1].scores

    def gain(self) -> Comparison:
        """What the second half of the training data added."""
        if len(self.curve) < 2:
            raise SieError("There is no learning curve. Cross-validate with learning_curve=True.")
        return compare(self.scores, self.curve[-2].scores)

    def reading(self) -> str:
        """The learning curve in plain words."""
        gain, (half, whole) = self.gain(), self.curve[-2:]
        if whole.scores.micro.f1 == 0:
            return "The models found no entity: annotate much more before judging the curve."
        doubled = whole.entities > 1.5 * half.entities  # not so if a fold is one or two documents
        if gain.low > 0 and gain.difference >= WORTHWHILE:
            verdict = "The curve is still rising, so more annotation should pay."
        elif gain.high < WORTHWHILE and doubled and self.scores.micro.support >= ENOUGH_ENTITIES:
            verdict = "The curve has flattened, so more of the same annotation would add little."
        else:
            verdict = "That is too uncertain to say whether more annotation would pay."
        return (
            f"Going from {half.entities:,} to {whole.entities:,} training entities changed F1 by "
            f"{gain.difference:+.1f} (95% interval {gain.low:+.1f} to {gain.high:+.1f}). {verdict}"
        )

    def as_dict(self) -> dict[str, Any]:
        found = self.scores.as_dict() | {"fold_f1": self.fold_f1}
        if len(self.curve) > 1:
            found["learning_curve"] = [
                {"share": share, "entities": entities, "f1": scores.micro.f1}
                | scores.interval()._asdict()
                for share, entities, scores in self.curve
            ]
            found["reading"] = self.reading()
        return found

    def save_curve(self, path: PathLike) -> None:
        """Writes the learning curve as SVG."""
        from sie.report.figures import svg

        write_text(path, svg(self._draw, (6.8, 4.6)))

    def _draw(self, figure: "Figure") -> None:
        axes = figure.subplots()
        sizes = [point.entities for point in self.curve]
        f1 = [point.scores.micro.f1 for point in self.curve]
        low, high = zip(*(point.scores.interval() for point in self.curve), strict=True)
        axes.fill_between(sizes, low, high, alpha=0.15, label="95% interval")
        axes.plot(sizes, f1, "o-")
        for point in zip(sizes, f1, strict=True):
            axes.annotate(f"{point[1]:.1f}", point, (4, -13), textcoords="offset points")
        axes.set(xlabel="Entities in the training data", ylabel="Cross-validated F1")
        axes.set_xlim(0, 1.08 * sizes[-1] + 1)
        axes.legend(loc="lower right")
        figure.suptitle(self.reading().replace("). ", ").\n"), fontsize=9.5)


def cross_validate(
    data: Data,
    folds: int = 5,
    *,
    learning_curve: bool = False,
    seed: int = 0,
    missing: str = "auto",
    **options: Any,
) -> CrossValidation:
    """Predicts each fold with a model of the others. `options` are those of `sie.train`."""
    folds = checked("folds", folds, Annotated[int, Range(2)])
    seed = checked("seed", seed, Annotated[int, Range(0)])
    if options.get("teacher") is not None:
        log.warning("A teacher that learnt from this data has seen every fold, which flatters.")
    corpus = gather(data, missing=missing)
    corpus = replace(corpus, spans=replace(corpus.spans, confidence=None))
    if not len(corpus.spans):
        raise SieError("The data has no entities to cross-validate. Give annotated data.")
    units = _units(corpus, folds)
    fold, rank = units.deal(folds, seed)
    held_out = [units.take(fold == number) for number in range(folds)]
    gold = Corpus.concatenate(held_out)
    shares = SHARES if learning_curve else SHARES[-1:]
    curve, once = [], _Once()
    for step, share in enumerate(shares):
        predicted, entities = [], 0
        seen: list[Seen] = []
        for number, test in enumerate(held_out):
            done = sum(shares[:step]) + share * number / folds
            progress.report("Cross-validating", done, sum(shares))
            others = fold != number
            part = units.take(others & (rank <= np.quantile(rank[others], share, method="lower")))
            entities += len(part.spans)
            if len(part.spans):
                with once:  # What is unknown has been decided, from all the data.
                    model = train(part, seed=seed, missing="negative", **options)
                predicted.append(model.annotate(test))
                seen.append(model.seen or Seen.of(part))
                continue
            seen.append(Seen.of(part))
            predicted.append(test.with_spans(CharSpans.of(confidence=[])))
            if share == 1:
                log.warning(f"Fold {number + 1} has all the entities, so none could be learnt.")
        scores = score(gold, Corpus.concatenate(predicted))
        scores.is_unseen = _is_unseen(scores, held_out, seen)
        curve.append(Point(share, round(entities / folds), scores))
    progress.report("Cross-validating", sum(shares), sum(shares))
    pairs = zip(held_out, predicted, strict=True)
    return CrossValidation(
        [score(a, b).micro.f1 if len(a.spans) else None for a, b in pairs], curve
    )


def _is_unseen(scores: Scores, folds: list[Corpus], seen: list[Seen]) -> Array:
    """Whether each gold entity was new to the model that predicted its fold."""
    spans = scores.matches.gold
    edges = spans.start.searchsorted(offsets_of([len(fold.text) for fold in folds])).tolist()
    parts = (spans.take(slice(first, last)) for first, last in pairwise(edges))
    return np.concatenate(
        [own.is_new(scores.gold.text, part) for own, part in zip(seen, parts, strict=True)]
    )


class _Once(logging.Filter):
    """While entered, lets each line of training's code speak once, not once a fold."""

    def __init__(self) -> None:
        super().__init__()
        self._spoken: set[tuple[str, int]] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = (record.name, record.lineno) not in self._spoken
        self._spoken.add((record.name, record.lineno))
        return is_new

    def __enter__(self) -> None:
        for name in _SPEAKERS:
            logging.getLogger(name).addFilter(self)

    def __exit__(self, *_: object) -> None:
        for name in _SPEAKERS:
            logging.getLogger(name).removeFilter(self)


def _units(corpus: Corpus, folds: int) -> Units:
    runs = folds * len(SHARES)
    units = Units(corpus, folds, runs, lambda raw: Tokeniser().split(raw, annotated=True))
    if units.count < folds:
        raise SieError(
            f"{folds} folds need as many different sentences, and the data has {units.count}. "
            "Annotate more, or use fewer folds."
        )
    if not units.are_documents:
        why = f"fewer than {folds} different documents" if units.marked else "no document marks"
        log.warning(
            f"The data has {why}, so folds are made of runs of sentences. "
            "Scores on new documents may be lower."
        )
    return units
