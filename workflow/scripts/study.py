"""Writes the study's report."""

from sie.workflow.job import Job
from sie.workflow.study.design import Design
from sie.workflow.study.report import write_report


def main(job: Job) -> None:
    design = Design(**job.settings["design"])
    write_report(job.output.page, job.output.folder, design, job.settings["pos"])
