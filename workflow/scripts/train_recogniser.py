"""Boosts the classifiers that find entities."""

from sie.workflow.adaboost import train_stage
from sie.workflow.job import Job


def main(job: Job) -> None:
    train_stage(job, "recognition")
