"""Trains a model as `sie train` does."""

from sie.data.corpus import Corpus
from sie.training import train
from sie.workflow.job import Job


def main(job: Job) -> None:
    model = train(Corpus.load(job.input.corpus), threads=job.threads, **job.settings["keywords"])
    model.save(job.output.model)
