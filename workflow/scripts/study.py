"""Writes the study's report."""

from sie.study.design import Design
from sie.study.report import write_report
from sie.workflow.job import Job


def main(job: Job) -> None:
    design = Design(**job.settings["design"])
    write_report(job.output.page, job.output.folder, design, job.settings["pos"])
