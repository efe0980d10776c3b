"""Counts each word's first and last tokens of entities, by label and fold."""

from sie.engines.svm.counts import count_words
from sie.engines.svm.options import Options
from sie.workflow.job import Job
from sie.workflow.prepared import load_examples


def main(job: Job) -> None:
    examples, options = load_examples(job.input.examples), Options(**job.settings["options"])
    count_words(examples, job.settings["seed"], options.folds).save(job.output.counts)
