"""Puts a collection's new files into shards."""

import json
from pathlib import Path

from sie.support.files import write_text
from sie.workflow import shards
from sie.workflow.job import Job


def main(job: Job) -> None:
    folder = Path(job.output.order).parent
    runs = shards.split(*(job.settings[key] for key in ("files", "read", "reader", "size")), folder)
    shards.remove_unused(runs, folder, folder.with_name("tagged"))
    write_text(job.output.order, json.dumps(runs))
