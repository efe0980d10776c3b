"""The page that shows how good a model is, and where it goes wrong."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from sie.data.corpus import Corpus
from sie.gathering import gather
from sie.kernels.arrays import offsets_of, row_of
from sie.kernels.characters import code_points, to_text
from sie.kernels.jit import Array
from sie.report.figures import data_uri, svg
from sie.report.page import render
from sie.scoring import Row, Scores, score
from sie.scoring.mistakes import KINDS, Mistakes, confusion, mistakes
from sie.support.files import PathLike, write_text

if TYPE_CHECKING:
    from sie.model import Model

CONTEXT = 80
"""Characters shown on each side of an error."""
MATRIX_LABELS = 25
THRESHOLDS = (np.arange(10, 100) / 100).tolist()


def write_report(
    model: "Model", gold: Corpus, path: PathLike, title: str = "Evaluation", missing: str = "auto"
) -> Scores:
    """Evaluates the model as `Model.evaluate` does, and writes the page."""
    gold = gather(gold, "gold", missing, gold=True)
    predicted = model.annotate(gold)
    scores = score(gold, predicted)
    candidates = score(gold, model.annotate(predicted, min_confidence=THRESHOLDS[0]))
    write_page(scores, path, title, candidates)
    return scores


def write_page(
    scores: Scores, path: PathLike, title: str = "Evaluation", candidates: Scores | None = None
) -> None:
    """`candidates`, scored at a low threshold, extend the curve beyond the predictions."""
    errors = mistakes(scores.matches)
    curve = by_confidence(candidates or scores)
    page = render(
        "sie.report",
        "evaluation.html",
        title=title,
        scores=scores,
        interval=scores.interval(),
        kinds=dict(zip(KINDS, np.bincount(errors.kind, minlength=4).tolist(), strict=True)),
        matrix=_matrix(scores, errors),
        thresholds=list(curve.items())[::10],
        curve=curve and data_uri(svg(lambda f: _draw(f, curve, scores.micro), (5.6, 3.9))),
        errors=_listing(scores, errors),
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


def _listing(scores: Scores, errors: Mistakes) -> dict[str, Any]:
    """The errors as columns for the page's script, with only the text that lies around them."""
    gold = scores.gold
    start, end = errors.extent()
    document = np.minimum(row_of(gold.offsets, start), len(gold) - 1)
    before = np.maximum(start - CONTEXT, gold.offsets[document])
    after = np.maximum(np.minimum(end + CONTEXT, gold.offsets[document + 1] - 1), end)
    text, moved = _excerpts(gold.text, before, after)
    used, numbers = np.unique(document, return_inverse=True)
    unit, place = "character", start - gold.offsets[document]
    if gold.tokens is not None and not gold.has_spacing:
        sentence = row_of(gold.tokens.sentences, row_of(gold.token_start, start))
        unit, place = "sentence", sentence - gold.tokens.documents[document] + 1
    columns = {
        "kind": errors.kind,
        "before": moved[before],
        "after": moved[after],
        "document": numbers,
        "place": place,
        "confidence": np.round(100 * errors.confidence).astype(int),
    }
    for side, spans in ("gold", errors.gold), ("predicted", errors.predicted):
        edges = np.where(spans[:, 2] < 0, 0, moved[spans[:, :2].T] - moved[before])
        columns |= {f"{side}Start": edges[0], f"{side}End": edges[1], f"{side}Label": spans[:, 2]}
    return {
        **{name: column.tolist() for name, column in columns.items()},
        "text": text,
        "context": CONTEXT,
        "unit": unit,
        "kinds": KINDS,
        "labels": list(scores.labels),
        "ids": [gold.ids[number] for number in used.tolist()],
    }


def _excerpts(text: str, start: Array, end: Array) -> tuple[str, Array]:
    """The text that the ranges cover, and each old position in it, in JavaScript's UTF-16 units."""
    chars = code_points(text)
    depth = np.zeros(len(chars) + 1, np.int32)
    np.add.at(depth, start, np.int32(1))
    np.add.at(depth, end, np.int32(-1))
    kept = depth.cumsum(dtype=np.int32)[:-1] > 0
    return to_text(chars[kept]), offsets_of(kept.view(np.uint8) << (chars > 0xFFFF))
