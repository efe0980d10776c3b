"""Writes a split, such as one that the workflow cut, as JSONL."""

from sie import formats
from sie.data.corpus import Corpus
from sie.workflow.job import Job


def main(job: Job) -> None:
    formats.write(Corpus.load(job.input.corpus), job.output.jsonl)
