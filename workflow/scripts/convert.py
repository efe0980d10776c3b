"""Converts a development or test split."""

from sie import formats
from sie.workflow.job import Job
from sie.workflow.splits import read_split


def main(job: Job) -> None:
    corpus = read_split(job.settings)
    corpus.save(job.output.corpus)
    formats.write(corpus, job.output.iobe, format="iobe")
