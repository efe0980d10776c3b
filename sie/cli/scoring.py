"""The commands that measure accuracy."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from sie.cli.options import (
    Data,
    Effort,
    Gold,
    Json,
    Missing,
    ModelFile,
    Reading,
    Report,
    Training,
    argument,
    option,
)
from sie.cli.outputs import check_output
from sie.cli.tables import print_json, print_scores

if TYPE_CHECKING:
    from sie.scoring import Scores


def score(
    gold: Gold,
    predicted: Annotated[Path, argument("PREDICTED", "The same text with predicted entities.")],
    missing: Missing = "auto",
    json: Json = False,
    report: Report = None,
    *,
    reading: Reading,
) -> None:
    """Compare predictions with the right annotations."""
    check_output(report, [gold, predicted])
    from sie import gathering, scoring

    right = gathering.as_gold(reading.read(gold), missing)
    scores = scoring.score(right, reading.read(predicted), (str(gold), str(predicted)))
    if report:
        from sie.report.evaluation import write_page

        write_page(scores, report, f"{predicted.name} against {gold.name}")
    _show(scores, json)


def evaluate(
    model: ModelFile,
    gold: Gold,
    effort: Effort = None,
    missing: Missing = "auto",
    json: Json = False,
    report: Report = None,
    *,
    reading: Reading,
) -> None:
    """Score a model on annotated text that it has not seen."""
    check_output(report, [model, gold])
    from sie import load

    loaded, corpus = load(model).using(effort), reading.read(gold)
    if report:
        from sie.report.evaluation import write_report

        _show(write_report(loaded, corpus, report, f"{model.name} on {gold.name}", missing), json)
    else:
        _show(loaded.evaluate(corpus, missing=missing), json)


def cv(
    data: Data,
    folds: Annotated[int, option("N", "The number of folds [5].", min=2)] = 5,
    learning_curve: Annotated[
        Path | None, option("FILE.svg", "Plot F1 against the amount of training data.")
    ] = None,
    json: Json = False,
    *,
    training: Training,
    reading: Reading,
) -> None:
    """Estimate accuracy without a test set, by cross-validation."""
    check_output(learning_curve, [*data, *training.files()])
    from sie.crossval import cross_validate

    keywords = training.keywords(reading)
    corpora = [reading.read(path) for path in data]
    result = cross_validate(corpora, folds=folds, learning_curve=bool(learning_curve), **keywords)
    if learning_curve:
        result.save_curve(learning_curve)
    if json:
        print_json(result.as_dict())
        return
    print_scores(result.scores)
    print("F1 of each fold:", *("-" if f1 is None else f"{f1:.2f}" for f1 in result.fold_f1))
    if learning_curve:
        print(f"\n{result.reading()}")


def _show(scores: "Scores", json: bool) -> None:
    if json:
        print_json(scores.as_dict())
    else:
        print_scores(scores)
