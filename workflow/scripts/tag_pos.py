"""Gives the training data the POS tags to learn from."""

from sie.data.corpus import Corpus
from sie.text import pos
from sie.workflow.job import Job
from sie.workflow.prepared import load_prepared, save_prepared


def main(job: Job) -> None:
    prepared, seed = load_prepared(job.input.examples), job.settings["seed"]
    if job.settings["none"]:
        tokens = pos.with_tags(prepared.examples.tokens, None)
        prepared.examples = prepared.examples._replace(tokens=tokens)
    elif hasattr(job.input, "tagger"):
        tagger, source = (
            pos.PosTagger.load(job.input.tagger),
            Corpus.load(job.input.source).tokenised,
        )
        prepared = prepared.with_pos(source, seed, job.threads, tagger)
    else:
        prepared = prepared.with_pos(None, seed, job.threads)
    save_prepared(prepared, job.output.examples)
