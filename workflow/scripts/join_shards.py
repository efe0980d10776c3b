"""Joins the shards' results in the order of the collection's files."""

import json
from pathlib import Path

from sie.workflow import shards
from sie.workflow.job import Job


def main(job: Job) -> None:
    shards.join(json.loads(Path(job.input.order).read_bytes()), job.input.tagged, job.output.joined)
