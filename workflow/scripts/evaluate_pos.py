"""Scores a tagger on its POS corpus's test split."""

from sie import formats
from sie.support.files import write_text
from sie.text.pos import PosTagger
from sie.workflow.job import Job


def main(job: Job) -> None:
    tokens = formats.read_pos(job.settings["files"][0], job.settings["encoding"])
    accuracy = PosTagger.load(job.input.tagger).accuracy(tokens)
    write_text(job.output.accuracy, f"tokens\taccuracy\n{len(tokens)}\t{accuracy:.2f}\n")
