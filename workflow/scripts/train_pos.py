"""Trains a tagger on a POS corpus."""

from sie import formats
from sie.data.corpus import Corpus
from sie.text import pos
from sie.workflow.job import Job


def main(job: Job) -> None:
    source = formats.read_pos(job.settings["files"][0], job.settings["encoding"])
    pos.train(source, job.settings["seed"]).save(job.output.tagger)
    Corpus.from_tokens(source).save(job.output.source)
