"""Converts the training split, and learns how its text is split into tokens."""

import json

from sie import formats
from sie.preparing import Prepared
from sie.support.files import write_text
from sie.workflow.job import Job
from sie.workflow.prepared import save_prepared
from sie.workflow.splits import read_split


def main(job: Job) -> None:
    corpus = read_split(job.settings)
    prepared = Prepared.of(corpus)
    corpus.save(job.output.corpus)
    save_prepared(prepared, job.output.examples)
    formats.write(corpus, job.output.iobe, format="iobe")
    write_text(job.output.labels, json.dumps(prepared.examples.spans.labels))
