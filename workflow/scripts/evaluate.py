"""Scores the predictions."""

from sie.data.corpus import Corpus
from sie.scoring import score
from sie.support.files import write_text
from sie.workflow.job import Job


def main(job: Job) -> None:
    scores = score(Corpus.load(job.input.test), Corpus.load(job.input.predictions))
    write_text(job.output.scores, scores.to_tsv())
