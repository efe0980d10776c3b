"""Scores each stage alone: F1 of unlabelled spans, and accuracy on gold spans."""

from sie.data.corpus import Corpus
from sie.engines.adaboost import Labeller, gazetteer_of
from sie.engines.adaboost.recognition import unlabelled
from sie.scoring import score
from sie.support.files import write_text
from sie.support.tsv import to_tsv
from sie.workflow.adaboost import load_stage, settings_of
from sie.workflow.job import Job
from sie.workflow.prepared import load_prepared


def main(job: Job) -> None:
    gold, predicted = Corpus.load(job.input.test), Corpus.load(job.input.predictions)
    entities = len(gold.spans)
    gold.spans, predicted.spans = unlabelled(gold.spans), unlabelled(predicted.spans)
    labeller = Labeller.restore(load_stage(job.input.labeller), gazetteer_of(settings_of(job)))
    test = load_prepared(job.input.examples).held_out(Corpus.load(job.input.test))
    # A nested entity, or one whose label is new, cannot be put to the labeller and is a miss.
    accuracy = labeller.score(test) * len(test.spans) / max(entities, 1)
    rows = [
        ("stage", "measure", "score"),
        ("recognition", "f1", f"{score(gold, predicted).micro.f1:.2f}"),
        ("labelling", "accuracy", f"{accuracy:.2f}"),
    ]
    write_text(job.output.scores, to_tsv(rows))
