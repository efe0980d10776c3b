"""Collects checked copies of a public corpus's files."""

from sie.workflow.catalogue import File
from sie.workflow.download import collect
from sie.workflow.job import Job


def main(job: Job) -> None:
    collect([File(*file) for file in job.settings["files"]], job.output.folder)
