"""Marks the training tokens that each task keeps."""

from sie.engines.svm.counts import BoundaryCounts
from sie.engines.svm.filtering import filter_training
from sie.engines.svm.stop_lists import StopLists
from sie.workflow.job import Job
from sie.workflow.prepared import load_examples


def main(job: Job) -> None:
    examples = load_examples(job.input.examples)
    counts, lists = BoundaryCounts.load(job.input.counts), StopLists.load(job.input.lists)
    filter_training(examples, counts, lists, job.settings["cross_fit"]).save(job.output.kept)
