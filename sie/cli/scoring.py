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
from sie.cli.tables import print_comparison, print_json, print_scores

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
    against: Annotated[
        Path | None, option("MODEL", "A second model: test the difference, and list what changed.")
    ] = None,
    effort: Effort = None,
    missing: Missing = "auto",
    json: Json = False,
    report: Report = None,
    *,
    reading: Reading,
) -> None:
    """Score a model on annotated text that it has not seen."""
    paths = [model, against] if against else [model]
    check_output(report, [*paths, gold])
    from sie import load
    from sie.gathering import gather
    from sie.scoring import differences, score

    models = [load(path).using(effort) for path in paths]
    corpus = gather(reading.read(gold), "gold", missing, gold=True)
    scores, *others = (score(corpus, one.annotate(corpus), seen=one.seen) for one in models)
    if report:
        from sie.report.evaluation import candidates_of, write_page

        title = f"{' against '.join(path.name for path in paths)} on {gold.name}"
        write_page(scores, report, title, candidates_of(models[0], corpus), *others)
    if others and json:
        print_json(differences.as_dict(scores, others[0]))
        return
    _show(scores, json)
    if others:
        print_comparison(scores, others[0], (str(model), str(against)))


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
