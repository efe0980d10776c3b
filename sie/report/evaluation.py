"""The page that shows how good a model is, and where it goes wrong."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from sie.data.corpus import Corpus
from sie.gathering import gather
from sie.report import listing
from sie.report.figures import data_uri, svg
from sie.report.page import render
from sie.scoring import Row, Scores, differences, score
from sie.scoring.mistakes import KINDS, Mistakes, confusion, mistakes
from sie.support import highlight
from sie.support.files import PathLike, write_text

if TYPE_CHECKING:
    from sie.model import Model

MATRIX_LABELS = 40
FEW_LABELS = 10
"""With more, the tables are set tighter."""
THRESHOLDS = (np.arange(10, 100) / 100).tolist()
NEAR = 0.01
"""The least confidence of a near miss."""


def write_report(
    model: "Model", gold: Corpus, path: PathLike, title: str = "Evaluation", missing: str = "auto"
) -> Scores:
    """Evaluates the model as `Model.evaluate` does, and writes the page."""
    gold = gather(gold, "gold", missing, gold=True)
    scores = score(gold, model.annotate(gold), seen=model.seen)
    write_page(scores, path, title, candidates_of(model, gold))
    return scores


def candidates_of(model: "Model", gold: Corpus) -> Scores:
    return score(gold, model.annotate(gold, min_confidence=NEAR))


def write_page(
    scores: Scores,
    path: PathLike,
    title: str = "Evaluation",
    candidates: Scores | None = None,
    against: Scores | None = None,
) -> None:
    """`candidates` give the near misses and extend the curve. `against` is a second system."""
    errors = mistakes(scores.matches)
    curve = by_confidence(candidates or scores)
    cases = {"errors": list(listing.errors(scores, errors, candidates))}
    if against:
        cases["changes"] = list(listing.changes(scores, against))
    groups = {name: listing.grouped(scores.gold, own) for name, own in cases.items()}
    labels = list(scores.labels | (against.labels if against else {}))
    page = render(
        "sie.report",
        "evaluation.html",
        title=title,
        scores=scores,
        interval=scores.interval(),
        tight=len(labels) > FEW_LABELS,
        kinds=KINDS,
        counts=Counter(case.kind for own in cases.values() for case in own),
        matrix=_matrix(scores, errors),
        thresholds=list(curve.items())[::10],
        curve=curve and data_uri(svg(lambda f: _draw(f, curve, scores.micro), (5.6, 3.9))),
        comparison=against and _comparison(scores, against),
        data={"labels": labels, **groups},
        highlights=highlight.STYLE,
    )
    write_text(path, page)


def by_confidence(scores: Scores) -> dict[float, Row]:
    """The micro scores at each threshold that leaves a prediction. Empty without confidences."""
    gold, predicted, _, correct = scores.matches
    if predicted.confidence is None:
        return {}
    rows = {}
    for threshold in THRESHOLDS:
        if (kept := predicted.confidence >= threshold).any():
            hits = int((kept & correct).sum())
            rows[threshold] = Row.of(len(gold), int(kept.sum()), hits, hits)
    return rows


def _draw(figure: Figure, curve: dict[float, Row], default: Row) -> None:
    axes = figure.subplots()
    rows = list(curve.values())
    axes.plot(
        [row.recall for row in rows],
        [row.precision for row in rows],
        "o-",
        markevery=10,
        markersize=4,
        label="at a minimum confidence",
    )
    marked = {(row.recall, row.precision): at for at, row in list(curve.items())[::20]}
    for point, threshold in marked.items():
        axes.annotate(f"{threshold:.1f}", point, (5, 5), textcoords="offset points", fontsize=9)
    axes.plot(default.recall, default.precision, "D", label="as scored above")
    axes.set(xlabel="Recall (%)", ylabel="Precision (%)")
    axes.margins(0.08)
    axes.legend(loc="lower left")


def _matrix(scores: Scores, errors: Mistakes) -> dict[str, Any]:
    """The confusion matrix of the commonest labels."""
    labels, counts = list(scores.labels), confusion(scores.matches, errors)
    sizes = [-row.support - row.predicted for row in scores.labels.values()]
    shown = sorted(np.argsort(sizes, kind="stable")[:MATRIX_LABELS].tolist())
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return {"labels": labels, "shown": shown, "counts": counts, "shares": shares}


def _comparison(first: Scores, second: Scores) -> dict[str, Any]:
    rows = differences.side_by_side(first, second)
    return {"rows": rows, "reading": differences.reading(first, second), "kinds": differences.KINDS}
