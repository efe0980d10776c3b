"""Extracts the features of the kept training tokens."""

from sie.engines.svm.features import extract_features
from sie.engines.svm.filtering import Kept
from sie.workflow.job import Job
from sie.workflow.prepared import load_examples


def main(job: Job) -> None:
    tokens = load_examples(job.input.examples).tokens
    extract_features(tokens, Kept.load(job.input.kept)).save(job.output.instances)
